// The priority heap, in the form of a tournament: entries sit in the leaves, and every other node
// repeats the first of its two children.
//
// A change climbs from its leaf. That path is known beforehand, so the processor overlaps its loads
// and has no branch to guess, which a sifting heap does not allow. Only a runner-up needs the inner
// nodes. So climbs are put off while the heap grows, or once it has long changed under one top.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_HEAP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_HEAP_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/entry.hpp>
#include <boost/delay_queue/detail/store/radix_sort.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

namespace boost::delay_queue::detail {

// Leaf i is node width_ + i, and the parent of node n is n / 2. The tree is as high as the used
// leaves need, and other nodes are blank. Whatever a user's `<` says, an entry in an inner node is
// also in one of its children, so a climb from its leaf finds every copy. Only an entry with an
// integer key may linger there after it has left, until settle(). Only resize() allocates.
template <class E, class Allocator>
class Heap {
public:
    static constexpr Index turns = Index{1} << 30U;

    // It gives its slots places of that `kind`, and deals out the turns from `firstTurn`.
    Heap(Slots<E, Allocator> const& storage, Place::Kind kind, Turn firstTurn)
        : kind_(kind), firstTurn_(Index(firstTurn)), slots_(storage),
          nodes_(Rebound<Allocator, Entry<E>>(storage.allocator())) {}

    [[nodiscard]] Index size() const noexcept { return size_; }
    [[nodiscard]] bool isFull() const noexcept { return size_ == width_; }
    [[nodiscard]] Index topSlot() const noexcept { return top_.slot(); }
    [[nodiscard]] Entry<E> top() const noexcept {
        return size_ > 0 ? Entry<E>{nodes_[0].key, top_} : Entry<E>();
    }
    Tag operator[](Leaf leaf) const noexcept { return nodes_[nodeOf(leaf)].tag; }

    // The top if there were no such slot.
    [[nodiscard]] Entry<E> topWithout(Index index) noexcept {
        if (index != topSlot()) return top();
        if (!isSettled()) settle();
        Entry<E> second;
        for (Index node = nodeOf(leafOf(top_)), left = usedLeaves_ - 1; left > 0; left /= 2)
            second.keepFirst(nodes_[std::exchange(node, node / 2) ^ 1U]);
        return second;
    }

    // The firsts of `count` equal parts, up to size(), if known. The next few tops are among them.
    [[nodiscard]] auto nearTop(Index count) const noexcept {
        return std::span(&nodes_[rootNode() * count], isSettled() ? count : 0);
    }

    // Takes the leaf that was vacated last, if there is one.
    BOOST_FORCEINLINE void push(Index index, Slot<E>& slot) noexcept {
        if (usedTurns_ > turns - width_) [[unlikely]]
            repack(leaves()); // the turns have run out
        Leaf const leaf = size_++ == usedLeaves_
                              ? Leaf{usedLeaves_++}
                              : std::exchange(vacated_, (*this)[vacated_].nextVacant());
        usedTurns_ += (Index(leaf) - usedTurns_) & (width_ - 1); // the next that names this leaf
        Entry<E> const entry = enter(leaf, Tag::of(Turn{firstTurn_ + usedTurns_++}, index), slot);
        if (size_ == 1 || entry.key < nodes_[0].key) setTop(entry);
        nodes_[nodeOf(leaf)] = entry;
        if (!mayPutOff(leaf)) climb(leaf, entry);
    }

    // The new entry comes no sooner than the old, and takes over its turn.
    BOOST_FORCEINLINE void replace(Leaf leaf, Index index, Slot<E>& slot) noexcept {
        demote(leaf, enter(leaf, Tag::of((*this)[leaf].turn(), index), slot));
    }

    BOOST_FORCEINLINE void erase(Leaf leaf) noexcept {
        demote(leaf, {.tag = Tag::blank(std::exchange(vacated_, leaf))});
        if (--size_ == 0) restart();
    }

    BOOST_FORCEINLINE void eraseTop() noexcept { erase(leafOf(top_)); }

    void clear() noexcept {
        if (size_ > 0) std::fill(nodes_.begin(), nodes_.end(), Entry<E>());
        restart();
    }

    // Empties the heap, and calls `f(index)` in order.
    template <class F>
    void drain(F f) noexcept {
        if constexpr (HasIntegerDeadline<E>) {
            for (auto to = leaves().begin(); Entry<E> const entry : leaves())
                *to = entry, to += entry.tag.isBlank() ? 0 : 1; // closes the gaps
            detail::radixSort(leaves().first(size_), nodes_.data());
            for (Entry<E> const entry : leaves().first(size_)) f(entry.tag.slot());
            clear();
        } else {
            for (; size_ > 0; eraseTop()) f(topSlot());
        }
    }

    // To at least `count` leaves, and no fewer than the entries need.
    void resize(Index count) {
        Index const width = count + size_ > 0 ? std::bit_ceil((std::max)(count, size_)) : 0;
        if (width == width_) return;
        auto const old = leaves();
        decltype(nodes_) nodes(2 * width, Entry<E>(), nodes_.get_allocator());
        nodes_.swap(nodes);
        width_ = width;
        repack(old);
    }

    // Whether the tree and its list of vacated leaves are sound, and `holds(index, place)` for all.
    template <class Holds>
    [[nodiscard]] bool verify(Holds holds) const {
        if (size_ == 0) return top_.isBlank() && usedLeaves_ == 0;
        Heap settled(*this);
        if (!isSettled()) settled.settle();
        bool isSound = settled.nodes_[rootNode()].tag == top_;
        settled.forEachAbove(Leaf{0}, [&](Entry<E> const& node, Entry<E> first) {
            isSound = isSound && node.tag.slot() == first.tag.slot();
        });
        Index blanks = 0;
        for (Leaf vacant = vacated_; Entry<E> const& entry : settled.leaves()) {
            if (entry.tag.isBlank()) {
                if (Index(vacant) >= usedLeaves_ || !(*this)[vacant].isBlank()) return false;
                vacant = (*this)[vacant].nextVacant(), ++blanks;
            } else if ((*this)[leafOf(entry.tag)] != entry.tag ||
                       !holds(entry.tag.slot(), Place(kind_, leafOf(entry.tag)))) {
                return false;
            }
        }
        return isSound && size_ + blanks == usedLeaves_;
    }

private:
    // An entry is given a turn whose low bits are its leaf, so the top's leaf is at hand.
    [[nodiscard]] Leaf leafOf(Tag tag) const noexcept {
        return Leaf{Index(tag.turn()) & (width_ - 1)};
    }
    [[nodiscard]] Index nodeOf(Leaf leaf) const noexcept { return width_ + Index(leaf); }
    [[nodiscard]] Index rootNode() const noexcept { return width_ / std::bit_ceil(usedLeaves_); }
    [[nodiscard]] bool isSettled() const noexcept { return settledLeaves_ == usedLeaves_; }
    auto leaves() noexcept { return std::span(nodes_.data() + width_, usedLeaves_); }
    void setTop(Entry<E> entry) noexcept { top_ = entry.tag, nodes_[0].key = entry.key; }
    void restart() noexcept { top_ = {}, size_ = usedLeaves_ = settledLeaves_ = usedTurns_ = 0; }

    BOOST_FORCEINLINE Entry<E> enter(Leaf leaf, Tag tag, Slot<E>& slot) const noexcept {
        slot.place = {kind_, leaf};
        return {Key<E>::of(slot.element), tag};
    }

    BOOST_FORCEINLINE void demote(Leaf leaf, Entry<E> entry) noexcept {
        nodes_[nodeOf(leaf)] = entry;
        if (leaf == leafOf(top_)) {
            setTop(climb<false>(leaf, entry));
            if (!isSettled()) setTop(settle());
            climbs_ = 0;
        } else if (!HasIntegerDeadline<E> || !mayPutOff(leaf)) { // `<` must not meet what has left
            climb(leaf, entry);
        }
    }

    // Once climbs that nobody needed have cost as much as settling every leaf will, they stop.
    BOOST_FORCEINLINE bool mayPutOff(Leaf leaf) noexcept {
        if (Index(leaf) < settledLeaves_ && ++climbs_ > usedLeaves_ / 4) settledLeaves_ = 0;
        return Index(leaf) >= settledLeaves_;
    }

    // Sets the nodes above a leaf; if `MayStop`, only for as long as that makes a difference.
    template <bool MayStop = true>
    BOOST_FORCEINLINE Entry<E> climb(Leaf leaf, Entry<E> entry) noexcept {
        Entry<E>* const nodes = nodes_.data();
        for (std::size_t node = nodeOf(leaf), left = usedLeaves_ - 1; left > 0; left /= 2) {
            entry.keepFirst(nodes[node ^ 1U]);
            node /= 2;
            if (MayStop && nodes[node].tag == entry.tag) break;
            nodes[node] = entry;
        }
        return entry;
    }

    // Makes the climbs that were put off, and returns the root.
    BOOST_NOINLINE Entry<E> settle() noexcept {
        forEachAbove(Leaf{std::exchange(settledLeaves_, usedLeaves_)},
                     [](Entry<E>& node, Entry<E> first) { node = first; });
        climbs_ = 0;
        return nodes_[rootNode()];
    }

    // Calls `f(node, the first of its children)` above the leaves from `leaf` on, row by row.
    template <class F>
    void forEachAbove(Leaf leaf, F f) noexcept {
        for (Index from = nodeOf(leaf), row = width_, last = usedLeaves_ - 1; last > 0;) {
            from /= 2, row /= 2, last /= 2;
            for (std::size_t node = from; node <= row + last; ++node) {
                Entry<E> first = nodes_[2 * node];
                first.keepFirst(nodes_[2 * node + 1]);
                f(nodes_[node], first);
            }
        }
    }

    // Gives the entries the first leaves and the first turns.
    BOOST_NOINLINE void repack(std::span<Entry<E>> old) noexcept {
        std::sort(old.begin(), old.end(), Entry<E>::byTurn);
        auto const entries = old.first(size_);
        std::fill_n(nodes_.begin(), width_, Entry<E>());
        restart();
        for (Entry<E> const entry : entries) push(entry.tag.slot(), slots_[entry.tag.slot()]);
    }

    Tag top_; // always up to date; its key is in node 0, as E may be incomplete here
    Index size_ = 0;
    Index usedLeaves_ = 0;    // handed out; all but size_ of them have been vacated
    Leaf vacated_{};          // the last of those
    Index settledLeaves_ = 0; // the nodes above later leaves may be out of date
    Index climbs_ = 0;        // since a runner-up was last worked out
    Index usedTurns_ = 0;
    Index width_ = 0;
    Place::Kind kind_;
    Index firstTurn_;
    Slots<E, Allocator> const& slots_;
    Vector<Entry<E>, Allocator> nodes_;
};

} // namespace boost::delay_queue::detail

#endif
