// The priority heap, in the form of a tournament: entries sit in the leaves, and every other node
// repeats the first of its two children.
//
// A change climbs from its leaf. That path is known beforehand, so the processor overlaps its loads
// and has no branch to guess, which a sifting heap does not allow. Climbs wait until the top
// leaves, since only then is a runner-up needed. So a timeout that is set and cancelled is compared
// once.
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
#include <vector>

namespace boost::delay_queue::detail {

// Leaf i is node width_ + i and the parent of node n is n / 2, up to root_. Node 0 holds the top,
// and is always up to date. Whatever a user's `<` says, an entry in an inner node is also in one of
// its children, so a climb from its leaf finds every copy. Only an entry with an integer key may
// linger there after it has left. Only resize() allocates.
//
// Whenever a slot is given a leaf, `enter(slot, leaf)` is told, and returns its key.
template <class E, class Allocator>
class Heap {
public:
    static constexpr Index turns = Index{1} << 30U;

    Heap(Turn firstTurn, Allocator const& allocator)
        : firstTurn_(Index(firstTurn)), keys_(Rebound<Allocator, Key<E>>(allocator)),
          tags_(Rebound<Allocator, Tag>(allocator)), changed_(Rebound<Allocator, Leaf>(allocator)) {
    }

    [[nodiscard]] Index size() const noexcept { return size_; }
    [[nodiscard]] Index spareLeaves() const noexcept { return width_ - size_; }
    [[nodiscard]] Entry<E> top() const noexcept { return at(0); }
    Tag operator[](Leaf leaf) const noexcept { return tags_[nodeOf(leaf)]; }

    // The firsts of `count` equal parts, up to size(). The next few tops are among them.
    [[nodiscard]] auto nearTop(Index count) const noexcept {
        return std::span(&tags_[root_ * count], count);
    }

    template <class Enter>
    BOOST_FORCEINLINE void push(Index slot, Enter enter) noexcept {
        if (usedTurns_ > turns - width_) [[unlikely]]
            repack(&tags_[width_], enter); // the turns have run out
        add(slot, enter);
    }

    // The new entry comes no sooner than the old, and takes over its turn.
    template <class Enter>
    BOOST_FORCEINLINE void replace(Leaf leaf, Index slot, Enter enter) noexcept {
        demote(leaf, {enter(slot, leaf), Tag::of((*this)[leaf].turn(), slot)});
    }

    BOOST_FORCEINLINE void erase(Leaf leaf) noexcept {
        demote(leaf, {.tag = Tag::blank(std::exchange(vacated_, leaf))});
        if (--size_ == 0) usedLeaves_ = usedTurns_ = 0;
    }

    BOOST_FORCEINLINE void eraseTop() noexcept { erase(leafOf(tags_[0])); }

    void clear() noexcept {
        for (Index i = 0; i < usedLeaves_; ++i) set(width_ + i, {});
        restart();
    }

    // Empties the heap, and calls `f(slot)` in order.
    template <class F>
    void drain(F f) noexcept {
        if constexpr (HasIntegerDeadline<E>) {
            for (Index from = width_, to = width_; to < width_ + size_; ++from) {
                set(to, at(from)); // closes the gaps, and then the inner nodes are scratch
                to += tags_[from].isBlank() ? 0U : 1U;
            }
            for (Tag const tag : detail::radixSort(keys_.data(), tags_.data(), width_, size_))
                f(tag.slot());
            clear();
        } else {
            for (; size_ > 0; eraseTop()) f(tags_[0].slot());
        }
    }

    // To `width` leaves, a power of two or none; or to as many as the entries need.
    template <class Enter>
    void resize(Index width, Enter enter) {
        if (width < size_) width = std::bit_ceil(size_);
        if (width == width_) return;
        Vector<Key<E>> keys(2 * width, Key<E>(), keys_.get_allocator());
        Vector<Tag> tags(2 * width, Tag(), tags_.get_allocator());
        Vector<Leaf>(width / 4, Leaf(), changed_.get_allocator()).swap(changed_);
        keys_.swap(keys);
        tags_.swap(tags);
        root_ = width; // no inner node is in use
        repack(tags.data() + std::exchange(width_, width), enter);
    }

    // Whether the tree and its list of vacated leaves are sound, and `holds(slot, leaf)` for all.
    template <class Holds>
    [[nodiscard]] bool verify(Holds holds) const {
        Entry<E> first;
        Index entries = 0;
        for (Index i = 0; i < usedLeaves_; ++i) {
            Tag const tag = (*this)[Leaf{i}];
            if (tag.isBlank()) continue;
            if (leafOf(tag) != Leaf{i} || !holds(tag.slot(), Leaf{i})) return false;
            first.keepFirst(at(width_ + i)), ++entries;
        }
        Leaf vacant = vacated_;
        for (Index n = size_; n < usedLeaves_; ++n, vacant = (*this)[vacant].nextVacant()) {
            if (Index(vacant) >= usedLeaves_ || !(*this)[vacant].isBlank()) return false;
        }
        Heap copy(*this);
        if (size_ > 0) copy.settle();
        return entries == size_ &&
               (size_ == 0 || (tags_[0] == first.tag && copy.tags_[root_] == first.tag));
    }

private:
    template <class T>
    using Vector = std::vector<T, Rebound<Allocator, T>>;

    static constexpr Index allChanged = ~Index{0};

    // An entry is given a turn whose low bits are its leaf, so the top's leaf is at hand.
    [[nodiscard]] Leaf leafOf(Tag tag) const noexcept {
        return Leaf{Index(tag.turn()) & (width_ - 1)};
    }
    [[nodiscard]] std::size_t nodeOf(Leaf leaf) const noexcept { return width_ + Index(leaf); }
    [[nodiscard]] Entry<E> at(std::size_t node) const noexcept {
        return {keys_[node], tags_[node]};
    }
    void set(std::size_t node, Entry<E> e) noexcept { keys_[node] = e.key, tags_[node] = e.tag; }

    // Takes the leaf that was vacated last, if there is one.
    template <class Enter>
    BOOST_FORCEINLINE void add(Index slot, Enter enter) noexcept {
        Leaf const leaf = size_++ < usedLeaves_
                              ? std::exchange(vacated_, (*this)[vacated_].nextVacant())
                              : addLeaf();
        usedTurns_ += (Index(leaf) - usedTurns_) & (width_ - 1); // the next that names this leaf
        Entry<E> entry{enter(slot, leaf), Tag::of(Turn{firstTurn_ + usedTurns_++}, slot)};
        setLazily(leaf, entry);
        entry.keepFirst(top());
        set(0, entry);
    }

    Leaf addLeaf() noexcept {
        if ((usedLeaves_ & (usedLeaves_ - 1)) == 0) { // the tree gains a level
            root_ = width_ >> std::bit_width(usedLeaves_);
            changes_ = allChanged;
        }
        return Leaf{usedLeaves_++};
    }

    BOOST_FORCEINLINE void demote(Leaf leaf, Entry<E> entry) noexcept {
        if (leaf == leafOf(tags_[0])) {
            climb(nodeOf(leaf), entry);
            if (changes_ != 0) settle();
            set(0, at(root_));
        } else if constexpr (HasIntegerDeadline<E>) {
            setLazily(leaf, entry);
        } else { // a user's `<` must not meet an element that has left
            climb(nodeOf(leaf), entry);
        }
    }

    BOOST_FORCEINLINE void setLazily(Leaf leaf, Entry<E> entry) noexcept {
        set(nodeOf(leaf), entry);
        if (changes_ < usedLeaves_ / 4)
            changed_[changes_++] = leaf;
        else
            changes_ = allChanged;
    }

    // Sets a node, and each above it for as long as that makes a difference.
    BOOST_FORCEINLINE void climb(std::size_t node, Entry<E> entry) noexcept {
        for (set(node, entry); node != root_; set(node, entry)) {
            node ^= 1U;
            entry.keepFirst(at(node));
            node /= 2;
            if (tags_[node] == entry.tag) return;
        }
    }

    // Climbs from the changed leaves or, if they are many, works out every node anew.
    void settle() noexcept {
        if (changes_ != allChanged) {
            for (Leaf const leaf : std::span(changed_.data(), changes_))
                climb(nodeOf(leaf), at(nodeOf(leaf)));
        } else {
            forEachInnerNode([this](std::size_t node) {
                Entry<E> first = at(2 * node);
                first.keepFirst(at(2 * node + 1));
                set(node, first);
            });
        }
        changes_ = 0;
    }

    template <class F>
    void forEachInnerNode(F f) const noexcept {
        for (std::size_t row = width_ / 2, count = row > 0 ? row / root_ : 0; count > 0;
             row /= 2, count /= 2) {
            for (std::size_t node = row; node < row + count; ++node) f(node);
        }
    }

    void restart() noexcept {
        forEachInnerNode([this](std::size_t node) { set(node, {}); });
        if (width_ > 0) set(0, {});
        size_ = usedLeaves_ = usedTurns_ = 0;
    }

    // Gives the entries the first leaves and the first turns.
    template <class Enter>
    BOOST_NOINLINE void repack(Tag* leaves, Enter enter) noexcept {
        std::sort(leaves, leaves + usedLeaves_);
        std::span const entries(leaves, size_);
        for (Index i = size_; i < (std::min)(usedLeaves_, width_); ++i) set(width_ + i, {});
        restart();
        for (Tag const tag : entries) add(tag.slot(), enter);
    }

    Index size_ = 0;
    Index usedLeaves_ = 0; // handed out; all but size_ of them have been vacated
    Leaf vacated_{};       // the last of those
    Index usedTurns_ = 0;
    Index changes_ = 0; // how many of changed_ have yet to climb, or allChanged
    Index root_ = 0;    // the lowest node that spans the used leaves
    Index width_ = 0;
    Index firstTurn_;
    Vector<Key<E>> keys_; // apart from tags_, so that both are indexed without arithmetic
    Vector<Tag> tags_;
    Vector<Leaf> changed_;
};

} // namespace boost::delay_queue::detail

#endif
