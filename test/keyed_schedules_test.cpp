// A keyed queue under every schedule of the races between a key's worker and its other callers.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "explorer/search.hpp"
#include "explorer/sync.hpp"
#include "support/on_sync.hpp"

#include <boost/delay_queue/keyed.hpp>

using namespace test;

BOOST_TEST_GLOBAL_FIXTURE(Tally);

namespace {

// Not trivial to destroy, so that each step which releases the lock to destroy something is there.
struct Number {
    ~Number() {} // NOLINT(modernize-use-equals-default)
    int value;
};

// One key, in a queue with room for one. Its values rise from 1.
class KeyScene {
    using Queue = KeyedDelayQueue<int, Number, Steady, std::hash<int>, std::equal_to<>,
                                  OnSync<char, ExplorerSync>>;

public:
    static constexpr int extraPreemptions = 0;

    KeyScene(World& world, Options options) : queue(options), world_(world) {}

    void thread(std::function<void()> body) { world_.spawn(std::move(body)); }
    void expect(bool holds, char const* fault) { world_.expect(holds, fault); }

    void offer(std::chrono::seconds delay, Keep keep = Keep::earliest) {
        isExact_ = isExact_ && (offered == 0 || keep == Keep::newest);
        deadlines_.push_back(world_.now() + delay);
        auto const result = queue.offer(0, Number{offered + 1}, deadlines_.back(), keep);
        expect(result != Queue::Offered::refused || queue.isClosed(), "no room for the one key");
        if (result != Queue::Offered::refused) ++offered;
    }

    // Until the queue ends. It fails its first `failures` runs.
    void work(int failures = 0) {
        while (auto lease = queue.takeLease()) {
            int const value = lease.value().value;
            expect(!std::exchange(isLeased_, true), "the key has two workers");
            expect(value > done, "a value came back");
            expect(!isExact_ || deadlines_.at(std::size_t(value - 1)) <= world_.now(), "early");
            world_.pauseUntil([] { return true; });
            isLeased_ = false;
            isExact_ = isExact_ && failures == 0;
            if (failures-- > 0)
                lease.retry(world_.now() + 1s);
            else
                done = value;
        }
    }

    // Returns the value, or 0.
    int save() {
        std::vector<Timed<std::pair<int, Number>>> out;
        return queue.removeAllTo(out) == 1 ? out[0].value.second.value : 0;
    }

    void run() {
        world_.run([](Instant /*until*/) {});
        if (std::max(done, saved) != offered && save() != offered)
            throw Violation("the last offer was lost");
    }

    Queue queue;
    int offered = 0;
    int done = 0;
    int saved = 0;

private:
    World& world_;
    std::vector<Instant> deadlines_;
    bool isLeased_ = false;
    bool isExact_ = true; // each value has the deadline that it was offered with
};

void explore(std::function<void(KeyScene&)> const& scenario) {
    expectNoFault<KeyScene>(Options{.capacity = 1}, std::cref(scenario));
}

} // namespace

BOOST_AUTO_TEST_CASE(an_offer_races_with_the_start_and_the_end_of_a_lease) {
    for (Keep const keep : {Keep::earliest, Keep::newest}) {
        explore([=](KeyScene& s) {
            s.thread([&] { s.work(); });
            s.thread([&] { s.work(); });
            s.thread([&, keep] { s.offer(0s), s.offer(1s, keep), s.queue.close(); });
        });
    }
}

BOOST_AUTO_TEST_CASE(an_offer_races_with_a_retry) {
    explore([](KeyScene& s) {
        s.thread([&] { s.work(1); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.offer(0s), s.offer(2s), s.queue.close(); });
    });
}

BOOST_AUTO_TEST_CASE(a_cancel_races_with_a_lease_and_its_retry) {
    explore([](KeyScene& s) {
        s.offer(0s);
        s.thread([&] { s.work(1000); }); // a livelock, if the value outlives the cancel
        s.thread([&] {
            s.expect(s.queue.cancel(0), "the key was neither pending nor leased");
            s.expect(!s.queue.cancel(0) && !s.queue.contains(0), "the key is still there");
            s.saved = 1;
            s.queue.close();
        });
    });
}

BOOST_AUTO_TEST_CASE(an_offer_after_a_cancel_keeps_its_own_deadline) {
    explore([](KeyScene& s) {
        s.offer(0s);
        s.thread([&] { s.work(); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.queue.cancel(0), s.offer(2s, Keep::newest), s.queue.close(); });
    });
}

BOOST_AUTO_TEST_CASE(the_waits_see_no_gap_before_what_was_set_aside) {
    for (bool const isIdleEnough : {false, true}) {
        explore([=](KeyScene& s) {
            s.offer(0s);
            s.thread([&] { s.work(); });
            s.thread([&, isIdleEnough] {
                s.offer(0s);
                s.expect(isIdleEnough ? s.queue.awaitIdle(never) : s.queue.awaitFinished(never),
                         "a wait gave up");
                s.expect(s.done == 2, "a wait ended with work to do");
                s.queue.close();
            });
        });
    }
}

BOOST_AUTO_TEST_CASE(a_halt_races_with_an_offer_and_a_retry) {
    explore([](KeyScene& s) {
        s.offer(0s);
        s.thread([&] { s.work(1); });
        s.thread([&] { s.offer(0s); });
        s.thread([&] { s.queue.halt(); });
    });
}

BOOST_AUTO_TEST_CASE(removing_all_races_with_an_offer_and_a_worker) {
    explore([](KeyScene& s) {
        s.offer(0s);
        s.thread([&] { s.work(); });
        s.thread([&] { s.saved = s.save(); });
        s.thread([&] { s.offer(0s), s.queue.close(); });
    });
}
