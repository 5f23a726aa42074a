// A hash table of pointers, by linear probing. It keeps each hash, so that neither growing nor
// erasing runs a user's code: a lease must be able to end without throwing.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_KEYED_SHARD_HPP
#define BOOST_DELAY_QUEUE_DETAIL_KEYED_SHARD_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/rebound.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace boost::delay_queue::detail {

using HashCode = std::uint32_t; // enough for twice as many buckets as a queue can have elements

// At most half of the buckets are in use, and none is vacant between an entry and its hash's own.
template <class Entry, class Allocator>
class Shard {
public:
    // `bucketCount` is a power of two, or none.
    explicit Shard(Allocator const& allocator, std::size_t bucketCount = 0)
        : buckets_(bucketCount, Rebound<Allocator, Bucket>(allocator)) {}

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

    void clear() noexcept {
        decltype(buckets_)(buckets_.get_allocator()).swap(buckets_);
        size_ = 0;
    }

    // Calls `f(hash, entry)` for each.
    template <class F>
    void forEach(F f) const {
        for (Bucket const& bucket : buckets_) {
            if (bucket.entry != nullptr) f(bucket.hash, bucket.entry);
        }
    }

private:
    struct Bucket {
        HashCode hash = 0;
        Entry* entry = nullptr;
    };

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
        Shard other(Allocator(buckets_.get_allocator()), (std::max)(4 * size_, std::size_t{2}));
        forEach([&](HashCode hash, Entry* entry) { other.place({hash, entry}); });
        buckets_.swap(other.buckets_);
    }

    Vector<Bucket, Allocator> buckets_;
    std::size_t size_ = 0;
};

} // namespace boost::delay_queue::detail

#endif
