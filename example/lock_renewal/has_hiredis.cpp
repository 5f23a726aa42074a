// Builds only where hiredis is installed.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <hiredis/hiredis.h>

int main() { redisFree(nullptr); }
