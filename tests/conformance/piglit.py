"""Piglit's OpenCL profile, as installed. Each test is a process."""

import ast
import gzip
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from execution import Launcher, Outcome, Process, Suite

STATUSES = {"pass": "pass", "warn": "pass", "skip": "skip"}


@dataclass
class PiglitSuite:
    name: str
    root: Path
    launcher: Launcher
    commands: dict[str, list[str]] = field(default_factory=dict)
    batch_size: int = 1

    def list_tests(self) -> list[str]:
        return sorted(self.commands)

    def run(self, tests: Sequence[str]) -> Iterator[Outcome]:
        for test in tests:
            program, *arguments = self.commands[test]
            process = Process(self.launcher, [f"bin/{program}", *arguments], self.root)
            log = "\n".join(process.lines())
            verdict = re.search(r'^PIGLIT: {"result": "(\w+)"', log, re.MULTILINE)
            status = STATUSES.get(verdict[1], "fail") if verdict else "fail"
            yield Outcome(test, process.abnormal_end() or status, process.end_test(), log)


def find_suites(root: Path, launcher: Launcher) -> list[Suite]:
    """One for each top-level group of the profile."""
    suites: dict[str, PiglitSuite] = {}
    with gzip.open(root / "tests/cl.xml.gz") as profile:
        tests = ElementTree.parse(profile).getroot()
    for test in tests:
        options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"])
                   for option in test.iter("option")}
        group, *path = test.attrib["name"].replace(" ", "_").split("@")
        suite = suites.setdefault(group, PiglitSuite(f"piglit-{group}", root.resolve(), launcher))
        suite.commands["/".join(path)] = (options["command"] if "command" in options
                                          else ["cl-program-tester", options["filename"]])
    return list(suites.values())
