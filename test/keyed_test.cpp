// KeyedDelayQueue, and the locked queue that it is built on. DELAY_QUEUE_SOAK_SECONDS sets the
// length of the soak.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/elements.hpp"
#include "support/threads.hpp"

#include <boost/delay_queue/keyed.hpp>

#include <array>
#include <atomic>
#include <list>
#include <map>
#include <random>

using namespace test;

namespace {

template <class Key, class Value, class Hash = std::hash<Key>, class Clock = ManualClock>
using AccountedQueue = KeyedDelayQueue<Key, Value, Clock, Hash, std::equal_to<>, Accounted<char>>;

using Queue = AccountedQueue<int, int>;
using Offered = Queue::Offered;
using Instant = ManualClock::time_point;

struct WithQueue {
    Offered offer(int key, int value, nanoseconds delay, Keep keep = Keep::earliest) {
        return queue.offer(key, value, delay, keep);
    }

    Queue::Lease leased(int key, int value) {
        BOOST_CHECK(offer(key, value, 0s) == Offered::added);
        return queue.pollLease();
    }

    int nextValue() {
        auto const lease = queue.pollLease();
        return lease ? lease.value() : -1;
    }

    Account account;
    Queue queue{{.capacity = 2}, {}, {}, Accounted<char>(account)};
};

} // namespace

BOOST_AUTO_TEST_CASE(a_locked_queue_makes_several_steps_one) {
    ManualQueue queue;
    auto consumer = blockedTake(queue);
    {
        auto locked = queue.lock();
        Handle const first = locked.offer({1, 0s});
        Handle const second = locked.offer({2, 1h});
        BOOST_TEST(locked.find(first)->value == 1);
        BOOST_TEST(locked.stats().queued == 2U);
        BOOST_TEST(locked.cancel(first));
        BOOST_TEST(!locked.find(first));
        BOOST_TEST(!locked.reschedule(first, 0s));
        BOOST_TEST(locked.reschedule(second, 0s));
    }
    BOOST_TEST(consumer.get() == 2);
}

BOOST_AUTO_TEST_CASE(a_locked_queue_leases_its_head_even_if_early_or_halted) {
    ManualQueue queue;
    Handle const handle = queue.put({1, 1h});
    queue.halt();
    auto lease = queue.lock().leaseHead();
    BOOST_TEST(valueOf(lease) == 1);
    auto locked = queue.lock();
    BOOST_TEST(locked.isClosed());
    BOOST_TEST(!locked.offer({2, 0s}));
    BOOST_TEST(!locked.find(handle));
    BOOST_CHECK(locked.retry(lease, 1s) == handle);
    BOOST_CHECK(locked.stats() == (QueueStats{1, 0, 1s}));
    BOOST_CHECK_EXCEPTION(locked.retry(lease, 1s), std::invalid_argument, mentions("empty"));
}

BOOST_AUTO_TEST_CASE(a_locked_queue_ends_a_lease_and_frees_its_room) {
    ManualQueue queue({.capacity = 1});
    queue.put({1, 0s});
    auto lease = queue.pollLease();
    auto locked = queue.lock();
    BOOST_TEST(!locked.offer({2, 0s}));
    locked.reset(lease);
    locked.reset(lease);
    BOOST_TEST(!lease);
    BOOST_TEST(!!locked.offer({2, 0s}));
    BOOST_TEST(locked.stats().leased == 0U);
}

BOOST_FIXTURE_TEST_CASE(an_offer_replaces_the_value_and_keep_chooses_the_deadline, WithQueue) {
    BOOST_CHECK(offer(1, 10, 2s) == Offered::added);
    BOOST_CHECK(offer(1, 11, 3s) == Offered::merged);
    BOOST_CHECK(queue.stats().nextDelay == 2s);
    offer(1, 12, 1s);
    BOOST_CHECK(queue.stats().nextDelay == 1s);
    offer(1, 13, 5s, Keep::newest);
    ManualClock::advance(5s - 1ns);
    BOOST_TEST(nextValue() == -1);
    ManualClock::advance(1ns);
    BOOST_TEST(nextValue() == 13);
    BOOST_TEST(nextValue() == -1);
}

BOOST_FIXTURE_TEST_CASE(an_offer_that_was_set_aside_survives_a_halt, WithQueue) {
    auto lease = leased(1, 10);
    BOOST_CHECK(offer(1, 11, 1s) == Offered::merged);
    queue.halt();
    std::vector<Timed<std::pair<int, int>, ManualClock>> saved;
    BOOST_TEST(queue.removeAllTo(saved) == 0U);
    BOOST_TEST(lease.value() == 10);
    lease.reset();
    BOOST_TEST(!queue.awaitFinished(patience));
    BOOST_REQUIRE(queue.removeAllTo(saved) == 1U);
    BOOST_CHECK(saved[0] == Timed(std::pair(1, 11), ManualClock::now() + 1s));
    BOOST_TEST(queue.isDrained());
}

BOOST_FIXTURE_TEST_CASE(bad_input_is_reported_and_changes_nothing, WithQueue) {
    auto lease = leased(1, 10);
    BOOST_CHECK_EXCEPTION((void)queue.offer(1, 11, notANumber), std::invalid_argument,
                          mentions("NaN"));
    BOOST_CHECK_EXCEPTION(lease.retry(notANumber), std::invalid_argument, mentions("NaN"));
    BOOST_TEST(lease.retry(0s));
    BOOST_CHECK_EXCEPTION(lease.retry(0s), std::invalid_argument, mentions("empty"));
    BOOST_TEST(!lease.isCancelled());
    BOOST_TEST(nextValue() == 10);
    BOOST_CHECK_EXCEPTION(Queue({.capacity = 0}, {}, {}, Accounted<char>(account)),
                          std::invalid_argument, mentions("capacity"));
}

BOOST_FIXTURE_TEST_CASE(assigning_to_a_lease_ends_what_it_held, WithQueue) {
    auto lease = leased(1, 10);
    offer(1, 11, 0s);
    lease = leased(2, 20);
    BOOST_TEST(lease.key() == 2);
    BOOST_TEST(nextValue() == 11);
}

BOOST_FIXTURE_TEST_CASE(the_end_of_a_lease_wakes_a_worker_for_what_was_set_aside, WithQueue) {
    auto lease = leased(1, 10);
    Call worker([&] { return queue.takeLease().value(); });
    offer(1, 11, 0s);
    queue.close();
    BOOST_TEST(!queue.pollLease(1ms));
    BOOST_TEST(!worker.hasReturned());
    lease.reset();
    BOOST_TEST(worker.get() == 11);
    BOOST_TEST(!queue.takeLease());
}

BOOST_FIXTURE_TEST_CASE(a_stop_request_ends_every_wait, WithQueue) {
    std::stop_source stop;
    stop.request_stop();
    BOOST_TEST(!queue.awaitFinished(patience, stop.get_token()));
    BOOST_TEST(!queue.awaitIdle(patience, stop.get_token()));
    offer(1, 10, 0s);
    BOOST_TEST(!queue.takeLease(stop.get_token()));
    BOOST_TEST(!queue.pollLease(patience, stop.get_token()));
}

BOOST_FIXTURE_TEST_CASE(a_queue_of_one_key_is_small, WithQueue) {
    offer(1, 10, 1h);
    BOOST_TEST(sizeof queue + account.bytes <= 1280U);
}

BOOST_FIXTURE_TEST_CASE(a_million_offers_of_one_key_take_the_memory_of_one, WithQueue) {
    BOOST_TEST(account.bytes == 0U);
    offer(1, 0, 0s);
    std::size_t const bytes = account.bytes;
    Queue::Lease lease;
    for (int i = 1; i <= 1'000'000; ++i) {
        if (i == 500'000) lease = queue.pollLease();
        offer(1, i, 0s, i % 2 == 0 ? Keep::earliest : Keep::newest);
    }
    lease.reset();
    BOOST_TEST(account.bytes == bytes);
    BOOST_TEST(nextValue() == 1'000'000);
}

BOOST_AUTO_TEST_CASE(many_keys_are_all_found_and_no_offer_rebuilds_their_whole_table) {
    constexpr int count = 70'000;
    Account account;
    Queue queue({}, {}, {}, Accounted<char>(account));
    std::size_t largestStep = 0;
    for (int key = 0; key < count; ++key) {
        std::size_t const before = account.bytes;
        BOOST_REQUIRE(queue.offer(key, key, 0s) == Offered::added);
        largestStep = std::max(largestStep, account.bytes - before);
    }
    BOOST_TEST(largestStep < 8U * count); // doubling a whole table adds 16 bytes a key, or more

    for (int key = 0; key < count; key += 2) BOOST_REQUIRE(queue.cancel(key));
    for (int key = 0; key < count; ++key) BOOST_REQUIRE(queue.contains(key) == (key % 2 == 1));
    for (int key = 1; key < count; key += 2) BOOST_REQUIRE(queue.pollLease().value() == key);
    BOOST_TEST(queue.stats().leased == 0U);
}

BOOST_AUTO_TEST_CASE(a_table_that_fails_to_split_keeps_every_key) {
    constexpr int count = 4096;
    Account account;
    Queue queue({}, {}, {}, Accounted<char>(account));
    for (int key = 0; key < count; ++key) BOOST_REQUIRE(queue.offer(key, 0, 0s) == Offered::added);
    std::size_t const bytes = account.bytes;
    for (int const allowed : {0, 1, 2, 100, 256}) {
        account.beforeAllocating = [left = allowed]() mutable {
            if (left-- == 0) throw std::bad_alloc();
        };
        BOOST_CHECK_THROW((void)queue.offer(count, 0, 0s), std::bad_alloc);
        BOOST_TEST(account.bytes == bytes);
    }
    account.beforeAllocating = [] {};
    BOOST_CHECK(queue.offer(count, 0, 0s) == Offered::added);
    for (int key = 0; key <= count; ++key) BOOST_REQUIRE(queue.contains(key));
}

BOOST_AUTO_TEST_CASE(a_value_can_be_move_only_and_can_name_its_queue) {
    struct Task {
        KeyedDelayQueue<std::string, Task>* owner;
        std::unique_ptr<int> number;
    };
    using Tasks = KeyedDelayQueue<std::string, Task>;
    Tasks tasks({.capacity = 1});
    auto const task = [&](int number) { return Task{&tasks, std::make_unique<int>(number)}; };
    BOOST_CHECK(tasks.offer("a", task(1), 0s) == Tasks::Offered::added);

    Task refused = task(2);
    // NOLINTBEGIN(bugprone-use-after-move): a refused value is left alone
    BOOST_CHECK(tasks.offer("b", std::move(refused), 0s) == Tasks::Offered::refused);
    BOOST_TEST(*refused.number == 2);
    // NOLINTEND(bugprone-use-after-move)

    auto lease = tasks.takeLease();
    BOOST_CHECK(tasks.offer("a", task(3), 1h) == Tasks::Offered::merged);
    BOOST_TEST(*lease.value().number == 1);
    BOOST_TEST(lease.retry(1h));
    std::vector<Timed<std::pair<std::string, Task>>> saved;
    BOOST_REQUIRE(tasks.removeAllTo(saved) == 1U);
    BOOST_TEST(*saved[0].value.second.number == 3);
}

// The oracle.

namespace {

class Oracle {
public:
    struct Offer {
        int value;
        Instant deadline;
    };

    struct Work {
        int value;
        bool isCancelled = false;
        std::optional<Offer> aside{};
    };

    Offered offer(int key, Offer offer, Keep keep) {
        bool const isNew = !contains(key) && !leased.contains(key);
        if (isClosed || (isNew && pending.size() + leased.size() == capacity))
            return Offered::refused;
        if (leased.contains(key)) {
            auto& aside = leased.at(key).aside;
            if (aside && keep == Keep::earliest)
                offer.deadline = std::min(offer.deadline, aside->deadline);
            aside = offer;
        } else if (!isNew && keep == Keep::earliest && find(key)->first <= offer.deadline) {
            find(key)->second.second = offer.value;
        } else {
            cancel(key);
            pending.insert({offer.deadline, {key, offer.value}});
        }
        return isNew ? Offered::added : Offered::merged;
    }

    bool cancel(int key) {
        if (contains(key)) return pending.erase(find(key)), true;
        if (!leased.contains(key)) return false;
        Work& work = leased.at(key);
        bool const changes = !work.isCancelled || work.aside;
        work = {work.value, true};
        return changes;
    }

    int take() {
        if (!hasDue()) return -1;
        auto const [key, value] = pending.extract(pending.begin()).mapped();
        leased.insert({key, {value}});
        return key;
    }

    bool retry(int key, Instant deadline) {
        Work& work = leased.at(key);
        if (work.isCancelled) return false;
        work.aside = work.aside ? Offer{work.aside->value, std::min(work.aside->deadline, deadline)}
                                : Offer{work.value, deadline};
        return end(key), true;
    }

    void end(int key) {
        if (auto const aside = leased.extract(key).mapped().aside)
            pending.insert({aside->deadline, {key, aside->value}});
    }

    bool contains(int key) { return find(key) != pending.end(); }

    [[nodiscard]] bool hasDue() const {
        return !isHalted && !pending.empty() && pending.begin()->first <= ManualClock::now();
    }

    [[nodiscard]] QueueStats stats() const {
        if (pending.empty()) return {0, leased.size(), std::nullopt};
        return {pending.size(), leased.size(), pending.begin()->first - ManualClock::now()};
    }

    std::size_t capacity = 0;
    std::multimap<Instant, std::pair<int, int>> pending;
    std::map<int, Work> leased;
    bool isClosed = false;
    bool isHalted = false;

private:
    decltype(pending)::iterator find(int key) {
        return std::ranges::find(pending, key, [](auto const& e) { return e.second.first; });
    }
};

// A key or a value that only copies. Each of its steps can be a test's cue.
struct Probe {
    Probe(int id) : number(id) { ++alive; }
    Probe(Probe const& other) : number(other.number) { onStep(), ++alive; }
    Probe& operator=(Probe const&) = delete;
    ~Probe() { --alive, onDestruction(); }

    bool operator==(Probe const& other) const { return onStep(), number == other.number; }
    explicit operator int() const { return number; }

    // Four keys share each hash.
    struct Hash {
        std::size_t operator()(Probe const& key) const {
            return onStep(), static_cast<std::size_t>(key.number / 4);
        }
    };

    static inline std::function<void()> onStep = [] {};
    static inline std::function<void()> onDestruction = [] {};
    static inline int alive = 0;
    int number;
};

// A value that only moves.
struct Unique {
    Unique(int id) : number(std::make_unique<int>(id)) {}
    explicit operator int() const { return number ? *number : -1; }
    std::unique_ptr<int> number;
};

struct Fault {};

// Makes the same random calls on a queue and on the oracle. With `injectsFaults`, each call is
// first made to fail at each of its steps in turn, which must change nothing.
template <class Key, class Value, class Hash>
class Comparison {
    using Subject = AccountedQueue<Key, Value, Hash>;
    using Saved = Timed<std::pair<Key, Value>, ManualClock>;

public:
    Comparison(unsigned seed, bool injectsFaults)
        : random_(seed), keys_(1 << seed % 7), injectsFaults_(injectsFaults) {
        oracle_.capacity = seed % 2 == 0 ? unbounded : static_cast<std::size_t>(keys_ / 2 + 1);
        queue_.emplace(Options{oracle_.capacity}, Hash(), std::equal_to<>(),
                       Accounted<char>(account_));
        account_.beforeAllocating = Probe::onStep = [this] {
            if (fuse_ < 0) return;
            if (fuse_-- == 0) throw Fault();
        };
        Probe::onDestruction = [this] { (void)queue_->stats(); };
    }

    ~Comparison() {
        Probe::onStep = Probe::onDestruction = [] {};
    }

    // Returns how many faults there were.
    int run(int steps) {
        for (int step = 0; step < steps; ++step) {
            if (step == steps - 60) queue_->close(), oracle_.isClosed = true;
            if (step == steps - 30) queue_->halt(), oracle_.isHalted = true;
            call(below(keys_), step, ManualClock::now() + below(8) * 1s - 2s);
            compare();
        }
        leases_.clear();
        Probe::onDestruction = [] {};
        queue_.reset();
        BOOST_REQUIRE(account_.bytes == 0);
        BOOST_REQUIRE(Probe::alive == 0);
        return faults_;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    template <class F, class Check = void (*)()>
    auto attempt(F f, Check check = [] {}) {
        for (int steps = 0;; ++steps) {
            fuse_ = injectsFaults_ ? steps : -1;
            try {
                auto const result = f();
                return fuse_ = -1, result;
            } catch (Fault const&) {
                ++faults_, check(), compare();
            }
        }
    }

    void call(int key, int number, Instant deadline) {
        int const choice = below(100);
        if (choice < 45) {
            Keep const keep = choice % 2 == 0 ? Keep::earliest : Keep::newest;
            Value value(number);
            auto const offered =
                attempt([&] { return queue_->offer(key, std::move(value), deadline, keep); },
                        [&] { BOOST_REQUIRE(int(value) == number); });
            BOOST_REQUIRE(int(offered) == int(oracle_.offer(key, {number, deadline}, keep)));
            BOOST_REQUIRE(offered != Subject::Offered::refused || int(value) == number);
        } else if (choice < 53) {
            BOOST_REQUIRE(attempt([&] { return queue_->cancel(key); }) == oracle_.cancel(key));
        } else if (choice < 58) {
            BOOST_REQUIRE(attempt([&] { return queue_->contains(key); }) == oracle_.contains(key));
        } else if (choice < 76) {
            auto lease = choice % 2 == 0 ? queue_->pollLease() : queue_->pollLease(0s);
            BOOST_REQUIRE((lease ? int(lease.key()) : -1) == oracle_.take());
            if (lease) leases_.push_back(std::move(lease));
        } else if (choice < 94) {
            if (!leases_.empty()) endALease(choice % 2 == 0, deadline);
        } else if (choice < 99) {
            ManualClock::advance(1s);
        } else {
            removeAll();
        }
    }

    void endALease(bool retries, Instant deadline) {
        auto const lease = leases_.begin() + below(static_cast<int>(leases_.size()));
        int const key = int(lease->key());
        fuse_ = 0; // it has no step that can fail
        bool const isBack = retries && lease->retry(deadline);
        if (!retries) lease->reset(), oracle_.end(key);
        fuse_ = -1;
        BOOST_REQUIRE(!retries || isBack == oracle_.retry(key, deadline));
        BOOST_REQUIRE(bool(*lease) == (retries && !isBack));
        if (!*lease) leases_.erase(lease);
    }

    // A failure keeps what had been done. A list never copies what it already holds.
    void removeAll() {
        std::list<Saved, Accounted<Saved>> saved{Accounted<Saved>(account_)};
        auto const check = [&] {
            for (; !saved.empty(); saved.pop_front()) {
                auto const& [key, value] = saved.front().value;
                auto const first = oracle_.pending.extract(oracle_.pending.begin());
                BOOST_REQUIRE(first.key() == saved.front().deadline);
                BOOST_REQUIRE(first.mapped() == std::pair(int(key), int(value)));
            }
        };
        std::size_t const count = attempt([&] { return queue_->removeAllTo(saved); }, check);
        BOOST_REQUIRE(count == saved.size() && count == oracle_.pending.size());
        check();
    }

    void compare() {
        bool const isIdle = oracle_.leased.empty() && !oracle_.hasDue();
        bool const isFinished = oracle_.leased.empty() && oracle_.pending.empty();
        BOOST_REQUIRE(queue_->stats() == oracle_.stats());
        BOOST_REQUIRE(queue_->size() == oracle_.pending.size());
        BOOST_REQUIRE(queue_->awaitIdle(0s) == isIdle && queue_->awaitFinished(0s) == isFinished);
        BOOST_REQUIRE(queue_->isClosed() == oracle_.isClosed &&
                      queue_->isHalted() == oracle_.isHalted &&
                      queue_->isDrained() == (oracle_.isClosed && isFinished));
        BOOST_REQUIRE(std::ranges::all_of(leases_, [&](auto const& lease) {
            Oracle::Work const& work = oracle_.leased.at(int(lease.key()));
            return int(lease.value()) == work.value && lease.isCancelled() == work.isCancelled;
        }));
    }

    std::mt19937 random_;
    int keys_;
    bool injectsFaults_;
    int fuse_ = -1;
    int faults_ = 0;
    Account account_;
    Oracle oracle_;
    std::optional<Subject> queue_;
    std::vector<typename Subject::Lease> leases_;
};

template <class Key, class Value, class Hash = std::hash<Key>>
int compareWithOracle(unsigned seeds, bool injectsFaults) {
    int faults = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        BOOST_TEST_CONTEXT("seed " << seed) {
            faults += Comparison<Key, Value, Hash>(seed, injectsFaults).run(500);
        }
    }
    return faults;
}

} // namespace

BOOST_AUTO_TEST_CASE(every_call_agrees_with_a_plain_oracle) {
    compareWithOracle<int, int>(56, false);
}

BOOST_AUTO_TEST_CASE(no_destructor_runs_under_the_lock) {
    compareWithOracle<Probe, Probe, Probe::Hash>(14, false);
}

BOOST_AUTO_TEST_CASE(a_throwing_hash_comparison_copy_or_allocation_loses_nothing) {
    BOOST_TEST((compareWithOracle<int, int>(14, true)) > 0);
    BOOST_TEST((compareWithOracle<Probe, Probe, Probe::Hash>(14, true)) > 0);
    BOOST_TEST((compareWithOracle<Probe, Unique, Probe::Hash>(14, true)) > 0);
}

// Destructors that call the queue.

namespace {

using Hooks = KeyedDelayQueue<std::shared_ptr<void>, std::shared_ptr<void>, ManualClock>;

} // namespace

BOOST_AUTO_TEST_CASE(a_vector_loses_no_move_only_value_when_the_copy_of_a_key_throws) {
    static int copiesLeft = 0;
    struct Key {
        explicit Key(int value) : id(value) {}
        Key(Key const& other) : id(other.id) {
            if (copiesLeft-- == 0) throw std::bad_alloc();
        }
        bool operator==(Key const&) const = default;
        int id;
    };
    auto const hash = [](Key const& key) { return std::size_t(key.id); };
    for (int copies = 0; copies < 20; ++copies) {
        copiesLeft = -1;
        KeyedDelayQueue<Key, std::unique_ptr<int>, ManualClock, decltype(hash)> queue;
        for (int const id : {1, 2, 4}) (void)queue.offer(Key(id), std::make_unique<int>(id), 0s);
        std::vector<Timed<std::pair<Key, std::unique_ptr<int>>, ManualClock>> saved;
        copiesLeft = copies;
        try {
            queue.removeAllTo(saved);
        } catch (std::bad_alloc const&) {
            BOOST_TEST(saved.size() < 3U);
        }
        int sum = 0;
        for (auto const& element : saved) sum += element.value.second ? *element.value.second : 0;
        while (auto const lease = queue.pollLease()) sum += lease.value() ? *lease.value() : 0;
        BOOST_TEST(sum == 7);
    }
}

BOOST_AUTO_TEST_CASE(a_value_that_offers_its_own_key_as_it_dies_is_set_aside) {
    Hooks queue({.capacity = 1});
    auto offered = Hooks::Offered::refused;
    (void)queue.offer({}, onDestruction([&] { offered = queue.offer({}, {}, 0s); }), 0s);
    queue.pollLease().reset();
    BOOST_CHECK(offered == Hooks::Offered::merged);
    BOOST_TEST(queue.contains({}));
}

BOOST_AUTO_TEST_CASE(a_dying_key_has_given_up_its_room_but_is_not_finished) {
    Hooks queue({.capacity = 1});
    bool hasDied = false;
    auto const check = [&] {
        BOOST_TEST(!queue.awaitFinished(0s));
        BOOST_CHECK(queue.offer({}, {}, 0s) == Hooks::Offered::added);
        BOOST_CHECK(queue.stats() == (QueueStats{1, 0, 0s}));
        hasDied = true;
    };
    (void)queue.offer(onDestruction(check), {}, 0s);
    queue.pollLease().reset();
    BOOST_TEST(hasDied);
}

BOOST_AUTO_TEST_CASE(destructors_can_call_a_queue_that_is_being_destroyed) {
    int deaths = 0;
    {
        Hooks queue;
        auto const key = std::make_shared<int>();
        auto const offerAnother = [&queue, &deaths, key] {
            BOOST_TEST(!queue.contains(key));
            (void)queue.offer(key, onDestruction([&deaths] { ++deaths; }), 1h);
        };
        (void)queue.offer(key, onDestruction(offerAnother), 1h);
    }
    BOOST_TEST(deaths == 1);
}

// Threads.

namespace {

// Each key has one producer, whose values rise. It alone cancels the key.
class Soak {
public:
    static constexpr int producers = 4;
    static constexpr int workers = 8;

    void produce(int self, Steady::time_point end) {
        std::minstd_rand random(static_cast<unsigned>(self + 1));
        do {
            for (int i = 0; i < 256; ++i) {
                int const key = static_cast<int>(random() % (keys / producers)) * producers + self;
                Record& record = recordOf(key);
                if (random() % 8 == 0) queue.cancel(key);
                auto const deadline = Steady::now() + random() % 4 * 20us;
                Keep const keep = random() % 2 == 0 ? Keep::earliest : Keep::newest;
                if (queue.offer(key, ++record.offered, deadline, keep) == Subject::Offered::refused)
                    ++faults; // there is room for every key
            }
            auto const stats = queue.stats();
            if (stats.queued + stats.leased > keys) ++faults;
            std::this_thread::yield();
        } while (Steady::now() < end);
    }

    void work(int self) {
        std::minstd_rand random(static_cast<unsigned>(self + 100));
        while (!queue.isDrained()) {
            auto lease = random() % 2 == 0 ? queue.takeLease() : queue.pollLease(50us);
            if (!lease) continue;
            Record& record = recordOf(lease.key());
            if (record.holders.fetch_add(1, std::memory_order_relaxed) != 0) ++faults;
            int const value = int(lease.value());
            if (value < record.seen || value <= record.done) ++faults;
            record.seen = value;
            if (random() % 16 == 0) std::this_thread::yield();
            bool const retries = random() % 4 == 0 && !lease.isCancelled();
            if (!retries) record.done = value;
            record.holders.fetch_sub(1, std::memory_order_relaxed);
            if (retries) lease.retry(10us);
            ++runs;
        }
    }

    [[nodiscard]] bool hasDoneEveryLastOffer() const {
        return std::ranges::all_of(records_, [](Record const& r) { return r.done == r.offered; });
    }

    using Subject = AccountedQueue<int, Unique, std::hash<int>, Steady>;
    static constexpr std::size_t keys = 32;
    Account account; // not thread-safe
    Subject queue{{.capacity = keys}, {}, {}, Accounted<char>(account)};
    std::atomic<int> faults = 0;
    std::atomic<long long> runs = 0;

private:
    // Only the lease orders the workers' use of `seen` and `done`.
    struct Record {
        int offered = 0;
        int seen = 0;
        int done = 0;
        std::atomic<int> holders = 0;
    };

    Record& recordOf(int key) { return records_.at(static_cast<std::size_t>(key)); }

    std::array<Record, keys> records_;
};

} // namespace

BOOST_AUTO_TEST_CASE(in_a_soak_no_key_has_two_workers_and_the_last_offer_is_seen) {
    Soak soak;
    std::size_t peak = 0;
    soak.account.beforeAllocating = [&] { peak = std::max(peak, soak.account.bytes); };
    auto const end = Steady::now() + knob("DELAY_QUEUE_SOAK_SECONDS", 1) * 1s;
    boost::latch start(Soak::producers + Soak::workers);
    std::vector<Call<void>> workers;
    for (int i = 0; i < Soak::workers; ++i)
        workers.emplace_back([&, i] { start.count_down_and_wait(), soak.work(i); });
    std::vector<std::thread> producers;
    for (int i = 0; i < Soak::producers; ++i)
        producers.emplace_back([&, i] { start.count_down_and_wait(), soak.produce(i, end); });
    for (auto& producer : producers) producer.join();

    BOOST_TEST(soak.queue.awaitFinished(patience));
    BOOST_TEST(soak.hasDoneEveryLastOffer());
    soak.queue.close();
    for (auto& worker : workers) worker.get();
    BOOST_TEST(soak.faults == 0);
    BOOST_TEST(peak < 64U * 1024);
    std::cout << soak.runs << " elements leased by key\n";
}
