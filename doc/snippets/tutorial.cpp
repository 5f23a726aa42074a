// The tutorial: a mail sender that tries again later.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// tag::include[]
#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;
using namespace std::chrono_literals;
// end::include[]

#include <atomic>
#include <string>
#include <thread>
#include <vector>

// tag::mail[]
struct Mail {
    std::string address;
    int failures = 0;
};

using Outbox = DelayQueue<Timed<Mail>>;
// end::mail[]

std::atomic<int> sent = 0;

bool send(Mail const& mail) { return mail.failures == 2 && ++sent > 0; }

// tag::worker[]
void work(Outbox& outbox) {
    while (auto lease = outbox.takeLease()) {
        Mail& mail = lease->value;
        if (!send(mail) && ++mail.failures < 5) lease.retry(10ms * (1 << mail.failures));
    }
}
// end::worker[]

int main() {
    // tag::offer[]
    Outbox outbox({.capacity = 1000});
    outbox.put({Mail{"now@example.com"}, 0s});
    Handle const draft = outbox.put({Mail{"draft@example.com"}, 30s});
    Handle const digest = outbox.put({Mail{"digest@example.com"}, 24h});
    // end::offer[]

    // tag::handles[]
    std::optional<Timed<Mail>> const undone = outbox.remove(draft); // "undo send"
    bool const moved = outbox.reschedule(digest, 50ms);             // "send sooner"
    // end::handles[]

    // tag::close[]
    std::thread first(work, std::ref(outbox));
    std::thread second(work, std::ref(outbox));
    outbox.close();
    first.join(); // once every mail is sent or given up
    second.join();
    // end::close[]

    return undone && moved && sent == 2 ? 0 : 1;
}
