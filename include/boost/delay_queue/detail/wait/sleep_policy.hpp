// When the leader wakes for a deadline. It is told the time, and reads no clock.
//
// The system ends a timed sleep some tens of microseconds late, and whatever has fallen due by then
// shares the wake-up. Where wake-ups are frequent, that sharing is what keeps them affordable.
// Where they are sparse there is nothing to share, so the leader asks to be woken that much sooner.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_SLEEP_POLICY_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_SLEEP_POLICY_HPP

#include <boost/delay_queue/detail/wait/alarm.hpp>
#include <boost/delay_queue/options.hpp>
#include <boost/delay_queue/time.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>

namespace boost::delay_queue::detail {

// How much sooner one thread should end a sleep in order to be running on time.
class Lead {
public:
    static constexpr std::chrono::microseconds longest{100};

    // The shortest of the recent overshoots, so that few sleeps end too soon and have to spin. If
    // most were far longer than any lead, the thread's timer is meant to be coarse, and is left so.
    [[nodiscard]] std::chrono::nanoseconds get() const noexcept {
        auto const isCoarse = [](auto overshoot) { return overshoot > 2 * longest; };
        if (std::count_if(recent_.begin(), recent_.end(), isCoarse) > 4) return {};
        return std::clamp<std::chrono::nanoseconds>(
            *std::min_element(recent_.begin(), recent_.end()), {}, longest);
    }

    // A sleep has ended `overshoot` after the time that was asked for.
    void learn(std::chrono::nanoseconds overshoot) noexcept {
        if (count_ == 0) recent_.fill(overshoot);
        recent_[count_++ % recent_.size()] = overshoot;
    }

private:
    std::array<std::chrono::nanoseconds, 8> recent_{};
    std::size_t count_ = 0;
};

// How often one queue wakes its consumers. A *round* begins when a waiting consumer finds a due
// head, and lasts until anybody finds none. The next begins no sooner than `tolerance` after it.
class Pace {
public:
    static constexpr std::chrono::microseconds sparse{400};

    // The head's alarm, as it applies to those who are waiting.
    [[nodiscard]] Alarm defer(Alarm head) const noexcept {
        if (inRound_) return head;
        return {(std::max)(head.due, nextRound_), (std::max)(head.wake, nextRound_)};
    }

    // A waiter has found a due head.
    void beginRoundIfTime(Instant now, Options const& options) {
        if (inRound_ || now < nextRound_) return;
        inRound_ = true;
        // Each round uses up a share of time, so a chance gap in a dense stream is not sparse.
        sparseFrom_ = std::clamp(sparseFrom_, now, now + 15 * sparse) + sparse;
        if (options.tolerance.count() > 0)
            nextRound_ = delay_queue::deadlineAfter(now, options.tolerance);
    }

    // What is due now is served without waiting for the next round.
    void beginExtraRound() noexcept { inRound_ = true; }
    void endRound() noexcept { inRound_ = false; }

    // From when the leader should be running, for a deferred alarm; or never, for a plain sleep.
    [[nodiscard]] Instant runningFrom(Instant due, Instant now, Options const& options) const {
        if (due == never) return never;
        if (options.spin.count() > 0) return delay_queue::deadlineAfter(due, -options.spin);
        bool const alone = due > nextRound_ && due >= sparseFrom_;
        return alone && due > now + 2 * Lead::longest ? due : never;
    }

private:
    Instant sparseFrom_ = atOnce;
    Instant nextRound_ = atOnce;
    bool inRound_ = false;
};

// How much of a wait to spend in one sleep. Windows may prolong a timer by a twentieth, so a long
// one stops short; and some systems cannot express a time that is years away.
inline Instant endOfOneSleep(Instant until, Instant now) {
    auto const left = detail::timeUntil(until, now);
    if (left <= std::chrono::milliseconds(640)) return until;
    return now + (std::min<Instant::duration>)(left - left / 16, std::chrono::hours(24));
}

} // namespace boost::delay_queue::detail

#endif
