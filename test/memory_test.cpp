// How much memory a queue takes, and where from.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/elements.hpp"

#include <boost/interprocess/allocators/allocator.hpp>
#include <boost/interprocess/managed_heap_memory.hpp>

#include <cstdint>
#include <random>

using namespace test;

namespace {

template <class E = Timed<std::int64_t, ManualClock>>
struct Measured {
    nanoseconds anyDelay() { return nanoseconds(random() % 1'000'000'000); }

    std::vector<Handle> fill(std::size_t count) {
        std::vector<Handle> handles(count);
        for (Handle& handle : handles) handle = queue.offer({1, anyDelay()});
        return handles;
    }

    std::mt19937 random{1};
    Account account;
    DelayQueue<E, Accounted<E>> queue{Options(), Accounted<E>(account)};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(an_empty_queue_is_under_a_kibibyte, Measured<>) {
    BOOST_TEST(sizeof queue + account.bytes < 1024U);
}

BOOST_FIXTURE_TEST_CASE(a_pending_element_takes_at_most_80_bytes, Measured<>) {
    fill(100'000);
    BOOST_TEST(account.bytes >= 100'000U * 16);
    BOOST_TEST(account.bytes <= 100'000U * 80);
}

BOOST_FIXTURE_TEST_CASE(shrink_to_fit_gives_a_burst_back, Measured<>) {
    Handle const kept = queue.offer({7, 1h});
    for (Handle const handle : fill(100'000)) queue.remove(handle);
    queue.shrinkToFit();
    BOOST_TEST(account.bytes < 20'000U);
    BOOST_TEST(queue.remove(kept).value().value == 7);
    queue.shrinkToFit();
    BOOST_TEST(account.bytes == 0U);
}

BOOST_FIXTURE_TEST_CASE(reserve_makes_room_beforehand, Measured<>) {
    queue.reserve(50'000);
    std::size_t const allocations = account.allocations;
    fill(50'000);
    BOOST_TEST(account.allocations == allocations);
    BOOST_CHECK_THROW(queue.reserve(unbounded), std::length_error);
}

BOOST_AUTO_TEST_CASE(churn_at_a_steady_size_does_not_grow_memory) {
    auto const check = [](auto step) {
        for (std::size_t const size : {10U, 1500U, 20'000U}) {
            Measured<> m;
            auto handles = m.fill(size);
            auto const churn = [&](int steps) {
                for (int i = 0; i < steps; ++i) step(m, handles[m.random() % size]);
            };
            churn(10'000);
            std::size_t const settled = m.account.bytes;
            churn(150'000);
            BOOST_TEST(m.account.bytes == settled);
        }
    };
    check([](auto& m, Handle handle) { m.queue.reschedule(handle, m.anyDelay()); });
    check([](auto& m, Handle& handle) {
        m.queue.remove(handle);
        handle = m.queue.offer({1, m.anyDelay()});
    });
    check([](auto& m, Handle) {
        ManualClock::advance(std::max(0ns, m.queue.nextDelay().value()));
        m.queue.put({m.queue.take().value().value, m.anyDelay()});
    });
}

BOOST_FIXTURE_TEST_CASE(kept_handles_keep_nothing_alive, Measured<Timed<std::shared_ptr<int>>>) {
    auto const shared = std::make_shared<int>();
    std::vector<Handle> handles(100'000);
    for (Handle& handle : handles) queue.remove(handle = queue.offer({shared, 1h}));
    BOOST_TEST(shared.use_count() == 1);
    BOOST_TEST(account.bytes < 20'000U);
}

BOOST_AUTO_TEST_CASE(an_allocator_may_have_its_own_kind_of_pointer) {
    using Memory = boost::interprocess::managed_heap_memory;
    using Allocator = boost::interprocess::allocator<Item, Memory::segment_manager>;
    Memory memory(4'000'000);
    DelayQueue<Item, Allocator> queue({}, Allocator(memory.get_segment_manager()));
    Values all(20'000);
    for (int id = 0; int& value : all) queue.put({value = id++, 0s});
    BOOST_TEST(pollAll(queue) == all);
}

BOOST_AUTO_TEST_CASE(destruction_destroys_the_elements_and_frees_everything) {
    using Element = Timed<std::shared_ptr<int>>;
    auto const shared = std::make_shared<int>();
    Account account;
    {
        DelayQueue<Element, Accounted<Element>> queue({}, Accounted<Element>(account));
        for (int i = 0; i < 5000; ++i) queue.put({shared, 1h});
    }
    BOOST_TEST(shared.use_count() == 1);
    BOOST_TEST(account.bytes == 0U);
}
