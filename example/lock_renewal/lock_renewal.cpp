// A Redis lock with a short life, kept alive by a periodic task during long work. If its holder
// stops or dies, the lock lapses by itself. run.sh starts a server for it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../scheduler/scheduler.hpp"

#include <hiredis/hiredis.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

using namespace std::chrono_literals;

namespace {

constexpr int lifeInMs = 1500;
constexpr std::chrono::milliseconds life(lifeInMs);

// One client's connection, for one thread at a time.
class Client {
public:
    Client(char const* socket, char const* name) : context_(redisConnectUnix(socket)), name_(name) {
        if (!context_ || context_->err != 0)
            throw std::runtime_error(std::string("no Redis server at ") + socket + ": " +
                                     (context_ ? context_->errstr : "out of memory"));
    }

    bool acquire() {
        return command("SET lock %s NX PX %d", name_, lifeInMs)->type == REDIS_REPLY_STATUS;
    }

    // One atomic step, so that it cannot extend a lock that has passed to someone else.
    bool renew() {
        char const* const script = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
                                   "return redis.call('PEXPIRE', KEYS[1], ARGV[2])";
        return command("EVAL %s 1 lock %s %d", script, name_, lifeInMs)->integer == 1;
    }

private:
    struct Free {
        void operator()(redisContext* context) const { redisFree(context); }
        void operator()(redisReply* reply) const { freeReplyObject(reply); }
    };

    template <class... Arguments>
    std::unique_ptr<redisReply, Free> command(char const* format, Arguments... arguments) {
        std::unique_ptr<redisReply, Free> reply(
            static_cast<redisReply*>(redisCommand(context_.get(), format, arguments...)));
        if (!reply) throw std::runtime_error(context_->errstr);
        if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
        return reply;
    }

    std::unique_ptr<redisContext, Free> context_;
    char const* name_;
};

bool acquiresWithin(Client& client, std::chrono::milliseconds time) {
    for (auto const end = std::chrono::steady_clock::now() + time;
         std::chrono::steady_clock::now() < end; std::this_thread::sleep_for(50ms)) {
        if (client.acquire()) return true;
    }
    return false;
}

void demonstrate(char const* socket) {
    Client holder(socket, "holder");
    Client rival(socket, "rival");
    if (!holder.acquire()) throw std::runtime_error("the lock is already held");

    example::Scheduler scheduler;
    auto const renew = [&] {
        if (!holder.renew()) throw std::runtime_error("the lock was lost");
    };
    auto const renewal = scheduler.scheduleAtFixedRate(renew, 0s, life / 10, example::Missed::skip);

    if (acquiresWithin(rival, 2 * life))
        throw std::runtime_error("the lock lapsed during the work");
    std::cout << "a lock of " << lifeInMs << " ms was held for twice that\n";

    renewal.cancel();
    renewal.wait();
    if (!acquiresWithin(rival, 20 * life)) throw std::runtime_error("the lock never lapsed");
    std::cout << "it lapsed once the renewals stopped\n";
}

} // namespace

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::runtime_error("give the path of a Redis server's Unix socket");
        demonstrate(argv[1]);
    } catch (std::exception const& error) {
        std::cerr << "lock_renewal: " << error.what() << '\n';
        return 1;
    }
}
