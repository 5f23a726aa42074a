// A reconciler: workers bring each service to the number of replicas that is wanted of it.
//
// A change only names its service, and a worker reads the latest wish. So a burst of changes is one
// run, a change during a run is one more, and no service has two workers at once.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/keyed.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <print>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

using namespace std::chrono_literals;
using namespace boost::delay_queue;

// tag::reconciler[]
class Reconciler {
public:
    explicit Reconciler(std::function<void(std::string const&)> reconcile)
        : reconcile_(std::move(reconcile)) {}

    // False once it is stopping. A change starts the backoff afresh.
    bool changed(std::string const& name) {
        return queue_.offer(name, Attempt(), 10ms) != Queue::Offered::refused;
    }

    // Run this on each worker thread.
    void work() {
        while (auto lease = queue_.takeLease()) {
            try {
                reconcile_(lease.key());
            } catch (std::exception const& error) {
                std::println(stderr, "{}: {}", lease.key(), error.what());
                lease.retry(backoff(lease.value().failures++));
            }
        }
    }

    // Lets the workers finish for a while, and then sends them home.
    void stop(std::chrono::seconds grace) {
        queue_.close();
        queue_.awaitFinished(grace);
        queue_.halt();
    }

    // What was left undone, once the workers have been joined.
    std::vector<std::string> unfinished() {
        std::vector<Timed<std::pair<std::string, Attempt>>> entries;
        queue_.removeAllTo(entries);
        std::vector<std::string> names;
        for (auto& entry : entries) names.push_back(std::move(entry.value.first));
        return names;
    }

private:
    struct Attempt {
        int failures = 0;
    };
    using Queue = KeyedDelayQueue<std::string, Attempt>;

    static std::chrono::duration<double> backoff(int failures) {
        return std::min<std::chrono::duration<double>>(5ms * std::exp2(failures), 5min);
    }

    std::function<void(std::string const&)> reconcile_;
    Queue queue_;
};
// end::reconciler[]

// What is reconciled here. The database turns down its first three requests.
class Cluster {
public:
    struct Service {
        int wanted = 0;
        int running = 0;
        int runs = 0;
    };

    void want(std::string const& name, int replicas) {
        std::lock_guard const lock(mutex_);
        services_[name].wanted = replicas;
    }

    void scale(std::string const& name) {
        std::lock_guard const lock(mutex_);
        Service& service = services_.at(name);
        if (++service.runs <= 3 && name == "database") throw std::runtime_error("busy");
        service.running = service.wanted;
    }

    std::map<std::string, Service> services() {
        std::lock_guard const lock(mutex_);
        return services_;
    }

private:
    std::mutex mutex_;
    std::map<std::string, Service> services_;
};

int main() {
    Cluster cluster;
    Reconciler reconciler([&](std::string const& name) { cluster.scale(name); });
    bool isRight = true;
    for (int replicas = 1; replicas <= 1000; ++replicas) {
        for (char const* name : {"cache", "database", "mail", "web"}) {
            cluster.want(name, replicas);
            isRight &= reconciler.changed(name);
        }
    }

    std::vector<std::thread> workers;
    for (int i = 0; i < 3; ++i) workers.emplace_back([&] { reconciler.work(); });
    reconciler.stop(60s);
    for (auto& worker : workers) worker.join();

    for (auto const& [name, service] : cluster.services()) {
        std::println("{}: 1000 changes, {} run(s), {} replicas", name, service.runs,
                     service.running);
        isRight &= service.running == 1000 && service.runs == (name == "database" ? 4 : 1);
    }
    return isRight && reconciler.unfinished().empty() ? 0 : 1;
}
