// How much memory a queue takes, and where from.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/elements.hpp"

#include <boost/interprocess/allocators/allocator.hpp>
#include <boost/interprocess/managed_heap_memory.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <tuple>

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

using SmallKinds = std::tuple<Timed<std::int64_t, ManualClock>, Job<>>;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_queue_of_two_is_under_a_kibibyte, E, SmallKinds) {
    Measured<E> m;
    BOOST_TEST(m.account.bytes == 0U);
    m.queue.put({1, 1h});
    for (int i = 0; i < 1000; ++i) m.queue.remove(m.queue.put({2, i * 1s}));
    BOOST_TEST(sizeof m.queue + m.account.bytes <= 1024U);
}

BOOST_FIXTURE_TEST_CASE(forty_strings_take_under_eight_kibibytes, Measured<Timed<std::string>>) {
    for (int i = 0; i < 40; ++i) queue.put({"short", anyDelay()});
    BOOST_TEST(sizeof queue + account.bytes <= 8192U);
}

BOOST_FIXTURE_TEST_CASE(a_pending_element_takes_at_most_48_bytes, Measured<>) {
    fill(100'000);
    BOOST_TEST(account.bytes >= 100'000U * 16);
    BOOST_TEST(account.bytes <= 100'000U * 48);
}

BOOST_FIXTURE_TEST_CASE(shrink_to_fit_gives_a_burst_back, Measured<>) {
    Handle const kept = queue.offer({7, 1h});
    for (Handle const handle : fill(100'000)) queue.remove(handle);
    queue.shrinkToFit();
    BOOST_TEST(account.bytes < 512U);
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

BOOST_AUTO_TEST_CASE_TEMPLATE(bursts_that_each_leave_a_timer_behind_allocate_nothing, E,
                              SmallKinds) {
    Measured<E> m;
    m.queue.reserve(6000);
    std::size_t const allocations = m.account.allocations;
    for (int burst = 0; burst < 150; ++burst) {
        for (int i = 0; i < (burst % 3 == 0 ? 100 : 4200); ++i) m.queue.put({0, -1s});
        m.queue.put({burst, 1h});
        while (m.queue.poll()) {}
    }
    BOOST_TEST(m.account.allocations == allocations);
    std::vector<E> left;
    BOOST_TEST(m.queue.removeAllTo(left) == 150U);
    BOOST_TEST(std::ranges::is_sorted(left, {}, &E::value));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_retry_needs_no_memory, E, SmallKinds) {
    for (int const size : {1, 2, 17, 20'000}) {
        Measured<E> m;
        std::vector<typename decltype(m.queue)::Lease> leases;
        for (int i = 0; i < size; ++i) {
            m.queue.put({i, 0s});
            leases.push_back(m.queue.takeLease());
        }
        m.queue.shrinkToFit();
        std::size_t const allocations = m.account.allocations;
        for (auto& lease : leases) {
            lease->deadline += m.anyDelay();
            m.queue.update(lease.retry(), [](E& element) { element.deadline += 1s; });
        }
        BOOST_TEST(m.account.allocations == allocations);
        BOOST_TEST(m.queue.size() == leases.size());
    }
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
