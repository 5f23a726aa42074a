// The lock and the leader's sleep under what Linux can do to a thread: signals, coarse timers,
// cancellation, a frozen clock and a seccomp filter.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/threads.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <latch>

using namespace test;

namespace {

thread_local bool clockIsFrozen = false;

// Keeps the queue's lock from construction until release().
class Holder {
public:
    explicit Holder(SteadyQueue& queue)
        : call_([this, &queue] {
              auto const transaction = lock(queue);
              held_.count_down();
              released_.wait();
          }) {
        held_.wait();
    }

    void release() { released_.count_down(); }

private:
    std::latch held_{1};
    std::latch released_{1};
    Call<void> call_;
};

long sleepsOfThisThread() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

} // namespace

// It takes the place of the C library's, as faketime's does.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    if (!clockIsFrozen) return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    *time = {.tv_sec = 1000, .tv_nsec = 0};
    return 0;
}

BOOST_AUTO_TEST_CASE(a_contender_with_a_coarse_timer_gets_the_lock_under_a_stream_of_signals) {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    BOOST_REQUIRE(sigaction(SIGUSR1, &action, nullptr) == 0);
    SteadyQueue queue;
    Holder holder(queue);
    std::latch signalsAreOver(1);
    std::atomic<bool> hasOffered = false;
    Call contender([&] {
        prctl(PR_SET_TIMERSLACK, nanoseconds(20ms).count(), 0, 0, 0);
        queue.put({1, 0s});
        hasOffered = true;
        signalsAreOver.wait();
    });
    waitUntil([&, sent = 0]() mutable {
        pthread_kill(contender.thread().native_handle(), SIGUSR1);
        if (++sent == 200) holder.release();
        return hasOffered.load();
    });
    signalsAreOver.count_down();
    BOOST_TEST(queue.size() == 1U);
}

BOOST_AUTO_TEST_CASE(contenders_sleep_until_the_lock_is_free) {
    SteadyQueue queue;
    Holder holder(queue);
    auto const contend = [&] {
        long const before = sleepsOfThisThread();
        queue.put({1, 0s});
        return sleepsOfThisThread() - before;
    };
    std::array contenders{Call(contend), Call(contend), Call(contend)};
    std::this_thread::sleep_for(200ms);
    holder.release();
    for (auto& contender : contenders) BOOST_TEST(contender.get() <= 20);
}

BOOST_AUTO_TEST_CASE(a_thread_cancelled_at_the_lock_unwinds_from_its_next_sleep) {
    SteadyQueue queue;
    Holder holder(queue);
    pthread_t victim{};
    auto const take = [](void* target) -> void* {
        (void)static_cast<SteadyQueue*>(target)->take();
        return nullptr;
    };
    BOOST_REQUIRE(pthread_create(&victim, nullptr, take, &queue) == 0);
    std::this_thread::sleep_for(20ms);
    pthread_cancel(victim);
    std::this_thread::sleep_for(20ms);
    holder.release();
    void* result = nullptr;
    waitUntil([&] { return pthread_tryjoin_np(victim, &result) == 0; });
    BOOST_TEST(result == PTHREAD_CANCELED); // NOLINT(performance-no-int-to-ptr)

    auto next = blockedTake(queue);
    queue.put({1, 1ms});
    BOOST_TEST(next.get() == 1);
}

BOOST_AUTO_TEST_CASE(threads_make_progress_while_the_clock_is_frozen) {
    SteadyQueue queue;
    auto const offerAndPoll = [&] {
        clockIsFrozen = true;
        int taken = 0;
        for (int i = 0; i < 200'000; ++i) queue.put({i, 0s}), taken += queue.poll() ? 1 : 0;
        bool const wasFrozen = Steady::now() == Steady::time_point(1000s);
        clockIsFrozen = false;
        return wasFrozen ? taken : 0;
    };
    std::array calls{Call(offerAndPoll), Call(offerAndPoll)};
    BOOST_TEST(calls[0].get() + calls[1].get() == 400'000);
}

BOOST_AUTO_TEST_CASE(a_head_that_is_a_century_away_is_waited_for_quietly) {
    SteadyQueue queue;
    queue.put({1, 24h * 36500});
    auto take = blocked(queue, [&] {
        long const before = sleepsOfThisThread();
        (void)queue.take();
        return sleepsOfThisThread() - before;
    });
    std::clock_t const before = std::clock();
    std::this_thread::sleep_for(200ms);
    BOOST_TEST(std::clock() - before < CLOCKS_PER_SEC / 10);
    queue.halt();
    BOOST_TEST(take.get() <= 20);
}

BOOST_AUTO_TEST_CASE(sleeping_needs_no_prctl) {
    pid_t const child = fork();
    if (child == 0) {
        auto filter = std::to_array<sock_filter>({
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        });
        sock_fprog const program{filter.size(), filter.data()};
        bool ok = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
        SteadyQueue queue;
        for (int const id : {1, 2, 3}) queue.put({id, 2ms}), ok = ok && valueOf(queue.take()) == id;
        _exit(ok ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    BOOST_TEST(status == 0);
}
