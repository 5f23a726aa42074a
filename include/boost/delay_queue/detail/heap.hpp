// The priority heap, in the form of a tournament: entries sit in the leaves, and every other node
// repeats the winner of its two children.
//
// A change replays the matches from one leaf to the top. That path is known beforehand, so the
// processor overlaps its loads and has no branch to guess, which a sifting heap does not allow.
// Whatever the comparisons say, each node holds the same entry as one of its children.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_HEAP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_HEAP_HPP

#include <boost/assert.hpp>
#include <boost/delay_queue/detail/slots.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

namespace boost::delay_queue::detail {

// Leaves are handed out from left to right, and an entry's ticket is firstTicket plus its leaf.
// So tickets follow the order of arrival, and no counter can wrap.
template <class Entry, class Allocator>
class Heap {
public:
    Heap(Index firstTicket, Allocator const& allocator)
        : firstTicket_(firstTicket), nodes_(Rebound<Allocator, Entry>(allocator)) {}

    [[nodiscard]] Entry top() const noexcept { return top_; }
    [[nodiscard]] Index size() const noexcept { return size_; }
    [[nodiscard]] bool hasFreeLeaf() const noexcept { return used_ < width_; }

    [[nodiscard]] Index nextTicket() const noexcept { return firstTicket_ + used_; }

    // Adds the entry with the next ticket. It climbs until it loses, which is soon for most.
    void push(Entry entry) noexcept {
        BOOST_ASSERT(hasFreeLeaf());
        Entry* const nodes = nodes_.data();
        std::size_t node = width_ + used_;
        std::size_t const root = width_ >> std::bit_width(used_);
        nodes[root] = top_; // in case the used leaves have just outgrown the last one
        for (Entry beaten; node >= root && entry.overtakes(nodes[node], beaten); node /= 2)
            beaten = std::exchange(nodes[node], entry);
        top_ = nodes[root];
        ++used_;
        ++size_;
    }

    // Replaces an entry with one that comes no sooner. Only the matches that it had won change.
    void demote(Index ticket, Entry entry) noexcept {
        Entry* const nodes = nodes_.data();
        std::size_t node = width_ + (ticket - firstTicket_);
        nodes[node] = entry;
        // Only as far as the lowest node that spans the used leaves; those above it are blank.
        for (Index span = used_ - 1; span != 0; span /= 2) {
            if (nodes[node / 2].ticket() != ticket) return;
            entry = winner(entry, nodes[node ^ 1U], (node & 1U) != 0);
            node /= 2;
            nodes[node] = entry;
        }
        top_ = entry;
    }

    void erase(Index ticket) noexcept {
        demote(ticket, Entry());
        if (--size_ == 0) used_ = 0;
    }

    // Closes the gaps between the entries and leaves as many leaves free as are taken.
    // `reissue(slot, ticket)` makes the entry that goes with each new ticket.
    template <class Reissue>
    void repack(Reissue reissue) {
        Index const width = widthFor(size_);
        reserve(size_); // the only step that can throw
        Entry* const nodes = nodes_.data();

        // The inner nodes are about to be replayed, so they can hold the survivors meanwhile.
        std::size_t kept = 0;
        for (Index leaf = 0; leaf < used_; ++leaf) {
            Entry const entry = nodes[width_ + leaf];
            nodes[kept] = entry;
            kept += entry.isBlank() ? 0U : 1U;
        }
        for (Index leaf = 0; leaf < size_; ++leaf)
            nodes[width + leaf] = reissue(nodes[leaf].slot(), firstTicket_ + leaf);
        std::fill(nodes, nodes + width, Entry());
        std::fill(nodes + width + size_, nodes + 2 * std::size_t{width}, Entry());
        width_ = width;
        used_ = size_;

        std::size_t row = width;
        for (std::size_t count = size_; count > 1; row /= 2) {
            count = (count + 1) / 2;
            for (std::size_t node = row / 2; node < row / 2 + count; ++node)
                nodes[node] = winner(nodes[2 * node], nodes[2 * node + 1]);
        }
        top_ = nodes[row];
    }

    // After this, repacking up to `count` entries allocates nothing.
    void reserve(Index count) {
        std::size_t const nodes = 2 * std::size_t{widthFor(count)};
        if (nodes > nodes_.size()) nodes_.resize(nodes);
    }

    void clear() noexcept {
        top_ = Entry();
        width_ = used_ = size_ = 0;
    }

    template <class Reissue>
    void shrinkToFit(Reissue reissue) {
        if (size_ == 0)
            clear();
        else if (widthFor(size_) < width_)
            repack(reissue);
        nodes_.resize(2 * std::size_t{width_});
        detail::shrink(nodes_);
    }

private:
    static Index widthFor(Index count) noexcept {
        return std::bit_ceil((std::max)(2 * count, 16U));
    }

    Entry top_;
    Index width_ = 0; // leaves; leaf i is node width_ + i, and the parent of node n is n / 2
    Index used_ = 0;  // leaves handed out
    Index size_ = 0;  // of those, the ones that are not blank again
    Index firstTicket_;
    std::vector<Entry, Rebound<Allocator, Entry>> nodes_;
};

} // namespace boost::delay_queue::detail

#endif
