// Fails the nth allocation, copy, getDelay(), callback or insertion, for every n, in every call.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/elements.hpp"

#include <algorithm>
#include <numeric>
#include <set>

using namespace test;

namespace {

struct Fault {};

int fuse = -1;
int alive = 0;

void mayFail() {
    if (fuse < 0) return;
    if (fuse-- == 0) throw Fault();
}

// It has no move constructor, so the queue copies it at every turn.
struct Fragile {
    explicit Fragile(int id) : value(id) { ++alive; }
    Fragile(Fragile const& other) : value(other.value) { mayFail(), ++alive; }
    Fragile& operator=(Fragile const&) = default;
    ~Fragile() { --alive; }

    [[nodiscard]] static nanoseconds getDelay() { return mayFail(), 0ns; }
    bool operator<(Fragile const& other) const { return value < other.value; }
    bool operator==(Fragile const& other) const { return mayFail(), value == other.value; }

    int value;
};

// A queue, and the values that must be in it or in `out`.
struct Scene {
    explicit Scene(int size) {
        account.beforeAllocating = mayFail;
        for (int id = 0; id < size; ++id) accept(handle = queue.offer(Fragile(id)), id);
    }

    void accept(Handle accepted, int id) {
        if (accepted) expected.push_back(id);
    }

    template <class Result>
    void deliver(Result const& result) {
        if (result) std::erase(expected, result->value);
    }

    void verify() {
        auto const first = queue.poll(); // before an offer can mend anything
        accept(queue.offer(Fragile(-9)), -9);
        Values found = pollAll(queue);
        BOOST_REQUIRE(std::ranges::is_sorted(found));
        if (first) {
            BOOST_REQUIRE(
                std::ranges::all_of(found, [&](int v) { return v == -9 || first->value <= v; }));
            found.push_back(first->value);
        }
        for (Fragile const& element : out) found.push_back(element.value);
        std::ranges::sort(found);
        std::ranges::sort(expected);
        BOOST_REQUIRE(found == expected);
        queue.close();
        BOOST_REQUIRE(queue.isDrained());
    }

    Account account;
    Accounted<Fragile> allocator{account};
    DelayQueue<Fragile, Accounted<Fragile>> queue{Options(), allocator};
    std::vector<Fragile, Accounted<Fragile>> out{allocator};
    Handle handle;
    Values expected;
};

// At these sizes the next element needs the first heaps, wider ones, or a chunk.
constexpr int runLength = detail::Order<Fragile, std::allocator<Fragile>>::runLength;

template <class Operation>
void failEveryStep(Operation operation, Values const& sizes = {0, 1, 3, 16, 512, runLength}) {
    int faults = 0;
    for (int const size : sizes) {
        for (int step = 0;; ++step) {
            BOOST_TEST_INFO_SCOPE("size " << size << ", step " << step);
            bool failed = false;
            {
                Scene scene(size);
                fuse = step;
                try {
                    operation(scene);
                } catch (Fault const&) {
                    failed = true;
                }
                BOOST_REQUIRE_EQUAL(failed, std::exchange(fuse, -1) < 0);
                scene.verify();
            }
            BOOST_REQUIRE_EQUAL(alive, 0);
            if (!failed) break;
            ++faults;
        }
    }
    BOOST_TEST(faults > 0);
}

Values const small{1, 5, 17};

} // namespace

BOOST_AUTO_TEST_CASE(producers) {
    failEveryStep([](Scene& s) { s.accept(s.queue.offer(Fragile(-1)), -1); });
    failEveryStep([](Scene& s) { s.accept(s.queue.put(Fragile(-1)), -1); });
    failEveryStep([](Scene& s) { s.accept(s.queue.offerWithin(Fragile(-1), 1s), -1); });
}

BOOST_AUTO_TEST_CASE(offer_all_keeps_the_prefix_that_it_has_accepted) {
    failEveryStep(
        [](Scene& s) {
            std::size_t const before = s.queue.size();
            detail::ScopeExit const note([&] {
                for (std::size_t i = before; i < s.queue.size(); ++i)
                    s.expected.push_back(int(before) - int(i) - 1);
            });
            BOOST_TEST(s.queue.offerAll(std::array{Fragile(-1), Fragile(-2), Fragile(-3)}) == 3U);
        },
        {0, 15, 511, runLength - 1});
}

BOOST_AUTO_TEST_CASE(consumers) {
    failEveryStep([](Scene& s) { s.deliver(s.queue.take()); }, small);
    failEveryStep([](Scene& s) { s.deliver(s.queue.poll()); }, small);
    failEveryStep([](Scene& s) { s.deliver(s.queue.poll(1s)); }, small);
    failEveryStep([](Scene& s) { s.queue.drainTo(s.out); }, small);
    failEveryStep([](Scene& s) { s.queue.removeAllTo(s.out); }, small);
}

BOOST_AUTO_TEST_CASE(leases) {
    failEveryStep([](Scene& s) { s.queue.takeLease().retry(); }, {1, 16, runLength});
    failEveryStep([](Scene& s) { s.queue.pollLease().retry(); }, small);
    failEveryStep([](Scene& s) { s.deliver(s.queue.pollLease(1s)); }, small);
    failEveryStep(
        [](Scene& s) {
            auto lease = s.queue.takeLease();
            s.queue.cancel(lease.handle());
            lease.retry();
            s.deliver(lease);
        },
        small);
}

BOOST_AUTO_TEST_CASE(waiting_until_idle) {
    failEveryStep([](Scene& s) { BOOST_TEST(!s.queue.awaitIdle(0s)); }, small);
}

BOOST_AUTO_TEST_CASE(calls_by_handle) {
    failEveryStep([](Scene& s) { s.deliver(s.queue.remove(s.handle)); });
    failEveryStep([](Scene& s) { s.queue.update(s.handle, [](Fragile&) { mayFail(); }); });
}

BOOST_AUTO_TEST_CASE(calls_by_value) {
    failEveryStep([](Scene& s) { std::erase(s.expected, s.queue.remove(Fragile(4)) ? 4 : -1); },
                  small);
    failEveryStep([](Scene& s) { (void)s.queue.contains(Fragile(4)); }, small);
    failEveryStep([](Scene& s) { s.queue.forEach([](Fragile const&) { mayFail(); }); }, small);
    failEveryStep(
        [](Scene& s) {
            s.queue.removeIf([&](Fragile const& e) {
                return mayFail(), e.value % 2 == 0 && std::erase(s.expected, e.value) == 1;
            });
        },
        small);
}

BOOST_AUTO_TEST_CASE(observers_and_memory) {
    failEveryStep([](Scene& s) { (void)s.queue.peek(); }, small);
    failEveryStep([](Scene& s) { (void)s.queue.nextDelay(); }, small);
    failEveryStep([](Scene& s) { (void)s.queue.stats(); }, small);
    failEveryStep([](Scene& s) { s.queue.reserve(5000); }, small);
    failEveryStep(
        [](Scene& s) {
            // The oldest go too, so that shrinking moves those that stay.
            auto const goes = [](int value) { return value < 2 || value > 6; };
            s.queue.removeIf([&](Fragile const& e) { return goes(e.value); });
            std::erase_if(s.expected, goes);
            s.queue.shrinkToFit();
        },
        {600, runLength + 1});
}
