// The kinds of element that a queue can hold.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>

using namespace test;

namespace {

struct Shape {
    explicit Shape(int id) : value(id) {}
    Shape(Shape const&) = delete;
    Shape& operator=(Shape const&) = delete;
    virtual ~Shape() = default;
    [[nodiscard]] virtual boost::chrono::seconds getDelay() const = 0;
    bool operator<(Shape const& other) const { return getDelay() < other.getDelay(); }
    int value;
};

struct Overdue final : Shape {
    using Shape::Shape;
    [[nodiscard]] boost::chrono::seconds getDelay() const override {
        return boost::chrono::seconds(-value);
    }
};

// A clock with fractional seconds, on which a deadline can be NaN.
struct FloatClock {
    using duration = std::chrono::duration<double>;
    using time_point = std::chrono::time_point<FloatClock, duration>;
    static time_point now() { return time_point(10s); }
};

// Its functions have the names of the library's helpers, and must not be picked up.
namespace shop {
struct Order : Job<> {
    using Job::Job;
};
bool isOrderable(Order const&) = delete;
void requireOrderable(Order const&) = delete;
void subject(Order const&) = delete;
} // namespace shop

} // namespace

BOOST_AUTO_TEST_CASE(a_users_functions_are_not_mistaken_for_the_librarys) {
    DelayQueue<shop::Order> queue;
    queue.update(queue.put({1, 0s}), [](shop::Order& order) { order.value = 2; });
    queue.takeLease().retry();
    BOOST_TEST(pollAll(queue) == Values{2});
}

static_assert(Delayed<Item> && Delayed<Job<>> && Delayed<std::shared_ptr<Shape>>);
static_assert(Delayed<std::unique_ptr<Job<> const>> && Delayed<Job<>*>);
static_assert(!Delayed<int> && !Delayed<std::shared_ptr<int>> && !Delayed<nanoseconds>);
static_assert(!std::is_move_constructible_v<ManualQueue> &&
              !std::is_copy_assignable_v<ManualQueue>);
static_assert(std::equality_comparable<Item>);
static_assert(!std::equality_comparable<Timed<std::function<void()>>>);
static_assert(std::same_as<decltype(Timed(1, 1s)), Timed<int>>);
static_assert(std::same_as<decltype(Timed(1, ManualClock::now())), Item>);

BOOST_AUTO_TEST_CASE(timed_counts_down_and_orders_by_deadline) {
    Item const item(1, 5s);
    BOOST_CHECK(item == Item(1, ManualClock::now() + 5s));
    BOOST_CHECK(item != Item(2, 5s) && item != Item(1, 6s));
    BOOST_CHECK(item < Item(0, 6s) && !(item < Item(2, 5s)));
    ManualClock::advance(7s);
    BOOST_CHECK(item.getDelay() == -2s);
}

BOOST_AUTO_TEST_CASE(timed_refuses_nan_and_leaves_the_value) {
    auto value = std::make_unique<int>(7);
    using Owner = Timed<std::unique_ptr<int>>;
    BOOST_CHECK_THROW(Owner(std::move(value), notANumber), std::invalid_argument);
    BOOST_TEST((value != nullptr)); // NOLINT(bugprone-use-after-move)
}

BOOST_AUTO_TEST_CASE(a_nan_deadline_never_enters_the_queue) {
    using Element = Timed<int, FloatClock>;
    DelayQueue<Element> queue;
    Element bad(1, 0s);
    bad.deadline = FloatClock::time_point(notANumber);
    BOOST_CHECK_EXCEPTION((void)queue.offer(bad), std::invalid_argument, mentions("NaN"));

    Handle const handle = queue.offer({2, -0.5s});
    queue.put({3, -1.5s});
    queue.put({4, 0.5s});
    BOOST_CHECK_THROW(queue.update(handle, [&](Element& e) { e.deadline = bad.deadline; }),
                      std::invalid_argument);
    BOOST_TEST(pollAll(queue) == (Values{3, 2}));
}

BOOST_AUTO_TEST_CASE(pointers_are_ordered_by_what_they_point_at) {
    DelayQueue<std::unique_ptr<Shape>> queue;
    for (int const id : {2, 5, 1, 4, 3}) queue.put(std::make_unique<Overdue>(id));
    BOOST_TEST(pollAll(queue) == (Values{5, 4, 3, 2, 1}));
}

BOOST_AUTO_TEST_CASE(pointers_keep_their_own_equality) {
    DelayQueue<std::shared_ptr<Job<>>> queue;
    auto const job = std::make_shared<Job<>>(1, 1s);
    queue.put(job);
    BOOST_TEST(!queue.remove(std::make_shared<Job<>>(*job)));
    BOOST_TEST(!queue.contains(nullptr));
    BOOST_TEST(queue.remove(job));
}

BOOST_AUTO_TEST_CASE(a_null_pointer_is_refused_by_every_way_in) {
    using Pointer = std::shared_ptr<Job<>>;
    DelayQueue<Pointer> queue;
    BOOST_CHECK_EXCEPTION((void)queue.offer(nullptr), std::invalid_argument, mentions("null"));
    BOOST_CHECK_THROW(queue.put(nullptr), std::invalid_argument);
    BOOST_CHECK_THROW((void)queue.offerWithin(nullptr, 1s), std::invalid_argument);

    auto const job = std::make_shared<Job<>>(1, 0s);
    BOOST_CHECK_THROW((void)queue.offerAll(std::vector<Pointer>{job, nullptr, job}),
                      std::invalid_argument);
    BOOST_TEST(queue.size() == 1U);

    Handle const emptied = queue.offer(job);
    BOOST_CHECK_THROW(queue.update(emptied, [](Pointer& p) { p.reset(); }), std::invalid_argument);
    BOOST_TEST(!queue.contains(emptied));

    auto lease = queue.takeLease();
    lease->reset();
    BOOST_CHECK_THROW(lease.retry(), std::invalid_argument);
    *lease = job;
    lease.retry();
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(an_element_needs_no_assignment_or_default_constructor) {
    struct Frozen {
        [[nodiscard]] nanoseconds getDelay() const { return nanoseconds(-value); }
        bool operator<(Frozen const& other) const { return value > other.value; }
        int const value;
    };
    DelayQueue<Frozen> queue;
    for (int const id : {1, 3, 2}) queue.put(Frozen{id});
    BOOST_TEST(valueOf(queue.take()) == 3);
    BOOST_TEST(pollAll(queue) == (Values{2, 1}));
}

BOOST_AUTO_TEST_CASE(a_move_that_may_throw_is_replaced_by_a_copy) {
    struct Risky : Job<> {
        using Job::Job;
        Risky(Risky const&) = default;
        // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
        Risky(Risky&& other) : Job(other) { throw std::logic_error("moved"); }
    };
    DelayQueue<Risky> queue;
    queue.put(Risky(1, 0s));
    BOOST_TEST(valueOf(queue.poll()) == 1);
}

BOOST_AUTO_TEST_CASE(an_element_may_be_copyable_only) {
    struct Pinned : Job<> {
        using Job::Job;
        Pinned(Pinned const&) = default;
        Pinned(Pinned&&) = delete;
    };
    DelayQueue<Pinned> queue;
    queue.put(Pinned(1, 0s));
    BOOST_TEST(valueOf(queue.take()) == 1);
}

BOOST_AUTO_TEST_CASE(elements_are_aligned_however_large) {
    struct alignas(256) Block {
        std::array<char, 40'000> bytes;
    };
    DelayQueue<Timed<Block>> queue;
    for (int i = 0; i < 3; ++i) queue.put({Block(), 0s});
    std::vector<std::uintptr_t> offsets;
    queue.forEach(
        [&](auto const& e) { offsets.push_back(std::bit_cast<std::uintptr_t>(&e) % 256); });
    BOOST_TEST(offsets == std::vector<std::uintptr_t>(3));
}

BOOST_AUTO_TEST_CASE(the_order_is_the_users_and_the_delay_is_asked_afresh) {
    DelayQueue<Scripted> queue;
    nanoseconds delay = 1h;
    queue.put({2, [] { return -1h; }});
    queue.put({1, [&] { return delay; }});
    BOOST_TEST(pollAll(queue).empty());
    delay = 0s;
    BOOST_TEST(pollAll(queue) == (Values{1, 2}));
}

BOOST_AUTO_TEST_CASE(a_small_element_is_compared_as_a_const_lvalue) {
    struct Picky : Job<> {
        using Job::Job;
        bool operator<(Picky const& other) const& { return deadline < other.deadline; }
        bool operator<(Picky const&) const&& = delete;
        bool operator<(Picky&) = delete;
    };
    DelayQueue<Picky> queue;
    for (int const id : {2, 3, 1}) queue.put({id, (id - 4) * 1s});
    BOOST_TEST(pollAll(queue) == (Values{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(an_inconsistent_order_loses_nothing_and_never_meets_what_has_left) {
    struct Scene {
        std::mt19937 random{1};
        std::vector<int> departures = std::vector<int>(30'000);
        int ghosts = 0;
    } scene;
    struct Erratic {
        [[nodiscard]] static nanoseconds getDelay() { return 0s; }
        bool operator<(Erratic const& other) const {
            scene->ghosts += scene->departures.at(value) + scene->departures.at(other.value);
            return scene->random() % 2 == 0;
        }
        std::size_t value;
        Scene* scene;
    };
    DelayQueue<Erratic> queue;
    auto const depart = [&](std::optional<Erratic> const& element) {
        if (element) ++scene.departures.at(element->value);
        return element.has_value();
    };
    std::vector<Handle> handles;
    while (handles.size() < scene.departures.size()) {
        handles.push_back(queue.offer({handles.size(), &scene}));
        if (scene.random() % 3 == 0) depart(queue.remove(handles[scene.random() % handles.size()]));
        if (scene.random() % 9 == 0) depart(queue.poll());
    }
    while (depart(queue.poll())) {}
    BOOST_TEST(std::ranges::count(scene.departures, 1) == std::ssize(scene.departures));
    BOOST_TEST(scene.ghosts == 0);
}

namespace {

// It names the queue's types, and even holds queues, before it is complete.
struct Nested {
    [[nodiscard]] static nanoseconds getDelay() { return 0ns; }
    bool operator<(Nested const& other) const { return value < other.value; }

    int value = 0;
    DelayQueue<Nested>* owner = nullptr;
    DelayQueue<Nested>::Handle handle{};
    DelayQueue<Timed<Nested>>::Lease* lease = nullptr;
};

struct Parent {
    [[nodiscard]] static nanoseconds getDelay() { return 0ns; }
    bool operator<(Parent const& /*other*/) const { return false; }

    DelayQueue<std::shared_ptr<Parent>> children;
    DelayQueue<std::shared_ptr<Parent>>::Lease current;
};

} // namespace

BOOST_AUTO_TEST_CASE(an_element_may_mention_its_own_queue) {
    DelayQueue<Nested> queue;
    queue.put({.value = 1, .owner = &queue});
    BOOST_TEST(queue.take().value().owner == &queue);

    Parent parent;
    parent.children.put(std::make_shared<Parent>());
    parent.current = parent.children.takeLease();
    BOOST_TEST((*parent.current)->children.empty());
}
