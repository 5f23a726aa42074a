// An allocator that keeps count, and can be made to fail.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_ALLOCATOR_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_ALLOCATOR_HPP

#include <cstddef>
#include <functional>
#include <memory>

namespace test {

struct Account {
    std::size_t bytes = 0;
    std::size_t allocations = 0;
    std::function<void()> beforeAllocating = [] {};
};

template <class T>
struct Accounted {
    using value_type = T;
    static constexpr std::size_t size = sizeof(T); // NOLINT(bugprone-sizeof-expression): any T

    explicit Accounted(Account& target) noexcept : account(&target) {}
    template <class U>
    explicit Accounted(Accounted<U> const& other) noexcept : account(other.account) {}

    T* allocate(std::size_t count) {
        account->beforeAllocating();
        account->bytes += count * size;
        ++account->allocations;
        return std::allocator<T>().allocate(count);
    }

    void deallocate(T* pointer, std::size_t count) noexcept {
        account->bytes -= count * size;
        std::allocator<T>().deallocate(pointer, count);
    }

    bool operator==(Accounted const&) const = default;

    Account* account;
};

} // namespace test

#endif
