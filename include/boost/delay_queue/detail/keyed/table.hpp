// The table of keys. A hash table that doubles holds the lock for a time linear in its size, so a
// large one is split into shards, which double one at a time.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_KEYED_TABLE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_KEYED_TABLE_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/keyed/shard.hpp>
#include <boost/delay_queue/detail/rebound.hpp>

#include <cstddef>
#include <cstdint>

namespace boost::delay_queue::detail {

// std::hash leaves an integer as it is, and the table needs both its ends mixed.
constexpr HashCode spread(std::uint64_t hash) noexcept {
    constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32U) * goldenRatio;
    return static_cast<HashCode>(hash >> 32U);
}

template <class Entry, class Allocator>
class KeyTable {
public:
    explicit KeyTable(Allocator const& allocator)
        : whole_(allocator), shards_(Rebound<Allocator, Shard>(allocator)) {}

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    template <class Matches>
    [[nodiscard]] Entry* find(HashCode hash, Matches matches) const {
        if (shards_.empty()) return whole_.find(hash, matches); // not holderOf(): a tenth faster
        return shards_[shardOf(hash)].find(hash, matches);
    }

    // Adds the entry that `make()` returns. If anything throws, there is no new entry.
    template <class Make>
    void insert(HashCode hash, Make make) {
        if (size_ == largestWhole && shards_.empty()) split();
        holderOf(hash).insert(hash, make);
        ++size_;
    }

    void erase(HashCode hash, Entry const* entry) noexcept {
        holderOf(hash).erase(hash, entry);
        --size_;
    }

private:
    using Shard = detail::Shard<Entry, Allocator>;

    static constexpr std::size_t largestWhole = 4096;
    static constexpr std::size_t shardCount = 256;

    // By the high bits, since a shard looks at the low ones.
    static std::size_t shardOf(HashCode hash) noexcept {
        return std::size_t(std::uint64_t{hash} * shardCount >> 32U);
    }

    Shard& holderOf(HashCode hash) noexcept {
        return shards_.empty() ? whole_ : shards_[shardOf(hash)];
    }

    BOOST_NOINLINE void split() {
        decltype(shards_) shards(shards_.get_allocator());
        shards.reserve(shardCount);
        while (shards.size() < shardCount)
            shards.emplace_back(Allocator(shards.get_allocator()), 4 * largestWhole / shardCount);
        whole_.forEach([&](HashCode hash, Entry* entry) {
            shards[shardOf(hash)].insert(hash, [entry] { return entry; });
        });
        shards_.swap(shards);
        whole_.clear();
    }

    Shard whole_; // until there are shards
    Vector<Shard, Allocator> shards_;
    std::size_t size_ = 0;
};

} // namespace boost::delay_queue::detail

#endif
