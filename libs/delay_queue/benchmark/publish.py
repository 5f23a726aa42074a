# Turns the benchmark's JSON into the manual's tables and charts.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import json
import shutil
import sys
from itertools import groupby
from pathlib import Path

import cpu_chart
from driver import number, with_spread

RESULTS = Path("doc/benchmark/results.json")
CHARTS = {"Throughput": "throughput.svg", "Lateness": "lateness.svg"}


def table(rows):
    further = "".join(f" |{name[0].upper()}{name[1:]}: ours, best" for name in rows[0]["also"])
    lines = [f'[cols="5,4,2,6{",3" * len(rows[0]["also"])}"]', "|===", f"|Row |Ours (min-max) |Ratio |Peers{further}", ""]
    for row in rows:
        peers = sorted(row["peers"].items(), key=lambda peer: peer[1]["median"])
        lines.append(f"|{row['title']} |{with_spread(row['ours'])} |{row['ratio']:.2f}x |"
                     + ", ".join(f"{name} {number(figure['median'])}" for name, figure in peers)
                     + "".join(f" |{number(ours)}, {number(best)}" for ours, best in row["also"].values()))
    return lines + ["|===", ""]


def calls_table(calls):
    headings = list(calls["size"])
    lines = [".Every call, ns per element", f'[cols="4,{len(headings)}*>1"]', "|===",
             "|Call " + " ".join(f"|{heading}" for heading in headings), ""]
    for name, cells in calls.items():
        lines.append(f"|{name} " + " ".join(f"|{number(cells[h]) if h in cells else ''}" for h in headings))
    return lines + ["|===", ""]


def chart(title, rows):
    """Each row has its own scale, so that it shows the ratio."""
    parts = [f'<text x="10" y="20" font-weight="bold">{title}: shorter is better, each row to its own scale</text>']
    for index, row in enumerate(rows):
        top = 36 + 38 * index
        bars = [("ours", row["ours"]["median"], "#2b6cb0"),
                (row["best"], row["peers"][row["best"]]["median"], "#b8b8b8")]
        parts.append(f'<text x="220" y="{top + 19}" text-anchor="end">{row["title"]}</text>')
        for place, (name, value, colour) in enumerate(bars):
            width = 380 * value / max(bar[1] for bar in bars)
            y = top + 15 * place
            parts.append(f'<rect x="230" y="{y}" width="{width:.1f}" height="14" fill="{colour}"/>'
                         f'<text x="{236 + width:.1f}" y="{y + 12}">{number(value)} {name}</text>')
    size = f'width="760" height="{42 + 38 * len(rows)}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
                      f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])


def main():
    if len(sys.argv) > 1:
        shutil.copy(sys.argv[1], RESULTS)
    report = json.loads(RESULTS.read_text())
    lines = ["// Written by ./run charts from results.json.", "",
             f"Measured on {'; '.join(filter(None, report['machine'].values()))}. "
             f"Each figure is the median of {report['repeats']} repeats.", ""]
    for group, members in groupby(report["rows"], lambda row: row["group"]):
        rows = list(members)
        if image := CHARTS.get(group.split(",")[0]):
            Path("doc/images", image).write_text(chart(group, rows))
            lines += [f"image::{image}[Ours beside the best peer]", ""]
        lines += [f".{group}", *table(rows)]
    Path("doc/images/cpu.svg").write_text(cpu_chart.draw(report["rows"]))
    if report["calls"]:
        lines += calls_table(report["calls"])
    RESULTS.with_name("tables.adoc").write_text("\n".join(lines))


main()
