// A hash table of pointers, by linear probing. It keeps each hash, so that neither growing nor
// erasing runs a user's code: a lease must be able to end without throwing.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_KEYED_TABLE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_KEYED_TABLE_HPP

#include <boost/config.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace boost::delay_queue::detail {

using HashCode = std::uint32_t; // enough for twice as many buckets as a queue can have elements

// std::hash leaves an integer as it is, and the table looks only at the low bits.
constexpr HashCode spread(std::uint64_t hash) noexcept {
    constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32U) * goldenRatio;
    return static_cast<HashCode>(hash >> 32U);
}

// At most half of the buckets are in use, and none is vacant between an entry and its hash's own.
template <class Entry, class Allocator>
class KeyTable {
public:
    explicit KeyTable(Allocator const& allocator) : buckets_(BucketAllocator(allocator)) {}

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    template <class Matches>
    [[nodiscard]] Entry* find(HashCode hash, Matches matches) const {
        if (size_ == 0) return nullptr;
        auto const isIt = [&](Bucket const& b) { return b.hash == hash && matches(*b.entry); };
        return buckets_[probe(hash, isIt)].entry;
    }

    // Adds the entry that `make()` returns. If anything throws, there is no new entry.
    template <class Make>
    void insert(HashCode hash, Make make) {
        if (2 * size_ == buckets_.size()) grow();
        place({hash, make()});
        ++size_;
    }

    void erase(HashCode hash, Entry const* entry) noexcept {
        std::size_t hole = probe(hash, [&](Bucket const& b) { return b.entry == entry; });
        for (auto i = wrap(hole + 1); buckets_[i].entry != nullptr; i = wrap(i + 1)) {
            bool const hasPassedHole = wrap(i - buckets_[i].hash) >= wrap(i - hole);
            if (!hasPassedHole) continue;
            buckets_[hole] = buckets_[i];
            hole = i;
        }
        buckets_[hole] = {};
        --size_;
    }

private:
    struct Bucket {
        HashCode hash = 0;
        Entry* entry = nullptr;
    };

    using BucketAllocator = std::allocator_traits<Allocator>::template rebind_alloc<Bucket>;

    [[nodiscard]] std::size_t wrap(std::size_t index) const noexcept {
        return index & (buckets_.size() - 1);
    }

    // The first bucket for this hash that is vacant or wanted.
    template <class Wanted>
    [[nodiscard]] std::size_t probe(HashCode hash, Wanted wanted) const {
        std::size_t i = wrap(hash);
        while (buckets_[i].entry != nullptr && !wanted(buckets_[i])) i = wrap(i + 1);
        return i;
    }

    void place(Bucket bucket) noexcept {
        buckets_[probe(bucket.hash, [](Bucket const&) { return false; })] = bucket;
    }

    BOOST_NOINLINE void grow() {
        decltype(buckets_) other((std::max)(4 * size_, std::size_t{2}), buckets_.get_allocator());
        other.swap(buckets_);
        for (Bucket const& bucket : other) {
            if (bucket.entry != nullptr) place(bucket);
        }
    }

    std::vector<Bucket, BucketAllocator> buckets_;
    std::size_t size_ = 0;
};

} // namespace boost::delay_queue::detail

#endif
