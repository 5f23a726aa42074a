// Joins an operation to its handler's cancellation slot, which Asio has since Boost 1.77.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_CANCELLATION_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_CANCELLATION_HPP

#include <utility> // Asio 1.74 uses it without including it

#include <boost/asio/version.hpp>

#if BOOST_ASIO_VERSION >= 102000
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/cancellation_type.hpp>
#endif

namespace boost::delay_queue::detail {

#if BOOST_ASIO_VERSION >= 102000

// When a context is destroyed, either the operation or the signal may go first. So each end of the
// link tells the other.
template <class Operation>
class CancellationLink {
public:
    CancellationLink() = default;
    CancellationLink(CancellationLink const&) = delete;
    CancellationLink& operator=(CancellationLink const&) = delete;

    ~CancellationLink() {
        if (inSlot_ != nullptr) inSlot_->link = nullptr;
    }

    template <class Handler>
    void connect(Handler const& handler, Operation& operation) {
        auto slot = asio::get_associated_cancellation_slot(handler);
        if (slot.is_connected()) inSlot_ = &slot.template emplace<InSlot>(*this, operation);
    }

    template <class Handler>
    void disconnect(Handler const& handler) noexcept {
        if (inSlot_ != nullptr) asio::get_associated_cancellation_slot(handler).clear();
    }

private:
    struct InSlot {
        InSlot(CancellationLink& other, Operation& target) noexcept
            : link(&other), operation(&target) {}
        InSlot(InSlot const&) = delete;
        InSlot& operator=(InSlot const&) = delete;

        ~InSlot() {
            if (link != nullptr) link->inSlot_ = nullptr;
        }

        // An operation has no effect until it completes, so it can honour every type.
        void operator()(asio::cancellation_type type) const noexcept {
            if (link != nullptr && type != asio::cancellation_type::none) operation->cancel();
        }

        CancellationLink* link;
        Operation* operation;
    };

    InSlot* inSlot_ = nullptr;
};

#else

template <class Operation>
struct CancellationLink {
    template <class Handler>
    void connect(Handler const& /*handler*/, Operation& /*operation*/) noexcept {}
    template <class Handler>
    void disconnect(Handler const& /*handler*/) noexcept {}
};

#endif

} // namespace boost::delay_queue::detail

#endif
