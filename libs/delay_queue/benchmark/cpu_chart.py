# Draws the share of a core that serving deadlines takes, against their rate.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import math
from typing import Any

RATES = {"1k": 1e3, "5k": 5e3, "20k": 2e4, "100k": 1e5, "500k": 5e5}
LEFT, RIGHT, TOP, BOTTOM = 60, 560, 40, 280


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#000") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(rows: list[dict[str, Any]]) -> str:
    def percents(kind: str, of_peer: bool = False) -> list[float]:
        by_title = {row["title"]: row for row in rows}
        found = [by_title[f"{kind} {name}/s, 1 consumer"] for name in RATES]
        figures = [row["peers"][row["best"]] if of_peer else row["ours"] for row in found]
        return [
            figure["median"] * rate / 1e7
            for figure, rate in zip(figures, RATES.values(), strict=True)
        ]

    lines = [
        ("the best blocking peer", "#888", percents("paced", of_peer=True)),
        ("DelayQueue", "#2b6cb0", percents("paced")),
        ("with a tolerance of 1 ms", "#2f855a", percents("tolerance")),
    ]
    lines.sort(key=lambda line: -line[2][-1])  # so that the names stand as the lines end
    most = 10 * math.ceil(max(max(values) for _, _, values in lines) / 10)
    xs = [LEFT + (RIGHT - LEFT) * math.log(rate / 1e3, 500) for rate in RATES.values()]

    def y_of(percent: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * percent / most

    parts = [text(10, 20, "Share of one core, by deadlines a second, with one consumer")]
    parts += [text(x, BOTTOM + 20, name, "middle") for x, name in zip(xs, RATES, strict=True)]
    for percent in range(0, most + 1, 10):
        parts.append(f'<path d="M{LEFT} {y_of(percent):.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y_of(percent) + 4, f"{percent}%", "end"))
    for place, (name, colour, values) in enumerate(lines):
        points = " ".join(f"{x:.0f},{y_of(value):.0f}" for x, value in zip(xs, values, strict=True))
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
        )
        parts.append(text(RIGHT + 20, TOP + 60 + 24 * place, name, colour=colour))
    size = 'width="760" height="315"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
