// ManualClock: a clock that tests move by hand.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_MANUAL_CLOCK_HPP
#define BOOST_DELAY_QUEUE_MANUAL_CLOCK_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wakeable.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/intrusive/list.hpp>
#include <boost/thread/mutex.hpp>
#include <boost/throw_exception.hpp>

#include <atomic>
#include <chrono>
#include <mutex>
#include <stdexcept>

namespace boost::delay_queue {
namespace detail {
class ManualClockListener;
} // namespace detail

/// One clock for the whole process. It starts at its epoch and moves only in advance().
class BOOST_SYMBOL_VISIBLE ManualClock {
public:
    using duration = std::chrono::nanoseconds;
    using rep = duration::rep;
    using period = duration::period;
    using time_point = std::chrono::time_point<ManualClock>;
    static constexpr bool is_steady = true;

    static time_point now() noexcept { return time_point(duration(ticks_.load())); }

    /// Moves the clock forward, and wakes every call that is waiting on it.
    template <Duration D>
    static void advance(D step) {
        if (step < D::zero())
            boost::throw_exception(
                std::invalid_argument("delay_queue: ManualClock cannot go back"));
        std::lock_guard const lock(audience().mutex);
        ticks_ = deadlineAfter(now(), step).time_since_epoch().count();
        for (Listener const& listener : audience().listeners) listener.sleeper->wake();
    }

private:
    friend class detail::ManualClockListener;

    struct Listener : boost::intrusive::list_base_hook<> {
        detail::Wakeable* sleeper = nullptr;
    };

    struct Audience {
        boost::mutex mutex;
        boost::intrusive::list<Listener> listeners;
    };

    // Never destroyed: the workers of a static object may still be listening at exit.
    static Audience& audience() {
        static auto* const instance = new Audience;
        return *instance;
    }

    static inline std::atomic<rep> ticks_{0};
};

namespace detail {

// While it lives, ManualClock::advance wakes the sleeper.
class ManualClockListener {
public:
    explicit ManualClockListener(Wakeable& sleeper) {
        listener_.sleeper = &sleeper;
        std::lock_guard const lock(audience_.mutex);
        audience_.listeners.push_back(listener_);
    }

    ManualClockListener(ManualClockListener const&) = delete;
    ManualClockListener& operator=(ManualClockListener const&) = delete;

    ~ManualClockListener() {
        std::lock_guard const lock(audience_.mutex);
        audience_.listeners.erase(audience_.listeners.iterator_to(listener_));
    }

private:
    ManualClock::Audience& audience_ = ManualClock::audience();
    ManualClock::Listener listener_;
};

} // namespace detail
} // namespace boost::delay_queue

#endif
