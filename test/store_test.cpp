// Seeded random operations on the store, for each kind of key, against a std::map.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/threads.hpp"

#include <cstdint>
#include <map>
#include <random>
#include <tuple>

using namespace test;

namespace {

template <class E>
class Comparison {
public:
    explicit Comparison(unsigned seed) : random_(seed) {}

    static constexpr std::size_t shapes = 7;

    // Drifts to `size` elements, and stays about there for the rest of the steps. verify() takes
    // linear time, so it follows each step only while the queue is small.
    void run(std::size_t size, int steps, std::size_t shape) {
        shape_ = shape;
        for (int i = 0; i < steps; ++i) {
            std::size_t const roll = pick(100);
            if (roll < (oracle_.size() < size ? 80U : 15U))
                offer();
            else if (!oracle_.empty())
                change();
            if (pick(5000) == 0) wholeQueue();
            bool const isSound = (size > 600 && pick(size) >= 2) || lock(queue_)->store.verify();
            if (!isSound || queue_.size() != oracle_.size() ||
                valueOf(queue_.peek()) != headValue())
                BOOST_FAIL("size " << size << ", shape " << shape_ << ", step " << i);
            if (!oracle_.empty() && pick(50) == 0) checkSecond();
        }
    }

    void drain() {
        std::vector<E> all;
        queue_.removeAllTo(all);
        expectFront(all);
        BOOST_REQUIRE(oracle_.empty());
    }

private:
    using Time = ManualClock::time_point;
    using Place = std::pair<Time, std::uint64_t>; // the deadline, then the order of arrival

    struct Record {
        Handle handle;
        Place place;
    };

    std::size_t pick(std::size_t count) { return static_cast<std::size_t>(random_() % count); }
    [[nodiscard]] int headValue() const { return oracle_.empty() ? -1 : oracle_.begin()->second; }

    // The clock stands at its epoch, so negative deadlines are due.
    Time anyDeadline() {
        auto const count = static_cast<std::int64_t>(arrivals_);
        auto const bits = static_cast<std::int64_t>(random_());
        switch (pick(500) == 0 ? shapes : shape_) {
        case 0:
            return Time(nanoseconds(bits >> pick(64))); // nanoseconds to centuries
        case 1:
            return Time(nanoseconds(bits % 3));
        case 2:
            return Time(nanoseconds(count - 1'000'000'000));
        case 3:
            return Time(nanoseconds(-count));
        case 4:
            return Time(nanoseconds(bits % 1000 - 900));
        case 5: // in order, with many equals and a few strays among them
            return Time(nanoseconds(count / 8 - 1'000'000'000 - (pick(12) == 0 ? bits & 3 : 0)));
        case 6:
            return Time(-1ns);
        default:
            return bits < 0 ? Time::min() : Time::max();
        }
    }

    void place(int id, Handle handle, Time deadline) {
        Record& record = records_.at(static_cast<std::size_t>(id));
        oracle_.erase(record.place);
        record = {handle, {deadline, ++arrivals_}};
        oracle_[record.place] = id;
    }

    void offer() {
        E element(static_cast<int>(records_.size()), 0s);
        element.deadline = anyDeadline();
        records_.emplace_back();
        place(element.value, queue_.offer(element), element.deadline);
    }

    [[nodiscard]] bool headIsDue() const {
        return !oracle_.empty() && oracle_.begin()->first.first <= ManualClock::now();
    }

    void checkSecond() {
        auto const transaction = lock(queue_);
        detail::Index const second = transaction->store.second();
        auto const expected = std::next(oracle_.begin());
        bool const isRight = expected == oracle_.end()
                                 ? second == detail::noSlot
                                 : second != transaction->store.head() &&
                                       transaction->store[second].deadline == expected->first.first;
        if (!isRight) BOOST_FAIL("second");
    }

    void expectFront(std::vector<E> const& elements) {
        for (E const& element : elements) {
            if (element.value != headValue()) BOOST_FAIL("out of order");
            oracle_.erase(oracle_.begin());
        }
    }

    void change() {
        // Any element, a recent one or the head. It may have left.
        std::size_t const recent =
            records_.size() - 1 - pick(std::min<std::size_t>(records_.size(), 50));
        std::size_t const index =
            std::array{pick(records_.size()), recent, std::size_t(headValue())}.at(pick(3));
        Record const record = records_[index];
        auto const id = static_cast<int>(index);
        bool const queued = oracle_.contains(record.place);
        Time const deadline = anyDeadline();
        std::vector<E> out;

        if (queue_.contains(record.handle) != queued) BOOST_FAIL("contains");
        switch (pick(6)) {
        case 0:
            if (queue_.update(record.handle, [&](E& e) { e.deadline = deadline; }) != queued)
                BOOST_FAIL("update");
            if (queued) place(id, record.handle, deadline);
            break;
        case 1:
            if (headIsDue()) {
                auto lease = queue_.takeLease();
                lease->deadline = deadline;
                int const leased = lease->value;
                Handle const handle = records_.at(static_cast<std::size_t>(leased)).handle;
                if (pick(8) == 0 && queue_.cancel(handle)) {
                    oracle_.erase(oracle_.begin());
                    if (lease.retry()) BOOST_FAIL("retry after cancel");
                } else {
                    if (lease.retry() != handle) BOOST_FAIL("retry");
                    place(leased, handle, deadline);
                }
            }
            break;
        case 2:
            if (queue_.drainTo(out, 3) < 3 && (expectFront(std::exchange(out, {})), headIsDue()))
                BOOST_FAIL("drainTo");
            expectFront(out);
            break;
        case 3:
            if (bool const due = headIsDue(); valueOf(queue_.poll()) != (due ? headValue() : -1))
                BOOST_FAIL("poll");
            else if (due)
                oracle_.erase(oracle_.begin());
            break;
        default:
            if (valueOf(queue_.remove(record.handle)) != (queued ? id : -1)) BOOST_FAIL("remove");
            oracle_.erase(record.place);
        }
    }

    void wholeQueue() {
        int const divisor = static_cast<int>(2 + pick(20));
        switch (pick(16) == 0 ? 3 : pick(3)) {
        case 0:
            return queue_.shrinkToFit();
        case 1:
            return queue_.reserve(pick(50'000));
        case 2:
            BOOST_REQUIRE_EQUAL(
                queue_.removeIf([&](E const& e) { return e.value % divisor == 0; }),
                std::erase_if(oracle_, [&](auto const& e) { return e.second % divisor == 0; }));
            return;
        default:
            return queue_.clear(), oracle_.clear();
        }
    }

    std::mt19937_64 random_;
    std::size_t shape_ = 0;
    std::uint64_t arrivals_ = 0;
    std::vector<Record> records_;
    std::map<Place, int> oracle_;
    DelayQueue<E> queue_;
};

// Too large to be compared as a copy.
struct LargeJob : Job<> {
    using Job::Job;
    std::int64_t more = 0;
};

int comparisons = 0;

// Counts the calls of `<`, which must not be given one that has left the queue.
struct Watched {
    Watched(int id, nanoseconds delay) : job(std::make_unique<Job<>>(id, delay)) {}
    [[nodiscard]] nanoseconds getDelay() const { return job->getDelay(); }

    bool operator<(Watched const& other) const {
        if (!job || !other.job) std::abort();
        return ++comparisons, *job < *other.job;
    }

    std::unique_ptr<Job<>> job;
};

// One heap, without the rest of the store. Each entry is due after those before it.
struct BareHeap {
    explicit BareHeap(detail::Index width) { heap.resize(width); }

    detail::Index push() {
        auto const [index, slot] = storage.emplace(Item(++count, 0s));
        slot.element.deadline += count * 1s;
        heap.push(index, slot);
        return index;
    }

    void erase(detail::Index index) {
        heap.erase(storage[index].place.leaf()), storage.release(index);
    }

    int count = 0;
    detail::Slots<Item, std::allocator<Item>> storage{{}};
    detail::Heap<Item, std::allocator<Item>> heap{storage, detail::Place::fresh, {}};
};

using Store = detail::Store<Item, std::allocator<Item>>;
template <class E>
using Order = detail::Order<E, std::allocator<E>>;
using EachKind = std::tuple<Item, Job<>, LargeJob>;
static_assert(detail::FitsRegisters<Job<>> || sizeof(void*) == 4); // there it may have 12 bytes
static_assert(!detail::FitsRegisters<LargeJob>);

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(the_queue_agrees_with_an_oracle, E, EachKind) {
    constexpr std::size_t run = Order<E>::runLength;
    constexpr std::size_t shapes = Comparison<E>::shapes;
    for (unsigned seed = 0; seed < knob("DELAY_QUEUE_SEEDS", 3); ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Comparison<E> comparison(seed);
        for (std::size_t const size : {1U, 8U, 70U, 600U}) {
            for (std::size_t shape = 0; shape < shapes; ++shape) comparison.run(size, 600, shape);
        }
        std::size_t shape = 4 * std::size_t{seed};
        for (std::size_t const size : {run / 2, run, 5 * run, run / 4})
            comparison.run(size, 40'000, shape++ % shapes);
        comparison.drain();
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(equal_elements_keep_their_order_as_many_runs_come_and_go, E,
                              EachKind) {
    DelayQueue<E> queue;
    std::multimap<int, int> kept; // by deadline, and then by arrival
    for (int round = 0, id = 0; round < 170; ++round) {
        // Each round fills the fresh heap, and leaves a few elements in the run that it makes; or
        // so many that a merge has to pass that run over.
        std::vector<Handle> burst{queue.put({0, 1h})};
        for (int i = 0; i < 8300; ++i) {
            if (i % 2000 <= round % 3 || (round % 32 == 0 && i / 1300 == 2)) {
                int const second = -1 - (i + round) % 3;
                queue.put({++id, second * 1s});
                kept.emplace(second, id);
            } else {
                burst.push_back(queue.put({0, -3s}));
            }
        }
        for (Handle const handle : burst) queue.remove(handle);
        if (round % 10 == 9) queue.shrinkToFit(); // leaves the heap of runs full
        BOOST_REQUIRE(lock(queue)->store.verify());
    }
    Values expected;
    for (auto const& [second, id] : kept) expected.push_back(id);
    BOOST_TEST(pollAll(queue) == expected);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(equal_elements_keep_their_order_when_the_turns_run_out, E, EachKind) {
    constexpr int width = 8192; // each arrival in a reused leaf takes up to this many turns
    constexpr int arrivals = 3 * (detail::Heap<E, std::allocator<E>>::turns / width);
    std::mt19937 random(1);
    DelayQueue<E> queue;
    std::vector<Handle> handles(width - 2);
    Values kept(handles.size());
    for (int id = 0; id < arrivals; ++id) {
        std::size_t const any =
            id < width - 2 ? std::size_t(id) : random() % (id % 64 ? 3 : width - 2);
        // These end the line, so the others are strays, but never enough in a row for a spill.
        if (id % 4096 == 0) queue.put({-1, 1h});
        queue.remove(handles[any]);
        handles[any] = queue.put({kept[any] = id, id % 2 * -1s});
    }
    BOOST_TEST(lock(queue)->store.verify());
    std::ranges::sort(kept, {}, [](int id) { return std::pair(-(id % 2), id); });
    BOOST_TEST(pollAll(queue) == kept);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_spill_of_a_heap_that_is_not_full_skips_its_vacant_leaves, E,
                              EachKind) {
    DelayQueue<E> queue;
    queue.put({0, 1h}); // the line's last, which makes strays of all others
    std::vector<Handle> leaving;
    Values kept;
    for (int id = 1; id <= 300; ++id) {
        Handle const handle = queue.put({id, id % 2 * -1s});
        id % 3 == 0 ? leaving.push_back(handle) : kept.push_back(id);
    }
    for (Handle const handle : leaving) queue.remove(handle);
    for (int i = 0; i < 40'000; ++i) queue.remove(queue.put({0, 1s}));
    BOOST_TEST(lock(queue)->store.verify());
    std::ranges::sort(kept, {}, [](int id) { return std::pair(-(id % 2), id); });
    BOOST_TEST(pollAll(queue) == kept);
}

BOOST_AUTO_TEST_CASE(one_delay_costs_one_comparison_even_after_a_distant_timer) {
    for (bool const hasDistantTimer : {false, true}) {
        DelayQueue<Watched> queue;
        if (hasDistantTimer) queue.put({0, 1h});
        int count = 0;
        auto const add = [&] { ++count, queue.put({count, -1h + count * 1ms}); };
        auto const replace = [&](int steps) {
            for (int i = 0; i < steps; ++i) (void)queue.take(), add();
        };
        while (count < 1000) add();
        replace(40'000);
        comparisons = 0;
        replace(1000);
        BOOST_TEST(comparisons == (hasDistantTimer ? 2000 : 1000)); // and one to find the head
    }
}

BOOST_AUTO_TEST_CASE(timeouts_that_come_and_go_cost_few_comparisons_and_none_once_gone) {
    for (int const stepsPerSleep : {1, 5000}) {
        std::mt19937 random(1);
        DelayQueue<Watched> queue;
        auto const set = [&] { return queue.put({0, 1h + random() % 100'000 * 1ms}); };
        std::vector<Handle> handles(3000);
        std::ranges::generate(handles, set);
        queue.put({0, 1min}); // the top throughout
        comparisons = 0;
        for (int step = 1; step <= 20'000; ++step) {
            Handle& handle = handles[random() % handles.size()];
            queue.remove(handle);
            handle = set();
            if (step % stepsPerSleep == 0) (void)lock(queue)->store.second();
        }
        BOOST_TEST(comparisons < 20'000 * 25);
        for (Handle const handle : handles) queue.remove(handle);
        std::vector<Watched> left;
        BOOST_TEST(queue.removeAllTo(left) == 1U);
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_queue_that_shrinks_to_a_few_keeps_its_strays_in_order, E,
                              EachKind) {
    DelayQueue<E> queue;
    std::vector<Handle> burst(20);
    for (Handle& handle : burst) handle = queue.put({0, -3s});
    queue.put({9, -1s});
    queue.put({1, -2s}); // a stray
    for (Handle const handle : burst) queue.remove(handle);
    queue.shrinkToFit();
    for (int const id : {2, 3, 4}) queue.put({id, -2s});
    BOOST_TEST(lock(queue)->store.verify());
    BOOST_TEST(pollAll(queue) == (Values{1, 2, 3, 4, 9}));
}

BOOST_AUTO_TEST_CASE(a_heap_that_renumbers_its_turns_forgets_the_old_leaves) {
    constexpr detail::Index width = 65536;
    BareHeap bare(width);
    std::array<detail::Index, 9> first{};
    for (detail::Index& index : first) index = bare.push();
    for (std::size_t const i : {0U, 3U, 4U, 8U}) bare.erase(first.at(i));
    for (detail::Index i = 0; i < 2 * (bare.heap.turns / width); ++i) bare.erase(bare.push());
    Values left;
    for (; bare.heap.size() > 0; bare.heap.eraseTop())
        left.push_back(bare.storage[bare.heap.topSlot()].element.value);
    BOOST_TEST(left == (Values{2, 3, 6, 7, 8}));
    BOOST_TEST(bare.heap.top().tag.isBlank());
}

BOOST_AUTO_TEST_CASE(a_heap_names_no_slot_that_has_left_as_near_its_top) {
    BareHeap bare(64);
    std::array<detail::Index, 64> all{};
    for (detail::Index& index : all) index = bare.push();
    bare.erase(all[0]);
    BOOST_TEST(bare.heap.nearTop(8).size() == 8U);
    for (std::size_t i = 2; i < 48; ++i) bare.erase(all.at(i));
    BOOST_TEST(std::ranges::all_of(bare.heap.nearTop(8), [&](auto const& entry) {
        return entry.tag.isBlank() || bare.storage[entry.tag.slot()].place.isQueued();
    }));
}

BOOST_AUTO_TEST_CASE(the_radix_sort_orders_by_key_and_then_by_turn_however_the_keys_cluster) {
    using Entry = detail::Entry<Item>;
    constexpr std::uint64_t top = std::uint64_t{1} << 63U;
    std::mt19937_64 random(1);
    // The bits in which keys differ: none, all, about the width of a rank, and clusters in
    // clusters.
    for (std::uint64_t const mask : std::array<std::uint64_t, 7>{
             0, ~std::uint64_t{0}, 0xFFFFF, 0x1FFFFF, 0xFF00000003, top, top | 0x40000100001}) {
        for (detail::Index const count : {0U, 2U, 64U, 65U, 1000U, Order<Item>::runLength}) {
            std::vector<Entry> entries;
            std::map<std::pair<std::int64_t, detail::Tag>, detail::Index> oracle;
            for (detail::Index slot = 0; slot < count; ++slot) {
                auto const key = static_cast<std::int64_t>(random() & mask);
                auto const tag = detail::Tag::of(detail::Turn{slot * 0x9E3779B1}, slot);
                entries.push_back({{key}, tag});
                oracle[{key, tag}] = slot;
            }
            std::vector<Entry> scratch(count);
            detail::radixSort<Item>(entries, scratch.data());
            BOOST_TEST_INFO("mask " << mask << ", count " << count);
            BOOST_TEST(std::ranges::equal(entries, oracle, [](Entry entry, auto const& expected) {
                return entry.tag.slot() == expected.second;
            }));
        }
    }
}

BOOST_AUTO_TEST_CASE(verify_notices_an_element_that_has_changed_behind_the_store) {
    ManualQueue queue;
    for (int i = 0; i < 100; ++i) queue.put({i, i * 1s});
    auto const transaction = lock(queue);
    BOOST_TEST(transaction->store.verify());
    transaction->store[transaction->store.head()].deadline += 1h;
    BOOST_TEST(!transaction->store.verify());
}

BOOST_AUTO_TEST_CASE(handles_stay_distinct_where_narrower_counters_would_wrap) {
    for (unsigned const bits : {31U, 32U, 63U}) {
        Store store({}, (std::uint64_t{1} << bits) - 3);
        std::vector<Handle> stale;
        for (int i = 0; i < 6; ++i) {
            detail::Index const slot = store.insert(Item(i, 0s));
            Handle const handle = store.handleOf(slot);
            BOOST_TEST(store.findQueued(handle) == slot);
            for (Handle const old : stale) BOOST_TEST(store.findQueued(old) == detail::noSlot);
            stale.push_back(handle);
            store.takeOut(slot);
            store.release(slot);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_handle_is_foreign_even_if_the_count_of_queues_has_wrapped) {
    ManualQueue first;
    Handle const handle = first.offer({1, 0s});
    auto const later = Steady::now() + 1us;
    while (Steady::now() < later) {}
    --detail::StoreCount::value; // as if 2^32 queues had come and gone
    ManualQueue second;
    second.put({2, 0s});
    BOOST_TEST(!second.contains(handle));
}
