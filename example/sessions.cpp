// Sessions that expire unless they are touched. With an action on expiry, this is also debouncing.
//
// The obvious touch() is "reschedule, or else offer". It has a race: the reaper has taken the old
// timer but not yet acted, so reschedule() fails, a new timer is offered, and then the reaper
// evicts the session that was just touched. Here the table holds the truth, and a timer is only a
// reminder to look at it. main() provokes that race many times.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue.hpp>

#include <chrono>
#include <functional>
#include <iostream>
#include <mutex>
#include <random>
#include <thread>
#include <unordered_map>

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
        auto const expiry = Clock::now() + lifetime_;
        bool const alive = expiries_.contains(key);
        if (!alive) timers_.put({key, expiry}); // one timer for each session
        expiries_[key] = expiry;
        return alive;
    }

    // Evicts sessions until close() has been called and none is left. Returns how many.
    int reap() {
        int evicted = 0;
        while (auto timer = timers_.takeLease()) {
            std::lock_guard const lock(mutex_);
            auto const session = expiries_.find(timer->value);
            if (session == expiries_.end()) continue;
            if (session->second > timer->deadline) {
                timer.retry(session->second); // touched since the timer was set
            } else {
                expiries_.erase(session);
                ++evicted;
            }
        }
        return evicted;
    }

    void close() { timers_.close(); }

private:
    Clock::duration lifetime_;
    std::mutex mutex_;
    std::unordered_map<int, Clock::time_point> expiries_;
    DelayQueue<Timed<int>> timers_;
};
// end::sessions[]

int main() {
    // A key is touched about once in a lifetime, so touches and expiries keep colliding.
    constexpr auto lifetime = 100us;
    Sessions sessions(lifetime);
    int evicted = 0;
    std::thread reaper([&] { evicted = sessions.reap(); });

    int started = 0;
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

    std::cout << started << " sessions started, " << evicted << " evicted, " << evictedEarly
              << " of them early\n";
    return evicted == started && evictedEarly == 0 ? 0 : 1;
}
