#!/usr/bin/env bash
# Checks the format, runs clang-tidy and shellcheck. With --fix, formats the sources.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test clang-format-19:clang-format-19 clang-tidy-19:clang-tidy-19 shellcheck:shellcheck \
    libbenchmark-dev:libbenchmark libhiredis-dev:libhiredis
mapfile -t sources < <(find include libs test doc example -name '*.[ch]pp')

if [[ ${1:-} == --fix ]]; then exec clang-format-19 -i "${sources[@]}"; fi
clang-format-19 --dry-run --Werror "${sources[@]}"
shellcheck -x run .ci/run libs/delay_queue/tools/*.sh

# Misuse must be refused for the reason that its file states, in a few lines.
for source in test/compile_fail/*.cpp; do
    cause=$(sed -n 's|^// The error must mention: ||p' "$source")
    errors=$(g++ -std=c++20 -fsyntax-only -fno-diagnostics-show-caret -Iinclude "$source" 2>&1) &&
        fail "$source compiles"
    [[ -n $cause && $errors == *"$cause"* ]] || fail "$source does not mention '$cause': $errors"
    (($(grep -c 'error:' <<<"$errors") == 1)) || fail "$source gives several errors: $errors"
done

printf '%s\n' "${sources[@]}" | grep '\.cpp$' | grep -v compile_fail |
    xargs -P "$jobs" -I{} clang-tidy-19 --quiet {} -- -std=c++20 -Iinclude -Iinclude/boost -Wall -Wextra \
        -DBOOST_TEST_DYN_LINK -DBOOST_TEST_MODULE=lint -DHEADER=delay_queue.hpp \
        -DBOOST_THREAD_VERSION=5 -fno-caret-diagnostics
echo "Lint is clean"
