// Handle: the name of one queued element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_HANDLE_HPP
#define BOOST_DELAY_QUEUE_HANDLE_HPP

#include <boost/config.hpp>

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace boost::delay_queue {
namespace detail {

template <class E, class Allocator>
class Store;

// Visible, so that shared libraries count together.
struct BOOST_SYMBOL_VISIBLE StoreCount {
    static inline std::atomic<std::uint32_t> value{0};
};

} // namespace detail

/// Names an element for life, through every lease and retry, and nothing afterwards.
class Handle {
public:
    /// An empty handle.
    Handle() = default;

    /// Whether an element was accepted. DelayQueue::contains tells whether it is still queued.
    explicit operator bool() const noexcept { return serial_ != 0; }

    friend auto operator<=>(Handle const&, Handle const&) = default;

    friend std::size_t hash_value(Handle const& handle) noexcept {
        return std::hash<std::uint64_t>()(handle.serial_ ^ (std::uint64_t{handle.store_} << 32U));
    }

private:
    template <class E, class Allocator>
    friend class detail::Store;

    Handle(std::uint64_t serial, std::uint32_t store, std::uint32_t slot) noexcept
        : serial_(serial), store_(store), slot_(slot) {}

    std::uint64_t serial_ = 0;
    std::uint32_t store_ = 0;
    std::uint32_t slot_ = 0;
};

} // namespace boost::delay_queue

template <>
struct std::hash<boost::delay_queue::Handle> {
    std::size_t operator()(boost::delay_queue::Handle const& handle) const noexcept {
        return hash_value(handle);
    }
};

#endif
