// Sessions that expire unless they are touched.
//
// A touch can come after the reaper has taken a session's timer and before it has acted, so setting
// a new timer is not enough: the reaper would evict the session that was just touched. A touch also
// cancels the old timer, and the reaper asks about that under the sessions' lock. main() provokes
// the race many times.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/keyed.hpp>

#include <chrono>
#include <mutex>
#include <print>
#include <random>
#include <thread>
#include <unordered_map>
#include <unordered_set>

using namespace std::chrono_literals;
using namespace boost::delay_queue;
using Clock = std::chrono::steady_clock;

// tag::sessions[]
class Sessions {
public:
    explicit Sessions(Clock::duration lifetime) : lifetime_(lifetime) {}

    // Starts or extends a session, and returns whether it was alive.
    bool touch(int key) {
        std::lock_guard const lock(mutex_);
        if (timers_.isClosed()) throw QueueClosed();
        timers_.cancel(key);                 // even if the reaper holds it
        (void)timers_.offer(key, lifetime_); // open and unbounded, so never refused
        return !alive_.insert(key).second;
    }

    // Evicts sessions until close() has been called and none is left. Returns how many.
    std::size_t reap() {
        std::size_t evicted = 0;
        while (auto const timer = timers_.takeLease()) {
            std::lock_guard const lock(mutex_);
            if (!timer.isCancelled()) evicted += alive_.erase(timer.key());
        }
        return evicted;
    }

    void close() {
        std::lock_guard const lock(mutex_);
        timers_.close();
    }

private:
    Clock::duration lifetime_;
    std::mutex mutex_;
    std::unordered_set<int> alive_;
    KeyedDelayQueue<int> timers_;
};
// end::sessions[]

int main() {
    // A key is touched about once in a lifetime, so touches and expiries keep colliding.
    constexpr auto lifetime = 100us;
    Sessions sessions(lifetime);
    std::size_t evicted = 0;
    std::thread reaper([&] { evicted = sessions.reap(); });

    std::size_t started = 0;
    int evictedEarly = 0;
    std::mt19937 random(1);
    std::unordered_map<int, Clock::time_point> lastTouch;
    for (int i = 0; i < 1'000'000; ++i) {
        auto const key = static_cast<int>(random() % 500);
        auto const before = Clock::now();
        if (!sessions.touch(key)) {
            ++started;
            if (lastTouch.contains(key) && Clock::now() < lastTouch[key] + lifetime) ++evictedEarly;
        }
        lastTouch[key] = before;
    }
    sessions.close();
    reaper.join();

    std::println("{} sessions started, {} evicted, {} of them early", started, evicted,
                 evictedEarly);
    return evicted == started && evictedEarly == 0 ? 0 : 1;
}
