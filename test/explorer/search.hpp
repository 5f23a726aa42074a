// Runs a scenario under every schedule, and reports the first that fails.
//
// DELAY_QUEUE_PREEMPTIONS raises the bound. A failure prints a schedule; to replay it, run its test
// case alone with DELAY_QUEUE_SCHEDULE set to that.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_SEARCH_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_SEARCH_HPP

#include "../support/common.hpp"
#include "explorer.hpp"

#include <iostream>
#include <memory>
#include <optional>

namespace test {

struct Tally {
    static inline long long schedules = 0;
    static void teardown() { std::cout << schedules << " schedules explored\n"; }
};

// The first failing schedule and its fault, or nothing.
template <class Stage, class Scenario, class Setting>
std::optional<std::pair<std::string, std::string>> search(Setting setting, Scenario const& scenario,
                                                          std::string const& replay) {
    Choices choices(replay);
    do {
        // After a fault the fibers cannot be unwound through the core, so they are kept.
        static std::vector<std::shared_ptr<void>>& kept = *new std::vector<std::shared_ptr<void>>;
        auto const bound = knob("DELAY_QUEUE_PREEMPTIONS", 2) + Stage::extraPreemptions;
        auto world = std::make_shared<World>(choices, static_cast<int>(bound));
        auto stage = std::make_shared<Stage>(*world, setting);
        try {
            scenario(*stage);
            stage->run();
        } catch (Violation const& violation) {
            kept.insert(kept.end(), {world, stage});
            return std::pair(choices.text(), std::string(violation.what()));
        }
        ++Tally::schedules;
    } while (replay.empty() && choices.advance());
    return std::nullopt;
}

template <class Stage, class Scenario, class Setting>
void expectNoFault(Setting setting, Scenario const& scenario) {
    char const* const replay = std::getenv("DELAY_QUEUE_SCHEDULE"); // NOLINT(concurrency-mt-unsafe)
    auto const failure = search<Stage>(setting, scenario, replay != nullptr ? replay : "");
    BOOST_TEST(
        !failure,
        (failure ? failure->second + ": DELAY_QUEUE_SCHEDULE='" + failure->first + "'" : ""));
}

} // namespace test

#endif
