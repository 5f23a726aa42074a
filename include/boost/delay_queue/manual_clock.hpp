// Clocks that tests move by hand.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_MANUAL_CLOCK_HPP
#define BOOST_DELAY_QUEUE_MANUAL_CLOCK_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/wakeable.hpp>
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

// While it lives, each advance of Clock wakes the sleeper. Only a manual clock has any.
template <class Clock>
struct AdvanceListener {
    explicit AdvanceListener(Wakeable& /*sleeper*/) noexcept {}
};

} // namespace detail

/// One clock in the process for each Tag, which may be any type. It starts at its epoch and moves
/// only in advance().
template <class Tag>
class BOOST_SYMBOL_VISIBLE BasicManualClock {
public:
    using duration = std::chrono::nanoseconds;
    using rep = duration::rep;
    using period = duration::period;
    using time_point = std::chrono::time_point<BasicManualClock, duration>;
    static constexpr bool is_steady = true;

    static time_point now() noexcept { return time_point(duration(ticks_.load())); }

    /// Moves the clock forward, and wakes every call that is waiting on it.
    template <Duration D>
    static void advance(D step) {
        detail::rejectNaN(step);
        if (step < D::zero())
            boost::throw_exception(
                std::invalid_argument("delay_queue: a manual clock cannot go back"));
        std::lock_guard const lock(audience().mutex);
        time_point const next = delay_queue::deadlineAfter(now(), step);
        if (next == (time_point::max)()) // which means never
            boost::throw_exception(
                std::overflow_error("delay_queue: a manual clock cannot reach the end of time"));
        ticks_ = next.time_since_epoch().count();
        for (Listener const& listener : audience().listeners) listener.sleeper->wake();
    }

private:
    friend struct detail::AdvanceListener<BasicManualClock>;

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

using ManualClock = BasicManualClock<void>;

namespace detail {

template <class Clock>
inline constexpr bool isManual = false;
template <class Tag>
inline constexpr bool isManual<BasicManualClock<Tag>> = true;

template <class Tag>
struct AdvanceListener<BasicManualClock<Tag>> {
    explicit AdvanceListener(Wakeable& sleeper) {
        listener_.sleeper = &sleeper;
        std::lock_guard const lock(audience_.mutex);
        audience_.listeners.push_back(listener_);
    }

    AdvanceListener(AdvanceListener const&) = delete;
    AdvanceListener& operator=(AdvanceListener const&) = delete;

    ~AdvanceListener() {
        std::lock_guard const lock(audience_.mutex);
        audience_.listeners.erase(audience_.listeners.iterator_to(listener_));
    }

private:
    using Clock = BasicManualClock<Tag>;

    Clock::Audience& audience_ = Clock::audience();
    Clock::Listener listener_;
};

} // namespace detail
} // namespace boost::delay_queue

#endif
