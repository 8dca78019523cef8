#!/usr/bin/env python3
"""Checks that GDB and perf name the kernels of `cpu`, and their lines.

    check_symbols.py RUN_FILE STRIP [unittest's arguments]
"""
import os
import shutil
import stat
import sys
import unittest
from pathlib import Path

from tool_test import ToolTest

RUN_FILE, STRIP = os.path.abspath(sys.argv.pop(1)), os.path.abspath(sys.argv.pop(1))

FAULTING = """\
__attribute__((noinline)) void poke(global int *x, long far)
{
   x[far] = 1;
}
kernel void stray(global int *x)
{
   poke(x, x[0] + (1L << 50));
}
"""

BUSY = """\
kernel void busy(global int *x)
{
   uint state = get_global_id(0);
   for (int i = 0; i < 2000000; i++) state = (state * 1664525 + 1013904223) ^ state >> 7;
   x[get_global_id(0)] = state;
}
"""


class Symbols(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.variables |= {"PROGRAM": "program.cl", "XDG_CACHE_HOME": str(self.folder / "cache"),
                           "HOME": str(self.folder), "DEBUGINFOD_URLS": ""}

    def backtrace(self, **variables: str) -> str:
        if not shutil.which("gdb") or self.start("gdb", "-batch", "-ex", "run", "true",
                                                 status=None).returncode:
            self.skipTest("GDB cannot run here")
        (self.folder / "program.cl").write_text(FAULTING)
        return self.start("gdb", "-nx", "-batch", "-ex", "run", "-ex", "backtrace", RUN_FILE,
                          status=0, **variables).stdout

    def test_gdb_names_new_and_cached_code(self) -> None:
        for _ in range(2):
            self.assertRegex(self.backtrace(), r"#0 .* in stray \(\)\n#1 .* run_groups ")

    def test_gdb_shows_lines_and_calls(self) -> None:
        self.assertRegex(self.backtrace(OPTIONS="-g"), r"stray \(\) at program.cl:3\n3\s+x\[far\]")
        self.assertRegex(self.backtrace(TREFOIL_DEBUG="lines,calls"),
                         r"#0 .*stray::poke \(\) at program.cl:3\n"
                         r"#1 .* stray \(\) at program.cl:7\n#2 .* run_groups ")

    def test_gdb_finds_code_through_a_stripped_library(self) -> None:
        vendors = Path(self.variables["OCL_ICD_VENDORS"])
        library = Path((vendors / "trefoil.icd").read_text().strip())
        self.start(STRIP, str(library), "-o", library.name)
        (self.folder / "trefoil").symlink_to(library.with_name("trefoil"))
        (self.folder / "trefoil.icd").write_text(f"{self.folder / library.name}\n")
        self.assertRegex(self.backtrace(OCL_ICD_VENDORS=f"{self.folder}/"), r"#0 .* in stray \(\)")

    def test_perf_names_new_and_cached_code_and_lines(self) -> None:
        record = ["perf", "record", "--event=cpu-clock:u", "--freq=500", "--output=perf.data"]
        if not shutil.which("perf") or self.start(*record, "true", status=None).returncode:
            self.skipTest("perf cannot run here")
        (self.folder / "program.cl").write_text(BUSY)
        for options, key, expected in (("", "symbol", "busy"), ("", "symbol", "busy"),
                                       ("-g", "srcline", "program.cl:4")):
            self.start(*record, RUN_FILE, TREFOIL_PERF="code", OPTIONS=options)
            report = self.start("perf", "report", "--stdio", "--quiet", "--sort", key, "--comms",
                                "run_file,trefoil-pool,trefoil-queue").stdout
            self.assertIn(expected, report.split("\n")[0].split(), report)

    def test_files_for_perf_are_private_and_optional(self) -> None:
        (self.folder / "program.cl").write_text(BUSY.replace("2000000", "2"))
        result = self.start(RUN_FILE).stdout
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"program.cl", "cache"})
        self.assertEqual(self.start(RUN_FILE, TREFOIL_PERF="code").stdout, result)
        files = list((self.folder / "code").glob("busy-*.so"))
        self.assertTrue(files)
        for path in self.folder / "code", *files:
            self.assertFalse(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))
        failed = self.start(RUN_FILE, TREFOIL_PERF="program.cl/code")
        self.assertEqual((failed.stdout, failed.stderr.count("TREFOIL_PERF: cannot")), (result, 1))


unittest.main()
