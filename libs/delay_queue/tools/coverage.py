# Sums gcov's JSON over the headers, with all instantiations of a template counted as one.
#
# A line with branches counts as two outcomes for each condition, and edges that only exceptions
# take are left out.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import json
import sys
from collections import defaultdict

lines = defaultdict(bool)
branches = defaultdict(bool)
for report in filter(str.strip, sys.stdin):
    for file in json.loads(report)["files"]:
        name = file["file"].partition("include/boost/delay_queue/")[2]
        for line in file["lines"] if name else []:
            place = (name, line["line_number"])
            lines[place] |= line["count"] > 0
            edges = line["branches"]
            pairs = [edges[i:i + 2] for i in range(0, len(edges), 2)]
            decisions = [edge for pair in pairs if not any(e["throw"] for e in pair) for edge in pair]
            for number, edge in enumerate(decisions):
                branches[(*place, number)] |= edge["count"] > 0

for title, table in (("lines", lines), ("branches", branches)):
    missed = sorted({key[:2] for key, reached in table.items() if not reached})
    print(f"{title}: {sum(table.values())} of {len(table)} ({sum(table.values()) / len(table):.1%})")
    for name, number in missed:
        print(f"  {name}:{number}")
