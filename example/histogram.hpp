// A text histogram of lateness, for the pipeline example.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_EXAMPLE_HISTOGRAM_HPP
#define BOOST_DELAY_QUEUE_EXAMPLE_HISTOGRAM_HPP

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <print>
#include <string>

namespace example {

class Histogram {
public:
    void add(std::chrono::nanoseconds lateness) {
        ++std::ranges::find_if(rows_, [&](Row const& row) { return lateness < row.limit; })->count;
    }

    [[nodiscard]] std::size_t early() const { return rows_.front().count; }

    void print() const {
        auto const most = std::ranges::max(rows_, {}, &Row::count).count;
        for (Row const& row : rows_) {
            std::string const bar((row.count * 50 + most - 1) / std::max(most, 1UZ), '#');
            std::println("{:>12}{:7} {}", row.label, row.count, bar);
        }
    }

private:
    using Micros = std::chrono::microseconds;

    struct Row {
        char const* label;
        std::chrono::nanoseconds limit;
        std::size_t count = 0;
    };

    std::array<Row, 8> rows_{{{"early", Micros(0)},
                              {"< 10 us", Micros(10)},
                              {"< 30 us", Micros(30)},
                              {"< 100 us", Micros(100)},
                              {"< 300 us", Micros(300)},
                              {"< 1 ms", Micros(1'000)},
                              {"< 10 ms", Micros(10'000)},
                              {"longer", std::chrono::nanoseconds::max()}}};
};

} // namespace example

#endif
