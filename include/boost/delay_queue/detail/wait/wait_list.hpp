// The leader-follower protocol. It knows nothing of elements, and is used under the queue's lock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_WAIT_LIST_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_WAIT_LIST_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/alarm.hpp>
#include <boost/delay_queue/detail/wait/wakeable.hpp>
#include <boost/intrusive/list.hpp>

#include <algorithm>

namespace boost::delay_queue::detail {

// One call that is waiting: a blocked thread, or an event loop's asynchronous operations.
class BOOST_SYMBOL_VISIBLE Waiter : public Wakeable, public boost::intrusive::list_base_hook<> {
public:
    [[nodiscard]] bool leads() const noexcept { return leads_; }

    // Records that it is about to sleep, and returns until when: its timeout or, if it leads, the
    // time that the thing is `ready`. An earlier time that it was woken for still stands, even if
    // its element has gone: or else each of a stream of short-lived timeouts would wake it again.
    Instant sleepUntil(Instant ready, Instant timeout, Instant now) noexcept {
        Instant const wanted = leads_ ? (std::min)(ready, timeout) : timeout;
        alarm_ = alarm_ > now ? (std::min)(alarm_, wanted) : wanted;
        asleep_ = true;
        return alarm_;
    }

    // wake() in two halves, around the release of the queue's lock: a thread that woke under the
    // lock could take its holder's CPU. Returns this if there is a second half.
    virtual Waiter* beginWake() noexcept { return wake(), nullptr; }
    virtual void finishWake() noexcept {}

    // The queue is being destroyed. Only asynchronous operations can be waiting by then.
    virtual void abandon() noexcept {}

protected:
    // Waiters with the same runner can rely on each other to run. All threads have one runner; an
    // event loop, which can be stopped, is another.
    explicit Waiter(void const* runner = nullptr) noexcept : runner_(runner) {}
    ~Waiter() override = default;

private:
    friend class WaitList;
    using List = boost::intrusive::list<Waiter, boost::intrusive::constant_time_size<false>>;

    void const* runner_;
    List followers_;
    Instant alarm_ = never;
    bool asleep_ = false;
    bool leads_ = false;
};

// Waiters for one thing, such as a due element or a free place.
//
// The longest waiter of each runner is its *leader*; the others follow. The invariant, whenever the
// lock is free: each leader is awake, or will wake by itself when the thing can be had, give or
// take what sleep_policy.hpp allows. A follower sleeps until its own timeout. The owner keeps the
// invariant by calling wakeBy() after the thing has come nearer, and after leave(). So a wake-up
// that one waiter does not use always reaches the next, and k things release k waiters, one after
// another.
class WaitList {
public:
    [[nodiscard]] bool empty() const noexcept { return leaders_.empty(); }

    void join(Waiter& waiter) noexcept {
        Waiter* const leader = leaderOf(waiter.runner_);
        waiter.alarm_ = never;
        waiter.leads_ = leader == nullptr;
        (leader != nullptr ? leader->followers_ : leaders_).push_back(waiter);
    }

    // Returns whether a follower took over.
    bool leave(Waiter& waiter) noexcept {
        Waiter::List& list = waiter.leads_ ? leaders_ : leaderOf(waiter.runner_)->followers_;
        list.erase(Waiter::List::s_iterator_to(waiter));
        if (waiter.followers_.empty()) return false;
        Waiter& successor = waiter.followers_.front();
        waiter.followers_.pop_front();
        successor.followers_.swap(waiter.followers_);
        successor.leads_ = true;
        leaders_.push_back(successor);
        return true;
    }

    // Wakes the leaders that would sleep past `time()`, which is asked only if one is asleep.
    // Returns the one, if any, that is owed a finishWake(): only the threads' leader can be.
    template <class Time>
    [[nodiscard]] Waiter* wakeBy(Time time) noexcept {
        return isAnyAsleep() ? wakeSleepersPast(time()) : nullptr;
    }

    void abandonAll() noexcept {
        while (!empty()) {
            Waiter& waiter = leaders_.front();
            leave(waiter);
            waiter.abandon();
        }
    }

    [[nodiscard]] Waiter* leaderOf(void const* runner) noexcept {
        auto const found =
            std::find_if(leaders_.begin(), leaders_.end(),
                         [&](Waiter const& leader) { return leader.runner_ == runner; });
        return found == leaders_.end() ? nullptr : &*found;
    }

private:
    [[nodiscard]] bool isAnyAsleep() const noexcept {
        return std::any_of(leaders_.begin(), leaders_.end(),
                           [](Waiter const& leader) { return leader.asleep_; });
    }

    BOOST_NOINLINE Waiter* wakeSleepersPast(Instant alarm) noexcept {
        Waiter* unfinished = nullptr;
        for (Waiter& leader : leaders_) {
            if (!leader.asleep_ || alarm >= leader.alarm_) continue;
            leader.alarm_ = alarm;
            leader.asleep_ = false;
            if (Waiter* const begun = leader.beginWake()) unfinished = begun;
        }
        return unfinished;
    }

    Waiter::List leaders_;
};

} // namespace boost::delay_queue::detail

#endif
