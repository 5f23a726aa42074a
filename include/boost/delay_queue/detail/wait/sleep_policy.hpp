// When the leader wakes for a deadline. It is told the time, and reads no clock.
//
// The system ends a timed sleep some tens of microseconds late, and whatever has fallen due by then
// shares the wake-up. That sharing is what keeps frequent wake-ups affordable. So the leader looks
// at the deadline after the head's, and asks to be woken sooner only if there is nothing to share.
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

    [[nodiscard]] std::chrono::nanoseconds get() const noexcept { return lead_; }

    // A sleep has ended `overshoot` after the time that was asked for. The lead is the shortest of
    // the recent overshoots, so that few sleeps end too soon and have to spin. If most were far
    // longer than any lead, the thread's timer is meant to be coarse, and is left so.
    void learn(std::chrono::nanoseconds overshoot) noexcept {
        if (count_ == 0) recent_.fill(overshoot);
        recent_[count_++ % recent_.size()] = overshoot;
        auto const isLong = [](auto one) { return one > 2 * longest; };
        lead_ = std::clamp<std::chrono::nanoseconds>(
            *std::min_element(recent_.begin(), recent_.end()), {}, longest);
        if (std::count_if(recent_.begin(), recent_.end(), isLong) > 4) lead_ = {};
    }

private:
    std::chrono::nanoseconds lead_{};
    std::array<std::chrono::nanoseconds, 8> recent_{};
    std::size_t count_ = 0;
};

// How often one queue wakes its consumers. A *round* begins when a waiting consumer finds a due
// head, and lasts until anybody finds none. The next begins no sooner than `tolerance` after it.
class Pace {
public:
    static constexpr std::chrono::microseconds loopSlack{50};

    // The head's alarm, as it applies to those who are waiting.
    [[nodiscard]] Alarm defer(Alarm head) const noexcept {
        if (inRound_) return head;
        return {(std::max)(head.due, nextRound_), (std::max)(head.wake, nextRound_)};
    }

    // A waiter has found a due head.
    void beginRoundIfTime(Instant now, Options const& options) {
        if (inRound_ || now < nextRound_) return;
        inRound_ = true;
        if (options.tolerance.count() > 0)
            nextRound_ = delay_queue::deadlineAfter(now, options.tolerance);
    }

    // What is due now is served without waiting for the next round.
    void beginExtraRound() noexcept { inRound_ = true; }
    void endRound() noexcept { inRound_ = false; }

    // From when the leader should be running, or never for a plain sleep. `due` is the deferred
    // alarm, and `next()` that of the element after the head.
    template <class Next>
    [[nodiscard]] Instant runningFrom(Instant due, Next next, Instant now,
                                      std::chrono::nanoseconds lead, Options const& options) const {
        if (due == never) return never;
        if (options.spin.count() > 0) return delay_queue::deadlineAfter(due, -options.spin);
        if (isDeferred(due) || due <= now + lead || lead.count() == 0) return never;
        Instant const second = (std::max)(next(), due);
        if (second - due <= lead) return never;         // a plain sleep ends late enough for both
        return second - due <= 2 * lead ? second : due; // the head waits, to save a wake-up
    }

    // When an event loop should wake. Its timer has no slack, so each of many deadlines would cost
    // a wake-up. It is given a thread's, if there is a second deadline to share that with.
    template <class Next>
    [[nodiscard]] Instant loopWake(Alarm head, Next next, Options const& options) const {
        bool const isForHead = head.wake == head.due && head.due != never && !isDeferred(head.due);
        if (!isForHead || options.spin.count() > 0) return head.wake;
        Instant const shared = delay_queue::deadlineAfter(head.due, loopSlack);
        return next() <= shared ? shared : head.due;
    }

private:
    [[nodiscard]] bool isDeferred(Instant due) const noexcept { return due <= nextRound_; }

    Instant nextRound_ = atOnce;
    bool inRound_ = false;
};

struct SleepPlan {
    Instant end;                // what the system is asked for
    Instant spinUntil = atOnce; // if it ends sooner than that
};

// One sleep of a thread that waits `until` some time, and should be `runningFrom` some time. It
// may end a lead after `until`, as if the system were that much later.
inline SleepPlan planSleep(Instant until, Instant runningFrom, Instant now,
                           std::chrono::nanoseconds lead) {
    if (until == never) return {never};
    Instant const early = delay_queue::deadlineAfter(runningFrom, -lead);
    bool const aims = runningFrom != never && early <= delay_queue::deadlineAfter(until, lead);
    SleepPlan const plan = aims ? SleepPlan{early, until} : SleepPlan{until};

    // Windows may prolong a timer by a twentieth, so a long sleep stops short; and some systems
    // cannot express a time that is years away.
    auto const left = detail::timeUntil(plan.end, now);
    if (left <= std::chrono::milliseconds(640)) return plan;
    return {now + (std::min<Instant::duration>)(left - left / 16, std::chrono::hours(24))};
}

} // namespace boost::delay_queue::detail

#endif
