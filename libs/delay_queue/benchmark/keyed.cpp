// Debouncing and de-duplicating by key, against one mutex around an unordered_map and a multimap.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "harness.hpp"

#include <boost/delay_queue/keyed.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

namespace bench {
namespace {

using boost::delay_queue::Keep;

template <class K>
class Ours {
public:
    using Key = K;

    void offer(Key const& key, Count value, Clock::time_point deadline, Keep keep) {
        benchmark::DoNotOptimize(queue_.offer(key, value, deadline, keep));
    }

    // Works on one key, and tells whether there was one.
    bool work(bool waits) {
        auto const lease = waits ? queue_.takeLease() : queue_.pollLease();
        if (lease) benchmark::DoNotOptimize(lease.value());
        return static_cast<bool>(lease);
    }

    void close() { queue_.close(); }

private:
    boost::delay_queue::KeyedDelayQueue<Key, Count> queue_;
};

// It keeps the same promise, that a key has one worker at a time. It reuses the nodes of both
// containers, tries the end of the order first, and lets only one worker wait for a deadline.
template <class K>
class Maps {
public:
    using Key = K;

    void offer(Key const& key, Count value, Clock::time_point deadline, Keep keep) {
        std::unique_lock lock(mutex_);
        auto found = table_.find(key);
        bool const isNew = found == table_.end();
        if (isNew) found = add(key);
        State& state = found->second;
        state.value = value;
        bool const hasDeadline = state.isLeased ? state.isAside : !isNew;
        if (hasDeadline && keep == Keep::earliest && state.deadline <= deadline) return;
        state.deadline = deadline;
        state.isAside = state.isLeased;
        if (!state.isLeased) schedule(*found, isNew ? spare() : order_.extract(state.place), lock);
    }

    bool work(bool waits) {
        std::unique_lock lock(mutex_);
        if (!awaitHead(lock, waits)) return false;
        auto node = order_.extract(order_.begin());
        Entry& entry = *node.mapped();
        entry.second.isLeased = true;
        Count value = entry.second.value;
        bool const passesOn = !hasLeader_ && !order_.empty();
        lock.unlock();
        if (passesOn) changed_.notify_one();

        benchmark::DoNotOptimize(value);

        lock.lock();
        entry.second.isLeased = false;
        if (std::exchange(entry.second.isAside, false)) {
            schedule(entry, std::move(node), lock);
        } else {
            spareEntries_.push_back(table_.extract(entry.first));
            sparePlaces_.push_back(std::move(node));
            if (isDrained()) changed_.notify_all();
        }
        return true;
    }

    void close() {
        std::lock_guard const lock(mutex_);
        isClosed_ = true;
        changed_.notify_all();
    }

private:
    struct State;
    using Entry = std::pair<Key const, State>;
    using Order = std::multimap<Clock::time_point, Entry*>;

    struct State {
        Count value = 0;
        Clock::time_point deadline;
        Order::iterator place;
        bool isLeased = false;
        bool isAside = false;
    };

    using Table = std::unordered_map<Key, State>;

    [[nodiscard]] bool isDrained() const { return isClosed_ && table_.empty(); }

    Table::iterator add(Key const& key) {
        if (spareEntries_.empty()) return table_.try_emplace(key).first;
        auto node = std::move(spareEntries_.back());
        spareEntries_.pop_back();
        node.key() = key;
        return table_.insert(std::move(node)).position;
    }

    Order::node_type spare() {
        if (sparePlaces_.empty()) return {};
        auto node = std::move(sparePlaces_.back());
        sparePlaces_.pop_back();
        return node;
    }

    void schedule(Entry& entry, Order::node_type node, std::unique_lock<std::mutex>& lock) {
        State& state = entry.second;
        if (node) {
            node.key() = state.deadline;
            node.mapped() = &entry;
            state.place = order_.insert(order_.end(), std::move(node));
        } else {
            state.place = order_.emplace_hint(order_.end(), state.deadline, &entry);
        }
        if (state.place != order_.begin()) return;
        hasLeader_ = false;
        lock.unlock();
        changed_.notify_one();
    }

    bool isHeadDue() {
        if (order_.empty()) return false;
        if (order_.begin()->first > lastNow_) lastNow_ = Clock::now();
        return order_.begin()->first <= lastNow_;
    }

    bool awaitHead(std::unique_lock<std::mutex>& lock, bool waits) {
        while (!isHeadDue()) {
            if (!waits || isDrained()) return false;
            if (order_.empty() || hasLeader_) {
                changed_.wait(lock);
            } else {
                hasLeader_ = true;
                changed_.wait_until(lock, Clock::time_point(order_.begin()->first));
                hasLeader_ = false;
            }
        }
        return true;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    Table table_;
    Order order_;
    std::vector<typename Table::node_type> spareEntries_;
    std::vector<typename Order::node_type> sparePlaces_;
    Clock::time_point lastNow_;
    bool hasLeader_ = false;
    bool isClosed_ = false;
};

// Scattered, as identifiers are. A string is too long to be stored inline.
template <class Key>
Key keyOf(Count index) {
    auto const id = static_cast<std::uint64_t>(index) * 0xD1342543DE82EF95U;
    if constexpr (std::is_same_v<Key, std::string>)
        return "default/deployment-" + std::to_string(id >> 24U);
    else
        return static_cast<Key>((id ^ id >> 29U) >> 1U);
}

// The keys of a run of offers, in order: a caller has its key at hand, not far off in memory.
template <class Key>
std::vector<Key> randomKeys(Count size, Count offers) {
    Random random;
    std::vector<Key> keys;
    for (Count i = 0; i < offers; ++i) keys.push_back(keyOf<Key>(random.below(size)));
    return keys;
}

// Bursts of four offers for each key, on average, and then all the work. Each deadline is later
// than the last, as with one constant delay, but long past. Each key comes once to warm up.
template <class Queue>
Figures bursts(Count size, Keep keep) {
    Count const burst = 4 * size;
    auto const keys = randomKeys<typename Queue::Key>(size, std::max<Count>(burst, 200'000));
    Queue queue;
    Count time = 0;
    for (; time < size; ++time)
        queue.offer(keyOf<typename Queue::Key>(time), time, instant(time), keep);
    while (queue.work(false)) {}

    Count const rounds = std::max<Count>(1, 2'000'000 / burst);
    return timed(rounds * burst, [&] {
        std::size_t next = 0;
        for (Count round = 0; round < rounds; ++round) {
            for (Count i = 0; i < burst; ++i, ++time) {
                queue.offer(keys[next], time, instant(time), keep);
                if (++next == keys.size()) next = 0;
            }
            while (queue.work(false)) {}
        }
    });
}

// Two producers and two workers. The delay is long enough for most keys to be pending.
template <class Queue>
Figures withWorkers(Count size, Keep keep) {
    constexpr int producers = 2;
    Count const offers = std::max<Count>(3 * size, 1'000'000);
    nanoseconds const delay = size * 200ns;
    auto const keys = randomKeys<typename Queue::Key>(size, offers);
    Queue queue;
    std::atomic<int> producing = producers;
    return timed(offers, [&] {
        onThreads(2 * producers, [&](int thread) {
            if (thread >= producers) {
                while (queue.work(true)) {}
                return;
            }
            for (auto i = std::size_t(thread); i < keys.size(); i += producers)
                queue.offer(keys[i], thread, Clock::now() + delay, keep);
            if (--producing == 0) queue.close();
        });
    });
}

template <class Queue>
Figures longestOffer(Count size) {
    auto const keys = randomKeys<typename Queue::Key>(1'000 * size, size);
    Queue queue;
    auto key = keys.begin();
    auto const offer = [&] { queue.offer(*key++, 0, Clock::now(), Keep::earliest); };
    return {{"us", longestOf(size, offer)}};
}

template <class Queue>
void addPeer(std::string const& peer, std::string const& keys) {
    add("longest " + keys, peer, [] { return longestOffer<Queue>(1'100'000); });
    for (Count const size : {10, 1'000, 30'000, 1'000'000}) {
        for (Keep const keep : {Keep::newest, Keep::earliest}) {
            std::string const name = (keep == Keep::newest ? "debounce " : "de-duplicate ") + keys +
                                     " " + std::to_string(size);
            add(name, peer, [=] { return bursts<Queue>(size, keep); });
            add(name + " threads", peer, [=] { return withWorkers<Queue>(size, keep); });
        }
    }
}

void addKeyed() {
    addPeer<Ours<Count>>("KeyedDelayQueue", "integer");
    addPeer<Maps<Count>>("Maps", "integer");
    addPeer<Ours<std::string>>("KeyedDelayQueue", "string");
    addPeer<Maps<std::string>>("Maps", "string");
}

Workloads const workloads(addKeyed);

} // namespace
} // namespace bench
