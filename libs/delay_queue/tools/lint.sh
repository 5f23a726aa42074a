#!/usr/bin/env bash
# Checks the format and runs the linters, on all or the given files. --fix formats them.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test clang-22:clang-22 clang-format-22:clang-format-22 clang-tidy-22:clang-tidy-22 \
    shellcheck:shellcheck libbenchmark-dev:libbenchmark libhiredis-dev:libhiredis
need_conda lint ruff=0.16 mypy
linters=$conda/lint/bin
flags=(-std=c++23 -Iinclude -DBOOST_TEST_DYN_LINK -DBOOST_THREAD_VERSION=5)

fix=false
[[ ${1:-} != --fix ]] || { fix=true && shift; }
mapfile -t files < <(if (($# > 0)); then find "$@"; else find run .ci include libs test doc example; fi)

# on PATTERN COMMAND... runs COMMAND on the files that match, if there are any.
on() {
    printf '%s\n' "${files[@]}" | { grep -P "$1" || true; } | xargs -r "${@:2}"
}

# The scripts that drive the benchmark, the coverage and the mutants are not linted.
python='^(?!.*/(driver|publish|rows|coverage|mutants)\.py$).*\.py$'
ruff_options=(--quiet --no-cache --line-length 100)

if $fix; then
    on '\.[ch]pp$' clang-format-22 -i
    on "$python" "$linters/ruff" format "${ruff_options[@]}"
    exit
fi

on '\.[ch]pp$' clang-format-22 --dry-run --Werror
on '(^|/)run$|\.sh$' shellcheck -x
on "$python" "$linters/ruff" format --diff "${ruff_options[@]}"
on "$python" "$linters/ruff" check --select E,F,W,I,B,UP,SIM,ANN "${ruff_options[@]}"
on "$python" "$linters/mypy" --strict --no-error-summary --cache-dir .build/mypy

# forbid REASON FILES PATTERN fails if the code, less its comments, matches.
forbid() {
    local found
    found=$(on "$2" grep -HnP "^((?!//).)*($3)" || true)
    [[ -z $found ]] || fail "$1:"$'\n'"$found"
}

forbid "a name that is private to another library" '\.[ch]pp$' \
    '\b(?!delay_queue|example)\w+::(\w+_)?(detail|aux)\b|\bstd::_(?!Exit)|<bits/|<boost/(?!delay_queue/).*\bdetail/'
forbid "Qt has a macro of that name" '^(include|example/scheduler)/.*\.hpp$' \
    '\b(slots|signals|emit|foreach|forever)\b(?!\.hpp)'
forbid "windows.h has a macro of that name, so write (min)(...)" '^include/.*\.hpp$' '\b(min|max)\s*\('
forbid "it does not compile with -fno-exceptions" '^include/.*\.hpp$' \
    '\b(try|catch|throw)\b'

# An unqualified call in a template also finds the functions in its arguments' namespaces.
if [[ " ${files[*]}" == *" include/"* ]]; then
    calls=$(printf '#include <%s>\n' "$PWD"/include/boost/delay_queue/*.hpp |
        clang-22 "$(gcc_library_for_clang)" "${flags[@]}" -x c++ -fsyntax-only \
            -Xclang -ast-dump -Xclang -ast-dump-filter=boost::delay_queue - |
        sed -n "/(ADL) = '\(operator\|__\)/d; s/.*UnresolvedLookupExpr.*(ADL) = '\([^']*\)'.*/\1/p" | sort -u)
    [[ -z $calls ]] || fail "qualify these calls, or a user's function may get them:"$'\n'"$calls"
fi

# Misuse must be refused for the reason that its file states, in a few lines.
for source in "${files[@]}"; do
    [[ $source == test/compile_fail/*.cpp ]] || continue
    [[ -n ${precompiled:-} ]] ||
        g++ "${flags[@]}" test/support/precompiled.hpp -o "${precompiled:=.build/precompiled.hpp}.gch"
    cause=$(sed -n 's|^// The error must mention: ||p' "$source")
    errors=$(g++ "${flags[@]}" -include "$precompiled" -fsyntax-only -fno-diagnostics-show-caret \
        "$source" 2>&1) && fail "$source compiles"
    [[ -n $cause && $errors == *"$cause"* ]] || fail "$source does not mention '$cause': $errors"
    # An indented error is a part of the explanation.
    (($(grep -c '^[^ ].*error:' <<<"$errors") == 1)) || fail "$source gives several errors: $errors"
done

flags+=("$(gcc_library_for_clang)" -Iinclude/boost -DHEADER=delay_queue.hpp -Wall -Wextra -fno-caret-diagnostics)
clang-22 "${flags[@]}" -fpch-instantiate-templates test/support/precompiled.hpp -o .build/precompiled.pch
on '^(?!test/compile_fail/).*\.cpp$' -P "$jobs" -I{} clang-tidy-22 --quiet {} -- "${flags[@]}" \
    -include-pch .build/precompiled.pch
echo "Lint is clean"
