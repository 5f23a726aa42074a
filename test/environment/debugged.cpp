// Stops with queues in every state, for ./run debugger to look at.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue.hpp>
#include <boost/delay_queue/keyed.hpp>

#include <chrono>
#include <csignal>
#include <string>

using namespace boost::delay_queue;
using namespace std::chrono_literals;

struct Job {
    int number;

    [[nodiscard]] auto getDelay() const { return number * 1h; }
    auto operator<=>(Job const&) const = default;
};

struct Scene {
    using Mail = DelayQueue<Timed<std::string, ManualClock>>;

    Mail mail{{.capacity = 9}};
    Mail unused;
    Mail::Lease lease, withdrawn, noLease;
    Handle handle, noHandle;
    DelayQueue<Job> jobs, many;
    KeyedDelayQueue<int> keyed{{.capacity = 4}};
};

Scene* volatile scene = nullptr;

int main() {
    Scene s;
    s.mail.put({"sending", 0s});
    s.lease = s.mail.takeLease();
    s.mail.put({"withdrawn", 0s});
    s.withdrawn = s.mail.takeLease();
    s.mail.cancel(s.withdrawn.handle());
    s.mail.put({"later", 2s});
    Handle const removed = s.mail.put({"removed", 3s});
    s.handle = s.mail.put({"sooner", 1s});
    s.mail.cancel(removed);
    s.mail.close();

    for (int const number : {7, 5}) s.jobs.put({number});
    s.jobs.halt();
    for (int number = 0; number < 12'000; ++number) s.many.put({number});
    if (s.keyed.offer(4242, 1h) != KeyedDelayQueue<int>::Offered::added) return 1;

    scene = &s;
    s.jobs.forEach([](Job const& /*job*/) { std::raise(SIGINT); });
}
