// The groups of one execution context. They are reused, and last as long as it does, so a handler
// can refer to one after the queue and the operations have gone.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_POOL_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_POOL_HPP

#include <boost/delay_queue/detail/asio/group.hpp>

#include <boost/asio/execution_context.hpp>

#include <list>
#include <mutex>
#include <vector>

namespace boost::delay_queue::detail {

template <class Sync, class Clock>
class GroupPool final : public asio::execution_context::service {
public:
    static inline asio::execution_context::id id;

    // Services end newest first. Making a timer here has this one end before those of timers.
    explicit GroupPool(asio::execution_context& owner) : service(owner) { grow(); }

    Group<Sync, Clock>& acquire() {
        std::lock_guard const lock(mutex_);
        if (unused_.empty()) grow();
        Group<Sync, Clock>& group = *unused_.back();
        unused_.pop_back();
        return group;
    }

    void release(Group<Sync, Clock>& group) noexcept {
        std::lock_guard const lock(mutex_);
        unused_.push_back(&group);
    }

    // Asio shuts a context down only when no other thread is using it.
    [[nodiscard]] bool isShutDown() const noexcept { return isShutDown_; }

private:
    void shutdown() override {
        isShutDown_ = true;
        for (auto& group : all_) group.close();
    }

    void grow() {
        if (unused_.capacity() == all_.size())
            unused_.reserve(2 * all_.size() + 1); // for release()
        unused_.push_back(&all_.emplace_back(context()));
    }

    bool isShutDown_ = false;
    Sync::Mutex mutex_;
    std::list<Group<Sync, Clock>> all_;
    std::vector<Group<Sync, Clock>*> unused_;
};

} // namespace boost::delay_queue::detail

#endif
