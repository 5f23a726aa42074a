// The tutorial: a mail sender that tries again later.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// tag::include[]
#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;
using namespace std::chrono_literals;
// end::include[]

#include <boost/thread/latch.hpp>

#include <atomic>
#include <exception>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// tag::mail[]
struct Mail {
    std::string address;
    int failures = 0;
};

using Outbox = DelayQueue<Timed<Mail>>;

void send(Mail const& mail); // throws if the server refuses
void bounce(Mail const& mail, std::exception_ptr const& why) noexcept; // tells the sender
// end::mail[]

// tag::undo[]
// Returns whether the mail was stopped in time.
bool undoSend(Outbox& outbox, Handle mail) {
    if (outbox.remove(mail)) return true;
    outbox.cancel(mail); // a worker may be sending it now; if that fails, it is not tried again
    return false;
}
// end::undo[]

// tag::worker[]
void deliver(Outbox::Lease& lease) {
    Mail& mail = lease->value;
    try {
        send(mail);
    } catch (...) {
        if (++mail.failures < 5)
            lease.retry(10ms * (1 << mail.failures));
        else
            bounce(mail, std::current_exception());
    }
}

void work(Outbox& outbox) {
    while (auto lease = outbox.takeLease()) deliver(lease);
}
// end::worker[]

std::atomic<int> sent = 0;
std::atomic<int> bounced = 0;
std::function<void(Mail const&)> server;

void send(Mail const& mail) {
    server(mail);
    ++sent;
}

void bounce(Mail const& /*mail*/, std::exception_ptr const& /*why*/) noexcept { ++bounced; }

void refuse(Mail const& /*mail*/) { throw std::runtime_error("try again later"); }

bool everyMailIsSentOrBounced() {
    server = [](Mail const& mail) {
        if (mail.failures < 2 || mail.address == "nobody@example.com") refuse(mail);
    };
    sent = bounced = 0;

    // tag::offer[]
    Outbox outbox({.capacity = 1000});
    outbox.put({Mail{"now@example.com"}, 0s});
    Handle const draft = outbox.put({Mail{"draft@example.com"}, 30s});
    Handle const digest = outbox.put({Mail{"digest@example.com"}, 24h});
    // end::offer[]
    outbox.put({Mail{"nobody@example.com"}, 0s});

    // tag::handles[]
    bool const undone = undoSend(outbox, draft);
    bool const moved = outbox.reschedule(digest, 50ms); // "send sooner"
    // end::handles[]

    // tag::close[]
    std::thread first(work, std::ref(outbox));
    std::thread second(work, std::ref(outbox));

    outbox.close();
    first.join(); // once every mail is sent or bounced
    second.join();
    // end::close[]

    return undone && moved && sent == 2 && bounced == 1;
}

bool undoWorksAfterARetryAndDuringATry() {
    server = refuse;
    Outbox outbox;
    Handle const retried = outbox.put({Mail{"retried@example.com"}, 0s});
    Handle const held = outbox.put({Mail{"held@example.com"}, 0s});
    auto first = outbox.takeLease();
    auto second = outbox.takeLease();
    deliver(first);
    bool const isRight = undoSend(outbox, retried) && !undoSend(outbox, held);
    deliver(second);
    return isRight && outbox.empty();
}

bool stoppingAtOnceSavesWhatWorkersHold() {
    Outbox outbox;
    boost::latch bothAreSending(2);
    server = [&](Mail const& mail) {
        bothAreSending.count_down();
        while (!outbox.isHalted()) std::this_thread::sleep_for(1ms);
        refuse(mail);
    };
    for (auto const delay : {0h, 0h, 0h, 24h}) outbox.put({Mail{"someone@example.com"}, delay});
    std::thread first(work, std::ref(outbox));
    std::thread second(work, std::ref(outbox));
    bothAreSending.wait();

    // tag::halt[]
    outbox.halt();
    first.join(); // once the mail in its hands is sent, bounced or back in the queue
    second.join();

    std::vector<Timed<Mail>> unsent;
    outbox.removeAllTo(unsent); // in order, due or not
    // end::halt[]

    return unsent.size() == 4;
}

bool aLeaseOutsideTheLoopIsReset() {
    server = [](Mail const& /*mail*/) {};
    sent = 0;
    Outbox outbox({.capacity = 1});
    outbox.put({Mail{"someone@example.com"}, 0s});
    outbox.close();

    // tag::reset[]
    Outbox::Lease lease;
    while ((lease = outbox.takeLease())) {
        deliver(lease);
        lease.reset(); // without this, the next takeLease() can wait for ever
    }
    // end::reset[]

    return sent == 1;
}

int main() {
    int number = 0;
    for (auto const holds : {everyMailIsSentOrBounced, undoWorksAfterARetryAndDuringATry,
                             stoppingAtOnceSavesWhatWorkersHold, aLeaseOutsideTheLoopIsReset}) {
        ++number;
        if (holds()) continue;
        std::cerr << "check " << number << " failed\n";
        return 1;
    }
}
