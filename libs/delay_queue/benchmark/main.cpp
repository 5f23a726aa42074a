// The C++ side of the benchmark.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "harness.hpp"

int main(int argc, char** argv) {
    // Until a second thread has started, glibc's locks and shared_ptr skip their atomic steps.
    bench::onThreads(1, [](int) {});
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
