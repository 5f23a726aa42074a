// KeyedDelayQueue: a delay queue with at most one pending entry for each key.
//
// Each key has one element in a DelayQueue, and is *pending* while that is queued and *leased*
// while it is leased. A table finds the element. The queue's own lock guards the table, so the two
// always agree, and a worker needs no step but the queue's to take a key. An offer for a leased key
// is *set aside* in the element, and the end of the lease retries the element with it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_KEYED_HPP
#define BOOST_DELAY_QUEUE_KEYED_HPP

#include <boost/assert.hpp>
#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/detail/keyed/table.hpp>
#include <boost/delay_queue/detail/keyed/value.hpp>
#include <boost/delay_queue/detail/rebound.hpp>
#include <boost/delay_queue/detail/scope_exit.hpp>
#include <boost/delay_queue/queue.hpp>
#include <boost/throw_exception.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>

namespace boost::delay_queue {
namespace detail {

// Each requirement has a name of its own, because the name is what a compiler reports.
template <class Key>
concept CopyableKey = std::is_copy_constructible_v<Key>;

template <class Hash, class Key>
concept HashesKey = std::is_invocable_r_v<std::size_t, Hash const&, Key const&>;

// std::equal_to claims to compare anything.
template <class Equal, class Key>
concept ComparesKeys =
    std::predicate<Equal const&, Key const&, Key const&> &&
    (!std::same_as<Equal, std::equal_to<Key>> || requires(Key const& key) { key == key; });

} // namespace detail

/// Which deadline stands: of the one that a key has, and the one that is offered.
enum class Keep : std::uint8_t { earliest, newest };

/// Key and Value may be incomplete where the queue is only named.
template <class Key, class Value = std::monostate, TimeSource Clock = std::chrono::steady_clock,
          class Hash = std::hash<Key>, class Equal = std::equal_to<Key>,
          detail::AnyAllocator Allocator = std::allocator<std::pair<Key const, Value>>>
class KeyedDelayQueue {
    template <class T>
    using AllocatorFor = detail::Rebound<Allocator, T>;
    using Deadline = Clock::time_point;
    using HashCode = detail::HashCode;
    struct Place;
    using Element = Timed<Place, Clock>;
    using Queue = DelayQueue<Element, AllocatorFor<Element>>;
    using Values = detail::ValueMaker<Value, AllocatorFor<Value>, Queue>;

    // While the key is leased, `value` is its worker's. All else changes only under the lock.
    struct Entry {
        Entry(Key const& name, HashCode code, Handle element) // NOLINT(modernize-pass-by-value)
            : handle(element), key(name), hash(code) {}

        Handle handle;
        Key key;
        Values::Held value;
        Values::Held aside;
        HashCode hash;
        bool isCancelled = false;
        Deadline asideDeadline{};
    };

    // It is queued empty and then filled, so that no temporary key or value dies under the lock.
    struct Place {
        Place() = default;
        Place(Place&& /*empty*/) noexcept {}
        mutable std::optional<Entry> entry;
    };

public:
    using key_type = Key;
    using mapped_type = Value;
    using allocator_type = Allocator;
    using size_type = std::size_t;
    using Stats = QueueStats;
    enum class Offered : std::uint8_t { added, merged, refused };

    /// The sole right to work on a key. It destroys its value unless that is retried.
    class Lease {
    public:
        Lease() = default;
        Lease(Lease&&) noexcept = default;
        ~Lease() { reset(); }

        Lease& operator=(Lease&& other) noexcept {
            Lease replaced(std::move(other));
            std::swap(owner_, replaced.owner_);
            std::swap(element_, replaced.element_);
            return *this;
        }

        explicit operator bool() const noexcept { return static_cast<bool>(element_); }
        [[nodiscard]] Key const& key() const noexcept { return entry().key; }
        [[nodiscard]] Value& value() const noexcept { return *entry().value; }

        /// Whether cancel() has been called for the key during this lease.
        [[nodiscard]] bool isCancelled() const {
            if (!element_) return false;
            auto const locked = owner_->queue_.lock();
            return entry().isCancelled;
        }

        /// Makes the key pending again, even in a closed queue, and leaves the lease empty. If it
        /// has been cancelled, the result is false and the lease stays.
        template <DelayOrDeadline<Clock> When>
        bool retry(When when) {
            if (!element_)
                boost::throw_exception(
                    std::invalid_argument("delay_queue: retry of an empty lease"));
            Deadline const deadline = delay_queue::toDeadline<Clock>(when);
            {
                auto locked = owner_->queue_.lock();
                if (entry().isCancelled) return false;
                if (!entry().aside) return static_cast<bool>(locked.retry(element_, deadline));
                entry().asideDeadline = (std::min)(entry().asideDeadline, deadline);
            }
            reset();
            return true;
        }

        /// Ends the lease now. An offer that was set aside becomes pending.
        void reset() noexcept {
            if (element_) owner_->finish(std::move(element_));
        }

    private:
        friend KeyedDelayQueue;

        Lease(KeyedDelayQueue& owner, Queue::Lease&& element) noexcept
            : owner_(&owner), element_(std::move(element)) {}

        [[nodiscard]] Entry& entry() const noexcept { return *element_->value.entry; }

        KeyedDelayQueue* owner_ = nullptr;
        Queue::Lease element_;
    };

    KeyedDelayQueue() : KeyedDelayQueue(Options()) {}

    explicit KeyedDelayQueue(Options options, Hash hash = Hash(), Equal equal = Equal(),
                             Allocator const& allocator = Allocator())
        requires detail::CopyableKey<Key> && detail::MovableOrCopyable<Value> &&
                     detail::HashesKey<Hash, Key> && detail::ComparesKeys<Equal, Key>
        : hash_(std::move(hash)), equal_(std::move(equal)), allocator_(allocator),
          capacity_(options.capacity), table_(allocator),
          queue_(withoutBound(options), AllocatorFor<Element>(allocator)) {}

    KeyedDelayQueue(KeyedDelayQueue const&) = delete;
    KeyedDelayQueue& operator=(KeyedDelayQueue const&) = delete;

    // The destructor of a key or a value may call the queue, so they leave in the ordinary way.
    ~KeyedDelayQueue() {
        if constexpr (!std::is_trivially_destructible_v<Entry>) {
            while (auto element = queue_.lock().leaseHead()) finish(std::move(element));
        }
    }

    // Producers. They never block, and a refused value is left as it was.

    template <DelayOrDeadline<Clock> When>
    [[nodiscard]] Offered offer(Key const& key, Value&& value, When when,
                                Keep keep = Keep::earliest) {
        return offerAt(key, std::move_if_noexcept(value), delay_queue::toDeadline<Clock>(when),
                       keep);
    }

    template <DelayOrDeadline<Clock> When>
    [[nodiscard]] Offered offer(Key const& key, Value const& value, When when,
                                Keep keep = Keep::earliest)
        requires std::is_copy_constructible_v<Value>
    {
        return offerAt(key, value, delay_queue::toDeadline<Clock>(when), keep);
    }

    template <DelayOrDeadline<Clock> When>
    [[nodiscard]] Offered offer(Key const& key, When when, Keep keep = Keep::earliest)
        requires std::same_as<Value, std::monostate>
    {
        return offer(key, Value(), when, keep);
    }

    // Consumers, as on DelayQueue.

    [[nodiscard]] Lease takeLease(std::stop_token const& stop = {}) {
        return {*this, queue_.takeLease(stop)};
    }

    [[nodiscard]] Lease pollLease() { return {*this, queue_.pollLease()}; }

    template <Timeout T>
    [[nodiscard]] Lease pollLease(T timeout, std::stop_token const& stop = {}) {
        return {*this, queue_.pollLease(timeout, stop)};
    }

    /// Drops what is pending or set aside for the key, and refuses its lease's retry. Returns
    /// whether that changed anything.
    bool cancel(Key const& key) {
        HashCode const hash = hashOf(key);
        typename Values::Held dropped; // it outlives the lock
        auto locked = queue_.lock();
        Entry* const entry = find(key, hash);
        if (entry == nullptr) return false;
        if (locked.find(entry->handle) != nullptr) {
            table_.erase(hash, entry);
            return locked.cancel(entry->handle);
        }
        dropped.swap(entry->aside);
        return !std::exchange(entry->isCancelled, true) || dropped;
    }

    /// Whether the key is pending.
    [[nodiscard]] bool contains(Key const& key) const {
        HashCode const hash = hashOf(key);
        auto const locked = queue_.lock();
        Entry const* const entry = find(key, hash);
        return entry != nullptr && locked.find(entry->handle) != nullptr;
    }

    /// Appends all that is pending, due or not, in order.
    template <detail::ContainerOf<Timed<std::pair<Key, Value>, Clock>> Container>
    size_type removeAllTo(Container& container) {
        // All are leased at one moment, so that they can be handed over without the lock.
        using Leases = detail::Vector<Lease, Allocator>;
        Leases leases{AllocatorFor<Lease>(allocator_)};
        detail::ScopeExit const putTheRestBack([&] {
            for (Lease& lease : leases) {
                if (lease && !lease.retry(lease.element_->deadline)) lease.reset();
            }
            auto const locked = queue_.lock(); // for the allocator
            Leases(leases.get_allocator()).swap(leases);
        });
        {
            auto locked = queue_.lock();
            leases.reserve(locked.stats().queued);
            while (auto head = locked.leaseHead()) leases.push_back({*this, std::move(head)});
        }
        // A vector that grew would move its pairs, and lose their values if a key's copy threw.
        if constexpr (!std::is_nothrow_move_constructible_v<Key> &&
                      requires { container.reserve(1); })
            container.reserve(container.size() + leases.size());
        for (Lease& lease : leases) {
            detail::appendTo(container, lease.key(), lease.value(), lease.element_->deadline);
            lease.reset();
        }
        return leases.size();
    }

    // The rest are as on DelayQueue, and count keys.

    [[nodiscard]] size_type size() const { return queue_.size(); }

    [[nodiscard]] Stats stats() const {
        auto const locked = queue_.lock();
        Stats figures = locked.stats();
        figures.leased = table_.size() - figures.queued;
        return figures;
    }

    void close() { queue_.close(); }
    void halt() { queue_.halt(); }
    [[nodiscard]] bool isClosed() const { return queue_.isClosed(); }
    [[nodiscard]] bool isHalted() const { return queue_.isHalted(); }
    [[nodiscard]] bool isDrained() const { return queue_.isDrained(); }

    template <Timeout T>
    bool awaitFinished(T timeout, std::stop_token const& stop = {}) const {
        return queue_.awaitFinished(timeout, stop);
    }

    template <Timeout T>
    bool awaitIdle(T timeout, std::stop_token const& stop = {}) const {
        return queue_.awaitIdle(timeout, stop);
    }

private:
    // The table does the counting, since a key leaves it before its element has been destroyed.
    static Options withoutBound(Options options) noexcept {
        if (options.capacity > 0) options.capacity = unbounded; // the queue rejects 0
        return options;
    }

    [[nodiscard]] HashCode hashOf(Key const& key) const {
        return detail::spread(static_cast<std::size_t>(hash_(key)));
    }

    [[nodiscard]] Entry* find(Key const& key, HashCode hash) const {
        return table_.find(hash, [&](Entry const& entry) { return equal_(entry.key, key); });
    }

    template <class Source>
    Offered offerAt(Key const& key, Source&& source, Deadline deadline, Keep keep) {
        HashCode const hash = hashOf(key);
        typename Values::Held replaced; // it outlives the lock
        auto locked = queue_.lock();
        if (locked.isClosed()) return Offered::refused;
        Entry* const entry = find(key, hash);
        if (entry == nullptr) {
            if (table_.size() == capacity_) return Offered::refused;
            table_.insert(hash, [&] {
                return add(locked, key, hash, std::forward<Source>(source), deadline);
            });
            return Offered::added;
        }

        replaced = Values::make(std::forward<Source>(source), allocator_, queue_);
        auto const beats = [&](Deadline old) { return keep == Keep::newest || deadline < old; };
        if (Element const* const pending = locked.find(entry->handle)) {
            replaced.swap(entry->value);
            if (beats(pending->deadline)) locked.reschedule(entry->handle, deadline);
        } else {
            if (!entry->aside || beats(entry->asideDeadline)) entry->asideDeadline = deadline;
            replaced.swap(entry->aside);
        }
        return Offered::merged;
    }

    // The value comes last, so that the caller still has it if anything throws.
    template <class Source>
    Entry* add(Queue::Locked& locked, Key const& key, HashCode hash, Source&& source,
               Deadline deadline) {
        Handle const handle = locked.offer({Place(), deadline});
        BOOST_TRY {
            Entry& entry = locked.find(handle)->value.entry.emplace(key, hash, handle);
            entry.value = Values::make(std::forward<Source>(source), allocator_, queue_);
            return &entry;
        }
        BOOST_CATCH(...) {
            locked.cancel(handle);
            BOOST_RETHROW
        }
        BOOST_CATCH_END
    }

    // The value is destroyed before the key can be leased again, and the key before the queue can
    // be finished. The element is never out of both states, so no wait sees a gap.
    void finish(Queue::Lease element) noexcept {
        Entry& entry = *element->value.entry;
        entry.value.reset();
        auto locked = queue_.lock();
        if (entry.aside) {
            entry.value.swap(entry.aside);
            entry.isCancelled = false;
            locked.retry(element, entry.asideDeadline);
        } else {
            table_.erase(entry.hash, &entry);
            // Otherwise the lease ends after the lock is released, and takes it once more.
            if constexpr (std::is_trivially_destructible_v<Element>) locked.reset(element);
        }
    }

    // A std::hash that is disabled cannot even be destroyed, which would bury the real error.
    [[no_unique_address]] std::conditional_t<std::destructible<Hash>, Hash, std::monostate> hash_;
    [[no_unique_address]] Equal equal_;
    [[no_unique_address]] AllocatorFor<Value> allocator_;
    size_type capacity_;
    detail::KeyTable<Entry, Allocator> table_;
    mutable Queue queue_;
};

} // namespace boost::delay_queue

#endif
