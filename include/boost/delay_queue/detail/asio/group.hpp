// How asynchronous operations wait: all those of one context as one waiter, on one timer.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_GROUP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_GROUP_HPP

#include <boost/config.hpp>
#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/detail/asio/executor.hpp>
#include <boost/delay_queue/detail/wait/wait_list.hpp>
#include <boost/delay_queue/manual_clock.hpp>

#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/error.hpp>
#include <boost/intrusive/list.hpp>
#include <boost/system/error_code.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

namespace boost::delay_queue::detail {

// The schedule explorer in the tests supplies another.
template <class Sync>
struct TimerFor {
    using type =
        asio::basic_waitable_timer<Instant::clock, asio::wait_traits<Instant::clock>, AnyThreadOf>;
};

// Calls `first`, and then `second` even if that throws. Unlike a ScopeExit, `second` may throw too.
template <class First, class Second>
void doBoth(First first, Second second) {
    BOOST_TRY { first(); }
    BOOST_CATCH(...) {
        second();
        BOOST_RETHROW
    }
    BOOST_CATCH_END
    second();
}

// An operation, as its group sees it.
class BOOST_SYMBOL_VISIBLE Member
    : public intrusive::list_base_hook<intrusive::link_mode<intrusive::auto_unlink>> {
public:
    Member(Member const&) = delete;
    Member& operator=(Member const&) = delete;

    // Gives it to its executor, to look at the queue. If that throws, it has been destroyed.
    virtual void call(bool mayRunNow) = 0;
    virtual void destroy() noexcept = 0;
    [[nodiscard]] virtual ExecutorRef executor() const noexcept = 0;

protected:
    Member() = default;
    virtual ~Member() = default;

    system::error_code error_; // why it is to end without looking

private:
    template <class Sync, class Clock>
    friend class Group;
    using List = intrusive::list<Member, intrusive::constant_time_size<false>>;

    List behind_; // on the same executor, so there is no point in calling them before it answers
    bool isCalled_ = false;
};

// The operations on one context that wait for one goal of one queue. The queue sees one leader.
//
// The group never touches the queue. At `due_` it *calls* its longest waiting member, which looks
// at the queue from its own executor and *answers* through wait() or remove() with the next `due_`.
// A call also moves `due_` a little ahead, so if the executor is busy a stand-in is called then.
//
// The invariant: while a member is idle, the timer is set for no later than `due_`, or somebody is
// about to call proceed(). The queue's lock is taken before the group's, and no member is called
// under either.
template <class Sync, class Clock>
class Group final : public Waiter {
public:
    // How long the first call is given. The nth that is unanswered gets an nth of it.
    static constexpr std::chrono::nanoseconds grace = std::chrono::microseconds(500);

    explicit Group(asio::execution_context& context)
        : Waiter(&context), timer_(AnyThreadOf{&context}) {}

    // These two need the queue's lock, if it still has one, and are followed by proceed().
    // `ready(now)` is asked under the group's lock, so that it cannot undo a later wake().

    template <class Ready>
    void wait(Member& member, Ready ready) noexcept {
        std::lock_guard const lock(mutex_);
        if (std::exchange(member.isCalled_, false)) {
            member.unlink();
            idle_.push_front(member);
        } else {
            if (size_++ == 0) isAbandoned_ = false;
            Member::List& latest = idle_.empty() ? called_ : idle_;
            bool const follows = !latest.empty() && latest.back().executor() == member.executor();
            (follows ? latest.back().behind_ : idle_).push_back(member);
        }
        expect(ready);
    }

    // Returns whether it was the last.
    template <class Ready>
    bool remove(Member& member, Ready ready) noexcept {
        std::lock_guard const lock(mutex_);
        bool const wasDismissed = !member.is_linked(); // then nobody is waiting for its answer
        takeOut(member);
        if (--size_ == 0)
            disarm();
        else if (!isAbandoned_ && !wasDismissed)
            expect(ready);
        return size_ == 0;
    }

    // Has a member called soon, to end with `error`.
    void dismiss(Member& member, system::error_code error) noexcept {
        std::lock_guard const lock(mutex_);
        member.error_ = error;
        if (member.isCalled_) return;
        takeOut(member);
        dismissed_.push_back(member);
        ring();
    }

    // Calls whoever should be called, and sets the timer for the rest.
    void proceed() {
        std::exception_ptr failure;
        Instant const now = Sync::now(); // read once, so that this calls at most one stand-in
        while (Member* const member = next(now)) {
            BOOST_TRY { member->call(false); }
            BOOST_CATCH(...) { failure = std::current_exception(); }
            BOOST_CATCH_END
        }
        if (failure) std::rethrow_exception(failure);
    }

    // The same from a destructor, which must leave the calling to the timer.
    void proceedLater() noexcept {
        std::lock_guard const lock(mutex_);
        if (!isClosed_ && !(idle_.empty() && dismissed_.empty())) arm(Instant());
    }

    void wake() noexcept override {
        std::lock_guard const lock(mutex_);
        due_ = atOnce;
        ring();
    }

    void abandon() noexcept override {
        std::lock_guard const lock(mutex_);
        isAbandoned_ = true;
        ring();
    }

    [[nodiscard]] bool isAbandoned() noexcept {
        std::lock_guard const lock(mutex_);
        return isAbandoned_;
    }

    // The context is shutting down. It destroys the members that were called, and this the others.
    void close() noexcept {
        std::unique_lock lock(mutex_);
        disarm();
        isClosed_ = true;
        for (Member& member : called_) idle_.splice(idle_.end(), member.behind_);
        for (; !(idle_.empty() && dismissed_.empty()); lock.lock()) {
            Member& member = (idle_.empty() ? dismissed_ : idle_).front();
            lock.unlock();
            member.destroy();
        }
    }

private:
    template <class Ready>
    void expect(Ready ready) noexcept {
        Instant const now = Sync::now();
        due_ = sleepUntil(ready(now), never, now);
    }

    void takeOut(Member& member) noexcept {
        member.unlink();
        if (member.behind_.empty()) return;
        Member& successor = member.behind_.front();
        successor.unlink();
        successor.behind_.swap(member.behind_);
        idle_.push_front(successor);
    }

    // The member to call, or else null once the timer is set.
    Member* next(Instant now) noexcept {
        std::lock_guard const lock(mutex_);
        if (isClosed_) return nullptr;
        if (!dismissed_.empty()) return letGo(dismissed_.front());
        while (!idle_.empty()) {
            Member& first = idle_.front();
            if (isAbandoned_) return letGo(first);
            if (due_ > now) {
                // A timer for a stand-in is seldom needed, so it is cheaper to leave it too early.
                bool const isSet =
                    armedFor_ && (called_.empty() ? *armedFor_ == due_ : *armedFor_ <= due_);
                if (isSet || arm(due_)) return nullptr;
                first.error_ = asio::error::no_memory;
                return noteCall(first);
            }
            if (queueBehindACall(first)) continue;
            due_ = now + grace / static_cast<std::int64_t>(called_.size() + 1);
            return noteCall(first);
        }
        disarm();
        return nullptr;
    }

    // A call that expects no answer.
    Member* letGo(Member& member) noexcept {
        takeOut(member);
        member.isCalled_ = true;
        return &member;
    }

    Member* noteCall(Member& member) noexcept {
        member.unlink();
        member.isCalled_ = true;
        called_.push_back(member);
        return &member;
    }

    bool queueBehindACall(Member& member) noexcept {
        auto const ahead = std::find_if(called_.begin(), called_.end(), [&](Member const& other) {
            return other.executor() == member.executor();
        });
        if (ahead == called_.end()) return false;
        member.unlink();
        ahead->behind_.push_back(member);
        ahead->behind_.splice(ahead->behind_.end(), member.behind_);
        return true;
    }

    // Returns false if there is no memory for it.
    bool arm(Instant time) noexcept {
        disarm();
        BOOST_TRY {
            timer_.expires_at(time);
            timer_.async_wait(
                [this, turn = turn_](system::error_code /*cancelled*/) { onTimer(turn); });
            armedFor_ = time;
        }
        BOOST_CATCH(...) {} // NOLINT(bugprone-empty-catch): the result tells
        BOOST_CATCH_END
        return armedFor_.has_value();
    }

    void disarm() noexcept {
        ring();
        armedFor_.reset();
        ++turn_;
    }

    // Has the timer's handler run now. Any thread may, and it needs no memory.
    void ring() noexcept {
        if (armedFor_) timer_.cancel();
    }

    // An executor that is free runs the member within the call, so most calls need no stand-in.
    void onTimer(std::uint64_t turn) {
        {
            std::lock_guard const lock(mutex_);
            if (turn != turn_) return;
            armedFor_.reset();
        }
        if (Member* const member = next(Sync::now()))
            detail::doBoth([member] { member->call(true); }, [this] { proceed(); });
    }

    Sync::Mutex mutex_;
    Member::List idle_;
    Member::List called_;
    Member::List dismissed_;
    std::size_t size_ = 0;
    Instant due_ = never;
    std::optional<Instant> armedFor_;
    std::uint64_t turn_ = 0; // tells the handler of the current wait from those of earlier ones
    bool isAbandoned_ = false;
    bool isClosed_ = false;
    TimerFor<Sync>::type timer_;
    AdvanceListener<Clock> onAdvance_{*this};
};

} // namespace boost::delay_queue::detail

#endif
