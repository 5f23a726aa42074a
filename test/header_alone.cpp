// Compiled once for each HEADER, to show that it stands alone.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#define QUOTE(text) #text
#define QUOTED(macro) QUOTE(macro)

#include QUOTED(HEADER)
