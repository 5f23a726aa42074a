// How a keyed queue holds a value and hands it over. A value is replaced under the lock, where no
// destructor may run, and put back by a lease's end, which must not throw. So unless moving it is
// known to do neither, it lives in a block of its own and only the pointer moves.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_KEYED_VALUE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_KEYED_VALUE_HPP

#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/detail/element.hpp>

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue::detail {

template <class A>
concept AnyAllocator = requires(A& allocator) {
    typename A::value_type;
    allocator.allocate(1);
};

template <class Value, class Allocator, class Queue>
struct ValueMaker {
    using Traits = std::allocator_traits<Allocator>;

    struct Deleter {
        using pointer = Traits::pointer;

        void operator()(pointer block) const noexcept {
            std::destroy_at(std::to_address(block));
            auto const locked = queue->lock(); // the allocator need not be thread-safe
            Traits::deallocate(*allocator, block, 1);
        }

        Allocator* allocator;
        Queue* queue;
    };

    using Held = std::unique_ptr<Value, Deleter>;

    // Under the lock.
    template <class Source>
    static Held make(Source&& source, Allocator& allocator, Queue& queue) {
        auto const block = Traits::allocate(allocator, 1);
        BOOST_TRY { std::construct_at(std::to_address(block), std::forward<Source>(source)); }
        BOOST_CATCH(...) {
            Traits::deallocate(allocator, block, 1);
            BOOST_RETHROW
        }
        BOOST_CATCH_END
        return Held(block, {std::addressof(allocator), &queue});
    }
};

// Each key has room for two, so a large one is better off in a block.
template <class Value, class Allocator, class Queue>
    requires(emptiedByMove<Value> && std::is_nothrow_move_constructible_v<Value> &&
             std::is_nothrow_swappable_v<Value> && std::is_nothrow_move_assignable_v<Value> &&
             sizeof(Value) <= 64)
struct ValueMaker<Value, Allocator, Queue> {
    using Held = std::optional<Value>;

    template <class Source>
    static Held make(Source&& source, Allocator& /*allocator*/, Queue& /*queue*/) {
        return Held(std::in_place, std::forward<Source>(source));
    }
};

// `taken` was made from move_if_noexcept(original), and goes back there if `next` throws.
template <class Value, class Next>
void giveBackOnThrow([[maybe_unused]] Value& taken, [[maybe_unused]] Value& original, Next next) {
    BOOST_TRY { next(); }
    BOOST_CATCH(...) {
        if constexpr (std::is_nothrow_move_constructible_v<Value>) {
            std::destroy_at(std::addressof(original));
            std::construct_at(std::addressof(original), std::move(taken));
        }
        BOOST_RETHROW
    }
    BOOST_CATCH_END
}

// If this throws, `value` is as it was.
template <class Container, class Key, class Value, class Deadline>
void appendTo(Container& container, Key const& key, Value& value, Deadline deadline) {
    std::pair<Key, Value> pair(key, std::move_if_noexcept(value));
    Value& inPair = pair.second;
    detail::giveBackOnThrow(inPair, value, [&] {
        typename Container::value_type element(std::move(pair), deadline);
        detail::giveBackOnThrow(element.value.second, inPair,
                                [&] { container.push_back(std::move_if_noexcept(element)); });
    });
}

} // namespace boost::delay_queue::detail

#endif
