// Finding, changing and removing queued elements, by handle and by value.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

using namespace test;

static_assert(std::is_trivially_copyable_v<Handle> && sizeof(Handle) <= 16);
static_assert(std::totally_ordered<Handle> && !std::is_convertible_v<Handle, bool>);

BOOST_AUTO_TEST_CASE(a_handle_removes_its_element_once) {
    ManualQueue queue;
    queue.put({1, 0s});
    Handle const handle = queue.offer({2, 1h});
    BOOST_TEST(queue.contains(handle));
    BOOST_TEST(valueOf(queue.remove(handle)) == 2);
    BOOST_TEST((!queue.contains(handle) && !queue.remove(handle)));
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(stale_empty_and_foreign_handles_find_nothing) {
    ManualQueue queue;
    ManualQueue other;
    Handle const stale = queue.offer({1, 0s});
    BOOST_TEST(valueOf(queue.take()) == 1);
    other.put({0, 0s});
    other.clear();
    Handle const foreign = other.offer({2, 0s});
    queue.put({3, 0s});
    for (Handle const handle : {stale, Handle(), foreign}) {
        BOOST_TEST((!queue.contains(handle) && !queue.remove(handle)));
        BOOST_TEST(!queue.reschedule(handle, 1h));
        BOOST_TEST(!queue.update(handle, [](Item& item) { item.value = 0; }));
    }
    BOOST_TEST(pollAll(queue) == Values{3});
}

BOOST_AUTO_TEST_CASE(a_handle_from_a_destroyed_queue_finds_nothing_in_its_successor) {
    std::optional<ManualQueue> queue(std::in_place);
    Handle const old = queue->offer({1, 0s});
    queue.emplace().put({2, 0s});
    BOOST_TEST(!queue->contains(old));
}

BOOST_AUTO_TEST_CASE(handles_are_keys) {
    ManualQueue queue;
    std::set<Handle> ordered;
    std::unordered_set<std::size_t> hashes;
    for (int i = 0; i < 100; ++i) {
        Handle const handle = queue.offer({i, 0s});
        ordered.insert(handle);
        hashes.insert(std::hash<Handle>()(handle));
        queue.clear();
    }
    BOOST_TEST(ordered.size() == 100U);
    BOOST_TEST(hashes.size() == 100U);
}

BOOST_AUTO_TEST_CASE(reschedule_moves_an_element_either_way_and_keeps_its_handle) {
    ManualQueue queue;
    Handle const first = queue.offer({1, 1s});
    Handle const second = queue.offer({2, 2s});
    BOOST_TEST(queue.reschedule(first, 1h));
    BOOST_TEST(queue.reschedule(second, ManualClock::now()));
    BOOST_TEST(pollAll(queue) == Values{2});
    queue.shrinkToFit();
    BOOST_CHECK(queue.nextDelay() == 1h);
    BOOST_TEST(valueOf(queue.remove(first)) == 1);
}

BOOST_AUTO_TEST_CASE(an_updated_element_goes_behind_its_equals) {
    DelayQueue<Job<>> queue;
    Handle const handle = queue.offer({1, 0s});
    queue.put({2, 0s});
    BOOST_TEST(queue.update(handle, [](Job<>& job) { job.value = 3; }));
    BOOST_TEST(pollAll(queue) == (Values{2, 3}));
}

BOOST_AUTO_TEST_CASE(a_pointer_that_a_container_takes_before_it_throws_leaves_no_null_behind) {
    using Pointer = std::unique_ptr<Job<>>;
    struct Greedy : std::vector<Pointer> {
        void push_back(Pointer&& job) {
            emplace_back(std::move(job));
            throw std::length_error("full");
        }
    } container;
    DelayQueue<Pointer> queue;
    for (int const id : {1, 2}) queue.put(std::make_unique<Job<>>(id, 0s));
    BOOST_CHECK_THROW(queue.drainTo(container), std::length_error);
    BOOST_TEST(container.at(0)->value == 1);
    BOOST_TEST(pollAll(queue) == Values{2});
}

BOOST_AUTO_TEST_CASE(a_change_that_throws_is_reordered_as_far_as_it_got) {
    DelayQueue<Job<>> queue;
    queue.put({1, 0s});
    Handle const handle = queue.offer({2, 1h});
    auto const change = [](Job<>& job) {
        job.deadline -= 2h;
        throw std::runtime_error("halfway");
    };
    BOOST_CHECK_THROW(queue.update(handle, change), std::runtime_error);
    BOOST_TEST(pollAll(queue) == (Values{2, 1}));
}

BOOST_AUTO_TEST_CASE(remove_by_value_takes_one_equal_element_due_or_not) {
    ManualQueue queue;
    Item const item(1, 1h);
    queue.put(item);
    queue.put(item);
    BOOST_TEST((!queue.contains(Item(2, 1h)) && !queue.remove(Item(2, 1h))));
    BOOST_TEST((queue.remove(item) && queue.contains(item)));
    BOOST_TEST((queue.remove(item) && queue.empty()));
}

BOOST_AUTO_TEST_CASE(calls_by_value_cover_everything_and_never_ask_for_a_delay) {
    DelayQueue<Scripted> queue;
    auto const forbidden = []() -> nanoseconds { throw std::logic_error("getDelay"); };
    for (int const id : {5, 2, 4, 1, 3}) queue.put({id, forbidden});

    BOOST_TEST(queue.removeIf([](Scripted const& e) { return e.value % 2 == 0; }) == 2U);
    std::multiset<int> seen;
    queue.forEach([&](Scripted const& e) { seen.insert(e.value); });
    BOOST_TEST(seen == (std::multiset{1, 3, 5}));

    std::vector<Scripted> out;
    BOOST_TEST(queue.removeAllTo(out) == 3U);
    BOOST_TEST((out.at(0).value == 1 && out.at(1).value == 3 && out.at(2).value == 5));

    Handle const handle = queue.offer({6, forbidden});
    queue.clear();
    BOOST_TEST((queue.empty() && !queue.contains(handle)));
}

BOOST_AUTO_TEST_CASE(a_discarded_element_is_destroyed_at_once_and_may_call_the_queue) {
    using Element = Timed<std::shared_ptr<void>, ManualClock>;
    int destroyed = 0;
    {
        DelayQueue<Element> queue;
        auto const offer = [&] {
            auto const offerAnother = [&] { destroyed += queue.offer({nullptr, 1h}) ? 1 : 0; };
            return queue.offer({onDestruction(offerAnother), 0s});
        };
        offer();
        queue.clear();
        BOOST_TEST(destroyed == 1);
        offer();
        queue.removeIf([](Element const&) { return true; });
        BOOST_TEST(destroyed == 2);
        queue.remove(offer());
        BOOST_TEST(destroyed == 3);
        offer();
        (void)queue.takeLease();
        BOOST_TEST(destroyed == 4);
        offer();
    }
    BOOST_TEST(destroyed == 5);
}

BOOST_AUTO_TEST_CASE(the_original_of_a_copied_element_is_destroyed_outside_the_lock) {
    struct Caller : Job<> {
        explicit Caller(std::function<void()> const& f) : Job(1, 0s), call(&f) {}
        Caller(Caller const&) = default;
        ~Caller() { (*call)(); }
        std::function<void()> const* call;
    };
    DelayQueue<Caller> queue;
    std::vector<std::size_t> sizes;
    std::function<void()> const noteSize = [&] { sizes.push_back(queue.size()); };
    Caller const caller(noteSize);
    queue.put(caller);
    queue.put(caller);
    queue.remove(caller);
    (void)queue.poll();
    BOOST_TEST(sizes == (std::vector<std::size_t>{1, 0, 0}));
}
