// What each asynchronous operation waits for, what it does then, and what it tells its handler.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_ATTEMPTS_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_ATTEMPTS_HPP

#include <utility> // Asio 1.74 uses it without including it

#include <boost/config.hpp>
#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/detail/wait/goal.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/lease.hpp>

#include <boost/asio/error.hpp>
#include <boost/system/error_code.hpp>
#include <boost/system/system_error.hpp>

#include <new>
#include <optional>

namespace boost::delay_queue::detail {

// Calls `f`, and turns a lack of memory or of some other resource into an error code.
template <class F>
system::error_code errorFrom(F f) {
    system::error_code result;
    BOOST_TRY { f(); }
    BOOST_CATCH(std::bad_alloc const&) { result = asio::error::no_memory; }
#ifndef BOOST_NO_EXCEPTIONS // without them the macro declares no variable
    BOOST_CATCH(system::system_error const& error) { result = error.code(); }
#endif
    BOOST_CATCH_END
    return result;
}

// In each, make() is called under the lock once the goal is reached, and complete() in any case.

template <class E, class Allocator>
struct TakeAttempt {
    using Core = detail::Core<E, Allocator>;
    using Goal = DueHead;
    using Signature = void(system::error_code, std::optional<E>);

    system::error_code make(Core& /*core*/, Core::Transaction& transaction) {
        if (Index const head = transaction->nextOut(); head != noSlot)
            transaction.handOver(head, [this](E&& source) { element.emplace(std::move(source)); });
        return {};
    }

    template <class Handler>
    void complete(Handler& handler, system::error_code error) {
        std::move(handler)(error, std::move(element));
    }

    std::optional<E> element{};
};

template <class E, class Allocator>
struct LeaseAttempt {
    using Core = detail::Core<E, Allocator>;
    using Goal = DueHead;
    using Signature = void(system::error_code, BasicLease<E, Allocator>);

    system::error_code make(Core& core, Core::Transaction& transaction) noexcept {
        lease = BasicLease<E, Allocator>(core, transaction, transaction->nextOut());
        return {};
    }

    template <class Handler>
    void complete(Handler& handler, system::error_code error) {
        std::move(handler)(error, std::move(lease));
    }

    BasicLease<E, Allocator> lease{};
};

template <class E, class Allocator>
struct PutAttempt {
    using Core = detail::Core<E, Allocator>;
    using Goal = FreePlace;
    using Signature = void(system::error_code, Handle, std::optional<E>);

    system::error_code make(Core& /*core*/, Core::Transaction& transaction) {
        return detail::errorFrom([&] { handle = transaction.offer(std::move(element)); });
    }

    template <class Handler>
    void complete(Handler& handler, system::error_code error) {
        std::optional<E> refused;
        if (!handle) refused.emplace(std::move(element));
        std::move(handler)(error, Handle(handle), std::move(refused));
    }

    E element;
    Handle handle{};
};

} // namespace boost::delay_queue::detail

#endif
