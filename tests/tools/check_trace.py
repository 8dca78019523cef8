#!/usr/bin/env python3
"""Checks TREFOIL_TRACE and TREFOIL_STATS on the programs of traced.c.

    check_trace.py TRACED_PROGRAM [unittest's arguments]
"""
import json
import os
import re
import subprocess
import sys
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from tool_test import ToolTest

PROGRAM = os.path.abspath(sys.argv.pop(1))
Event = dict[str, Any]


def named(events: list[Event], name: str) -> list[Event]:
    return [event for event in events if event["name"] == name]


class Trace(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.path = self.folder / "trace.json"
        self.variables["TREFOIL_TRACE"] = str(self.path)

    def load(self, path: Path | None = None) -> list[Event]:
        """Also checks the format: the fields, and that the spans of each row nest."""
        text = (path or self.path).read_text(encoding="utf-8")
        events: list[Event] = json.loads(text, parse_float=Decimal)["traceEvents"]
        rows = {(event["pid"], event["tid"]) for event in named(events, "thread_name")}
        for event in events:
            fields = {"M": "", "i": "cat ts", "X": "cat ts dur"}[event["ph"]]
            self.assertEqual(set(event), {"name", "ph", "pid", "tid", "args", *fields.split()})
        ends: dict[tuple[int, int], list[Decimal]] = {row: [] for row in rows}
        spans = [event for event in events if event["ph"] == "X"]
        for span in sorted(spans, key=lambda span: (span["ts"], -span["dur"])):
            stack = ends[span["pid"], span["tid"]]
            while stack and stack[-1] <= span["ts"]:
                stack.pop()
            stack.append(span["ts"] + span["dur"])
            self.assertEqual(stack[-1], min(stack), span)
        return events

    def test_commands_have_their_profiling_times(self) -> None:
        output = self.start(PROGRAM, "profiled").stdout
        expected = [(name, int(queued), int(start), int(end)) for name, queued, start, end in
                    re.findall(r"times (.*) (\d+) (\d+) (\d+)", output)]
        self.assertEqual(len(expected), 5)
        events = self.load()
        commands = [event for event in events if "queued" in event["args"]]
        self.assertEqual(expected, [(c["name"], c["args"]["queued"] * 1000, c["ts"] * 1000,
                                     (c["ts"] + c["dur"]) * 1000) for c in commands])
        self.assertEqual([c["args"].get("bytes") for c in commands], [4000, None, None, None, 2000])
        self.assertEqual(commands[1]["args"]["global_size"], [1000, 1, 1])
        self.assertEqual(commands[1]["args"]["local_size"], [10, 1, 1])
        for call, command in zip(named(events, "clEnqueueNDRangeKernel"), commands[1:4],
                                 strict=True):
            self.assertTrue(call["ts"] <= command["args"]["queued"] <= call["ts"] + call["dur"])

    def test_builds_tell_of_the_cache(self) -> None:
        for is_cached in False, True:
            self.start(PROGRAM, "profiled", XDG_CACHE_HOME=str(self.folder))
            events = self.load()
            builds = [event for event in events if event.get("cat") == "build"]
            self.assertEqual(named(builds, "compile source")[0]["args"]["cached"], is_cached)
            self.assertEqual(named(builds, "lower to NIR")[0]["args"]["kernel"], "größe")
            self.assertEqual(len(named(events, "clBuildProgram")), 1)

    @unittest.skipUnless(os.environ.get("TREFOIL_DEVICES") == "cpu", "Mesa's drivers do not")
    def test_only_used_kernels_compile_and_ahead_of_their_turn(self) -> None:
        self.start(PROGRAM, "compiles_ahead", XDG_CACHE_HOME=str(self.folder))
        events = self.load()
        threads = {event["tid"]: event["args"]["name"] for event in named(events, "thread_name")}
        self.assertEqual(
            sorted((event["args"]["kernel"], threads[event["tid"]])
                   for event in events if event["name"].startswith("make ")),
            [("queued", "trefoil-compile"), ("recorded", "trefoil-compile")])

    def test_statistics_are_the_sums_of_the_trace(self) -> None:
        table = self.start(PROGRAM, "profiled", TREFOIL_STATS="1").stderr
        total = int(sum(event["dur"] for event in named(self.load(), "größe")))
        self.assertRegex(table, rf"\n +3 +{total // 1000}\.{total % 1000:03} .* größe \[")
        self.assertRegex(table, r"\n +1 .* 4000  write buffer \[")
        self.assertRegex(table, r"\n +1 .* [01]  compile source\n")

    def test_nothing_is_written_unasked(self) -> None:
        self.assertNotIn("trefoil:", self.start(PROGRAM, "profiled", TREFOIL_TRACE="").stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_queues_without_profiling_and_extensions(self) -> None:
        self.start(PROGRAM, "unprofiled")
        events = self.load()
        for name in "marker", "clRetainCommandBufferKHR", "CL_PROFILING_INFO_NOT_AVAILABLE":
            self.assertEqual(len(named(events, name)), 1, name)

    def test_names_stay_text(self) -> None:
        alias = self.folder / os.fsdecode(b'"\x1b\xfe\n')
        alias.symlink_to(PROGRAM)
        table = self.start(str(alias), "odd_names", TREFOIL_STATS="1").stderr
        self.assertIn('statistics of "??? (process', table)
        events = self.load()
        self.assertEqual(named(events, "process_name")[0]["args"]["name"], '"\x1b\ufffd\n')
        self.assertEqual(named(events, "thread_name")[0]["args"]["name"], 'a"\\\n' + 3 * "\ufffd")
        self.assertIn('"}\n\x1b[2J' + 5 * "\ufffd" + "é",
                      named(events, "CL_INVALID_KERNEL_NAME")[0]["args"]["reason"])

    @unittest.skipUnless(os.environ.get("TREFOIL_DEVICES") == "cpu", "a child needs a host device")
    def test_a_forked_child_is_a_process_of_its_own(self) -> None:
        self.start(PROGRAM, "forks")
        counts = Counter(event["pid"] for event in named(self.load(), "marker"))
        self.assertEqual(sorted(counts.values()), [2, 5])
        self.start(PROGRAM, "forks", TREFOIL_TRACE="each-%p.json")
        self.assertEqual(sorted(len(named(self.load(path), "marker"))
                                for path in self.folder.glob("each-*")), [2, 5])

    def test_processes_share_a_file_that_the_next_run_empties(self) -> None:
        processes = [subprocess.Popen([PROGRAM, "waits_for_input"], env=self.variables,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      stderr=subprocess.DEVNULL)
                     for _ in range(2)]
        for process in processes:
            assert process.stdout and process.stdout.readline()
        for process in processes:
            assert process.stdin
            process.stdin.close()
        for process in processes:
            with process:
                self.assertEqual(process.wait(), 0)
        self.assertEqual(Counter(event["pid"] for event in named(self.load(), "marker")),
                         {process.pid: 2000 for process in processes})
        self.start(PROGRAM, "unprofiled")
        self.assertEqual(len(named(self.load(), "process_name")), 1)

    def test_a_long_run_keeps_nothing_in_memory(self) -> None:
        self.start(PROGRAM, "long_run", TREFOIL_STATS="1")
        self.assertEqual(self.path.read_bytes().count(b'"clFlush"'), 100000)

    def test_a_killed_process_leaves_a_trace(self) -> None:
        self.start(PROGRAM, "is_killed", status=-9)
        self.assertGreater(len(self.load()), 4000)

    def test_a_file_that_cannot_be_written_costs_one_warning(self) -> None:
        os.mkfifo(self.folder / "pipe")
        for path in "missing/trace.json", ".", "pipe", "x" * 5000:
            result = self.start(PROGRAM, "unprofiled", TREFOIL_TRACE=path)
            self.assertEqual(result.stderr.count("TREFOIL_TRACE: cannot write"), 1, path)
        result = self.start("sh", "-c", 'ulimit -f 2000; exec "$0" long_run', PROGRAM)
        self.assertEqual(result.stderr.count("File too large"), 1)
        self.assertTrue(self.load())


unittest.main()
