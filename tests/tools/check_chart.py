#!/usr/bin/env python3
"""Checks bench/chart.py on results whose means are known."""
import json
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from tool_test import ToolTest

CHART = str(Path(__file__).resolve().parents[2] / "bench/chart.py")


class Chart(ToolTest):
    def test_cases_are_compared_with_their_fastest_right_peer(self) -> None:
        times = {"a/one": (1, 4, 16), "a/two": (4, 0, 1), "a/alone": (1, 0, 0), "b/bad": (0, 1, 1)}
        names = ["ours", "x", "y"]
        (self.folder / "results").write_text(json.dumps({
            "devices": dict.fromkeys(names, "<A & B>"),
            "cases": {case: {name: {"status": "ok" if time else "wrong", "seconds": time}
                             for name, time in zip(names, row)} for case, row in times.items()}}))
        table = self.start(sys.executable, CHART, "results", "chart.svg").stdout.splitlines()
        self.assertEqual(table[2:], ["| `a` | 2 | 0.25 | 0.50 | 1.00 | 4.00, `two` |"])
        chart = ElementTree.parse(self.folder / "chart.svg")
        ticks = {text.text: text.get("x") for text in chart.iterfind("{*}text")}
        self.assertEqual([dot.get("cx") for dot in chart.iterfind("{*}circle")],
                         [ticks["1/4"], ticks["4"]])
        self.start(sys.executable, CHART, "chart.svg", "other.svg", status=1)


unittest.main()
