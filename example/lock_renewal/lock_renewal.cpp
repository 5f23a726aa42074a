// A Redis lock with a short life, kept alive by a periodic task during long work. If its holder
// stops or dies, the lock lapses by itself. If Redis goes away or stops answering, the holder
// learns of it before the lock can pass to anyone else. run.sh starts a server for it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../scheduler/scheduler.hpp"

#include <hiredis/hiredis.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <print>
#include <stdexcept>
#include <string>
#include <thread>

using namespace std::chrono_literals;

namespace {

using Clock = std::chrono::steady_clock;

constexpr int lifeInMs = 2000;
constexpr std::chrono::milliseconds life(lifeInMs);
constexpr auto margin = life / 4; // for the work to stop in, and for the server's clock to differ
constexpr timeval timeout{2, 0};  // of a command

// One client's connection, for one thread at a time. Any thread may call timeLeft().
class Client {
public:
    Client(char const* socket, char const* name)
        : context_(redisConnectUnixWithTimeout(socket, timeout)), name_(name) {
        if (!context_ || context_->err != 0 || redisSetTimeout(context_.get(), timeout) != REDIS_OK)
            throw std::runtime_error(std::string("no Redis server at ") + socket + ": " +
                                     (context_ ? context_->errstr : "out of memory"));
    }

    bool acquire() {
        auto const sent = Clock::now();
        return note(sent,
                    command("SET lock %s NX PX %d", name_, lifeInMs)->type == REDIS_REPLY_STATUS);
    }

    // One atomic step, so that it cannot extend a lock that has passed to someone else.
    bool renew() {
        char const* const script = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
                                   "return redis.call('PEXPIRE', KEYS[1], ARGV[2])";
        auto const sent = Clock::now();
        return note(sent, command("EVAL %s 1 lock %s %d", script, name_, lifeInMs)->integer == 1);
    }

    // How much longer the lock is certain to be this client's. It needs no answer from the server.
    [[nodiscard]] std::chrono::milliseconds timeLeft() const {
        return std::chrono::floor<std::chrono::milliseconds>(heldUntil_.load() - Clock::now());
    }

private:
    struct Free {
        void operator()(redisContext* context) const { redisFree(context); }
        void operator()(redisReply* reply) const { freeReplyObject(reply); }
    };

    // The lock's life may have begun as soon as the command was sent, however late the answer came.
    bool note(Clock::time_point sent, bool granted) {
        heldUntil_ = granted ? sent + life : sent;
        return granted;
    }

    template <class... Arguments>
    std::unique_ptr<redisReply, Free> command(char const* format, Arguments... arguments) {
        std::unique_ptr<redisReply, Free> reply(
            static_cast<redisReply*>(redisCommand(context_.get(), format, arguments...)));
        if (!reply)
            throw std::runtime_error(std::string("no answer from Redis: ") + context_->errstr);
        if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
        return reply;
    }

    std::unique_ptr<redisContext, Free> context_;
    char const* name_;
    std::atomic<Clock::time_point> heldUntil_ = Clock::now();
};

bool acquiresWithin(Client& client, std::chrono::milliseconds time) {
    for (auto const end = Clock::now() + time; Clock::now() < end;
         std::this_thread::sleep_for(50ms))
        if (client.acquire()) return true;
    return false;
}

// Work in short steps, each begun only while the lock is sure to outlast it.
bool workUnder(Client const& holder, std::chrono::milliseconds time) {
    for (auto const end = Clock::now() + time; Clock::now() < end;
         std::this_thread::sleep_for(10ms)) {
        if (auto const left = holder.timeLeft(); left < margin) {
            std::println("the lock is lost: stopping with {} ms of it left", left.count());
            return false;
        }
    }
    return true;
}

bool demonstrate(char const* socket) {
    Client holder(socket, "holder");
    Client rival(socket, "rival");
    if (!holder.acquire()) throw std::runtime_error("the lock is already held");
    std::println("the lock is acquired");

    // After an error a connection is of no more use, so the first one ends the renewals.
    example::Scheduler scheduler(1, [](std::exception_ptr const& error) {
        example::printError(error);
        return false;
    });
    auto const renew = [&] {
        if (!holder.renew()) throw std::runtime_error("the lock is no longer this client's");
    };
    auto const renewal = scheduler.scheduleAtFixedRate(renew, 0s, life / 10, example::Missed::skip);

    if (!workUnder(holder, 2 * life)) return false;
    if (rival.acquire()) throw std::runtime_error("the lock lapsed during the work");
    std::println("a lock of {} ms was held for twice that", lifeInMs);

    renewal.cancel();
    renewal.wait();
    if (!acquiresWithin(rival, 20 * life)) throw std::runtime_error("the lock never lapsed");
    std::println("it lapsed once the renewals stopped");
    return true;
}

} // namespace

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN); // a write to a server that has gone is then only an error
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    try {
        if (argc != 2) throw std::runtime_error("give the path of a Redis server's Unix socket");
        return demonstrate(argv[1]) ? 0 : 1;
    } catch (std::exception const& error) {
        std::println(stderr, "lock_renewal: {}", error.what());
        return 1;
    }
}
