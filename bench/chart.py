#!/usr/bin/env python3
"""Draws the results of `trefoil-compare --json` as SVG, and prints their table in Markdown.

A row is a group of cases. Each dot is one case: the first contestant's time over that of the
fastest of the others. The bar ends at their geometric mean.
"""

import argparse
import json
import math
import statistics
import sys
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

WIDTH, LEFT, RIGHT, ROW, LINE = 820, 130, 730, 30, 17
FASTER, SLOWER, INK = "#2b7bba", "#d1495b", "#222"

Cases = dict[str, dict[str, dict[str, Any]]]


def ratios(cases: Cases, subject: str, peers: list[str]) -> dict[str, dict[str, float]]:
    """By group and case, against the fastest of the peers that got the case right."""
    groups: dict[str, dict[str, float]] = {}
    for case, results in cases.items():
        times = {name: result["seconds"] for name, result in results.items()
                 if result["status"] == "ok" and result["seconds"] > 0}
        if subject in times and (others := [times[peer] for peer in peers if peer in times]):
            group, _, name = case.partition("/")
            groups.setdefault(group, {})[name] = times[subject] / min(others)
    return groups


def figure(ratio: float) -> str:
    return f"{ratio:.{3 if ratio < 0.1 else 2}f}"


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return (f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}">'
            f"{escape(''.join(c for c in words if c.isprintable()))}</text>")


def draw(devices: dict[str, str], groups: dict[str, dict[str, float]]) -> str:
    subject, *peers = devices
    powers = [math.log2(ratio) for group in groups.values() for ratio in group.values()]
    low, high = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low)

    top = 58
    bottom = top + ROW * len(groups)
    parts = [text(12, 22, f"Time of {subject} over the fastest of {', '.join(peers)}",
                  weight="bold"),
             text(12, 40, "Less is faster. A dot is a case; a bar ends at the geometric mean."),
             text(WIDTH - 12, top - 4, "mean", "end")]
    for power in range(low, high + 1):
        x = place(2.0 ** power)
        parts += [f'<path d="M{x:.1f} {top}V{bottom}" stroke="{"#ddd" if power else INK}"/>',
                  text(x, bottom + LINE, f"1/{2 ** -power}" if power < 0 else f"{2 ** power}",
                       "middle")]
    for row, (name, group) in enumerate(groups.items()):
        y, mean = top + ROW * (row + 0.5), statistics.geometric_mean(group.values())
        parts += [text(LEFT - 12, y + 4, name, "end"), text(WIDTH - 12, y + 4, figure(mean), "end"),
                  f'<path d="M{place(1):.1f} {y}H{place(mean):.1f}" stroke-width="{ROW - 8}" '
                  f'stroke="{FASTER if mean <= 1 else SLOWER}" opacity="0.22"/>']
        # Neighbouring dots lie at different heights, so that none hides another.
        for index, ratio in enumerate(sorted(group.values())):
            lift = (index * 2 % 5 - 2) * 3.5 if len(group) > 12 else 0
            parts.append(f'<circle cx="{place(ratio):.1f}" cy="{y + lift}" r="2.5" '
                         f'fill="{FASTER if ratio <= 1 else SLOWER}"/>')
    for index, (name, device) in enumerate(devices.items()):
        parts.append(text(12, bottom + LINE * (index + 2.6), f"{name}: {device}"[:125]))
    height = bottom + LINE * (len(devices) + 3)
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
                      f'width="{WIDTH}" font-family="sans-serif" font-size="12" fill="{INK}">',
                      f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
                      *parts, "</svg>\n"])


def tabulate(cases: Cases, subject: str, peers: list[str]) -> str:
    against = [ratios(cases, subject, [peer]) for peer in peers if len(peers) > 1]
    heads = [*peers, "Fastest"] if against else peers
    lines = [f"| Group | Cases | {' | '.join(heads)} | Worst case |",
             f"|---|---:|{'---:|' * len(heads)}---|"]
    fastest = ratios(cases, subject, peers)
    for name, group in fastest.items():
        means = [figure(statistics.geometric_mean(groups[name].values())) if name in groups else ""
                 for groups in [*against, fastest]]
        worst = max(group, key=group.__getitem__)
        lines.append(f"| `{name}` | {len(group)} | {' | '.join(means)} | "
                     f"{figure(group[worst])}, `{worst}` |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the JSON file")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_bytes())
        subject, *peers = results["devices"]
        groups = ratios(results["cases"], subject, peers)
        if not groups:
            sys.exit("No case has a time from the first contestant and from another.")
        arguments.chart.write_text(draw(results["devices"], groups), encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, KeyError, TypeError, AttributeError):
        sys.exit(f"{arguments.results} does not hold results of trefoil-compare.")
    print(tabulate(results["cases"], subject, peers))


if __name__ == "__main__":
    main()
