// The priority heap, in the form of a tournament: entries sit in the leaves, and every other node
// repeats the winner of its two children.
//
// A change replays the matches from one leaf to the top. That path is known beforehand, so the
// processor overlaps its loads and has no branch to guess, which a sifting heap does not allow.
// Replays wait until the top leaves, since only then is a runner-up needed. So a timeout that is
// set and cancelled plays a single match.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_HEAP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_HEAP_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/entry.hpp>
#include <boost/delay_queue/detail/store/radix_sort.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace boost::delay_queue::detail {

// Whatever a user's `<` says, an entry in an inner node is also in one of its children, so a replay
// from its leaf finds every copy. Integer keys can be left behind until the next replay.
//
// A ticket does two jobs: tickets rise in the order of arrival, and their low bits are the number
// of the entry's leaf. Before they run out, repack() issues them anew.
template <class E, class Allocator>
class Heap {
    using Key = typename KeyOf<E>::Key;

public:
    static constexpr Index tickets = maxSlots;

    Heap(Index firstTicket, Allocator const& allocator)
        : firstTicket_(firstTicket), keys_(Rebound<Allocator, Key>(allocator)),
          tags_(Rebound<Allocator, Tag>(allocator)),
          changed_(Rebound<Allocator, Index>(allocator)) {}

    [[nodiscard]] Entry<E> const& top() const noexcept { return top_; }
    [[nodiscard]] Index size() const noexcept { return size_; }

    // The winners of up to `count` equal parts of the heap. The next few tops are among them.
    [[nodiscard]] std::span<Tag const> finalists(Index count) const noexcept {
        count = (std::min)(count, width_ / root_);
        return {&tags_[root_ * count], count};
    }

    [[nodiscard]] bool hasRoom() const noexcept {
        return size_ < width_ && issued_ <= tickets - width_;
    }

    // Adds the entry `issue(slot, ticket)`, in the leaf that was vacated last if there is one.
    template <class Issue>
    BOOST_FORCEINLINE void push(Index slot, Issue issue) noexcept {
        BOOST_ASSERT(size_ < width_);
        Index const leaf = size_++ < used_ ? reuseLeaf() : addLeaf();
        Index const ticket = issued_ + leafOf(leaf - issued_); // the next that goes with this leaf
        issued_ = ticket + 1;
        Entry<E> entry = issue(slot, firstTicket_ + ticket);
        setLazily(ticket, entry);
        entry.play(top_.key, top_.tag);
        top_ = entry;
    }

    // Replaces an entry with one that has the same ticket and comes no sooner.
    BOOST_FORCEINLINE void demote(Index ticket, Entry<E> entry) noexcept {
        if (ticket == ticketOf(top_.tag)) {
            replay(nodeOf(ticket), entry);
            if (changes_ != 0) settle();
            top_ = at(root_);
        } else if constexpr (HasIntegerDeadline<E>) {
            setLazily(ticket, entry);
        } else { // a user's `<` must not meet an element that has left
            replay(nodeOf(ticket), entry);
        }
    }

    // The blank names the leaf vacated before it, complemented so as to be later than any ticket.
    BOOST_FORCEINLINE void erase(Index ticket) noexcept {
        demote(ticket, {.tag = tagOf(~std::exchange(vacated_, leafOf(ticket)), noSlot)});
        if (--size_ == 0) used_ = issued_ = 0;
    }

    // Empties a heap in which every leaf is taken, and calls `f` with its tags, in order. They come
    // in batches, so that the waits for their slots can overlap.
    template <class F>
    void drain(F f) noexcept {
        BOOST_ASSERT(size_ == width_ && keys_.size() == 2 * width_);
        if constexpr (HasIntegerDeadline<E>) {
            f(radixSort({keys_.data(), keys_.size()}, {tags_.data(), tags_.size()},
                        {changed_.data(), changed_.size()}));
            blank(0, 2 * width_);
            restart(width_);
        } else {
            std::array<Tag, 128> batch{};
            BOOST_ASSERT(size_ % batch.size() == 0);
            while (size_ > 0) {
                for (Tag& tag : batch) {
                    tag = top_.tag;
                    erase(ticketOf(tag));
                }
                f(batch);
            }
        }
    }

    // Makes room, in a tree of the right width. `reissue(slot, ticket)` makes each entry anew.
    template <class Reissue>
    void repack(Reissue reissue) {
        reserve(size_); // the only step that can throw
        Index const count = size_;
        // The inner nodes are about to be replayed, so they can hold the entries meanwhile.
        Tag* const byAge = tags_.data();
        std::copy_n(tags_.data() + width_, used_, byAge);
        std::sort(byAge, byAge + used_);
        restart(widthFor(count));
        blank(width_, width_);
        for (Index i = 0; i < count; ++i) push(slotOf(byAge[i]), reissue);
        blank(0, width_);
    }

    // After this, there is room for one more than `count` entries without allocating.
    void reserve(Index count) {
        if (widthFor(count) / 4 > changed_.size()) resize(widthFor(count));
    }

    void clear() noexcept { restart(0); }

    template <class Reissue>
    void shrinkToFit(Reissue reissue) {
        if (size_ == 0)
            clear();
        else if (widthFor(size_) < width_)
            repack(reissue);
        resize(width_);
        detail::shrink(keys_);
        detail::shrink(tags_);
        detail::shrink(changed_);
    }

private:
    template <class T>
    using Vector = std::vector<T, Rebound<Allocator, T>>;

    static constexpr Index allChanged = ~Index{0};

    static Index widthFor(Index count) noexcept { return std::bit_ceil((count | 15U) + 1); }
    [[nodiscard]] Index leafOf(Index ticket) const noexcept { return ticket & (width_ - 1); }
    [[nodiscard]] Index nodeOf(Index ticket) const noexcept { return width_ + leafOf(ticket); }

    [[nodiscard]] Entry<E> at(std::size_t node) const noexcept {
        return {keys_[node], tags_[node]};
    }

    void set(std::size_t node, Entry<E> entry) noexcept {
        keys_[node] = entry.key;
        tags_[node] = entry.tag;
    }

    void blank(Index first, Index count) noexcept {
        std::fill_n(keys_.data() + first, count, Entry<E>().key);
        std::fill_n(tags_.data() + first, count, Entry<E>().tag);
    }

    void restart(Index width) noexcept {
        top_ = {};
        width_ = width;
        used_ = size_ = issued_ = 0;
    }

    Index reuseLeaf() noexcept {
        return std::exchange(vacated_, ~ticketOf(tags_[width_ + vacated_]));
    }

    Index addLeaf() noexcept {
        if ((used_ & (used_ - 1)) == 0) { // the tree gains a level
            root_ = width_ >> std::bit_width(used_);
            changes_ = allChanged;
        }
        return used_++;
    }

    BOOST_FORCEINLINE void setLazily(Index ticket, Entry<E> entry) noexcept {
        set(nodeOf(ticket), entry);
        if (changes_ < used_ / 4)
            changed_[changes_++] = nodeOf(ticket);
        else
            changes_ = allChanged;
    }

    // Climbs for as long as it makes a difference.
    BOOST_FORCEINLINE void replay(std::size_t node, Entry<E> entry) noexcept {
        for (set(node, entry); node != root_; set(node, entry)) {
            node ^= 1U;
            entry.play(keys_[node], tags_[node]);
            node /= 2;
            if (tags_[node] == entry.tag) return;
        }
    }

    // Replays the changed leaves or, if they are many, every match.
    void settle() noexcept {
        if (changes_ != allChanged) {
            for (Index const node : std::span(changed_.data(), changes_)) replay(node, at(node));
        } else {
            for (std::size_t row = width_ / 2; row >= root_; row /= 2) {
                for (std::size_t node = row; node < row + row / root_; ++node) {
                    Entry<E> entry = at(2 * node);
                    entry.play(keys_[2 * node + 1], tags_[2 * node + 1]);
                    set(node, entry);
                }
            }
        }
        changes_ = 0;
    }

    void resize(std::size_t width) {
        keys_.resize(2 * width);
        tags_.resize(2 * width);
        changed_.resize(width / 4);
    }

    Entry<E> top_;
    Index width_ = 0;   // leaves; leaf i is node width_ + i, and the parent of node n is n / 2
    Index used_ = 0;    // leaves handed out
    Index size_ = 0;    // of those, the ones that are not vacated
    Index root_ = 0;    // the lowest node that spans the used leaves
    Index vacated_ = 0; // the leaf that was vacated last
    Index issued_ = 0;  // tickets used up
    Index changes_ = 0; // how many of changed_ await a replay, or allChanged
    Index firstTicket_;
    Vector<Key> keys_; // apart from tags_, so that both are indexed without arithmetic
    Vector<Tag> tags_;
    Vector<Index> changed_;
};

} // namespace boost::delay_queue::detail

#endif
