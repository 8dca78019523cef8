"""Suites of the Khronos OpenCL CTS. One process runs many tests, and is replaced if it dies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from execution import Launcher, Outcome, Process, Suite, read_table


def status_of(test: str, log: str) -> str:
    name = re.escape(test)
    if re.search(f"{name} passed$", log, re.MULTILINE) and "\nclFinish failed" not in log:
        return "pass"
    if re.search(rf"{name} (test not supported|test currently not impl|skipped \(requires)", log):
        return "skip"
    return "fail"


@dataclass
class CtsSuite:
    name: str
    program: Path
    arguments: Sequence[str]
    launcher: Launcher
    test_patterns: Sequence[str] = ("*",)
    batch_size: int = 24

    def _process(self, *arguments: str) -> Process:
        return Process(self.launcher, [f"./{self.program.name}", *arguments], self.program.parent)

    def list_tests(self) -> list[str]:
        lines = self._process("--list").lines()
        tests = [line.strip() for line in lines if re.fullmatch(r"\t\S+", line)]
        return [test for test in tests if any(fnmatchcase(test, p) for p in self.test_patterns)]

    def run(self, tests: Sequence[str]) -> Iterator[Outcome]:
        pending = list(tests)
        while pending:
            yield from self._run_until_exit(pending)

    def _arguments_for(self, tests: Sequence[str]) -> list[str]:
        if "NO_TESTS" in self.arguments:
            return [word for word in self.arguments if word != "NO_TESTS"]
        place = self.arguments.index("TESTS") if "TESTS" in self.arguments else len(self.arguments)
        return [*self.arguments[:place], *tests, *self.arguments[place + 1:]]

    def _run_until_exit(self, pending: list[str]) -> Iterator[Outcome]:
        """Removes from the list each test that it reports, and reports at least one."""
        process = self._process(*self._arguments_for(pending))
        current, lines = None, list[str]()
        for line in process.lines():
            if line.endswith("...") and line[:-3] in pending:
                if current:
                    log = "\n".join(lines)
                    yield Outcome(current, status_of(current, log), process.end_test(), log)
                current, lines = line[:-3], []
                pending.remove(current)
            lines.append(line)

        log, status = "\n".join(lines), process.abnormal_end()
        if current:
            yield Outcome(current, status or status_of(current, log), process.end_test(), log)
            return
        # The suite as a whole declined the device, or could not start.
        status = status or ("skip" if "\nSKIPPED " in log else "fail")
        while pending:
            yield Outcome(pending.pop(), status, 0, log)


def find_suites(build: Path, launcher: Launcher) -> list[Suite]:
    return [CtsSuite(name, build.resolve() / "test_conformance" / program, arguments, launcher)
            for name, program, *arguments in read_table(Path(__file__).with_name("cts-suites.txt"))]


def read_suite_list(path: Path, build: Path, launcher: Launcher) -> list[Suite]:
    """The suites of one of the CTS's own lists, whose lines are `[DEVICE TYPE,] title,command`."""
    suites: list[Suite] = []
    for row in read_table(path):
        *_, title, command = " ".join(row).split(",")
        program, *words = command.split()
        name = "-".join(re.findall(r"\w+", title.lower()))
        # The runner names the tests itself, and `all` would add the others.
        arguments = [word for word in words if "*" not in word and word != "all"]
        patterns = [word for word in words if "*" in word] or ["*"]
        suites.append(CtsSuite(name, build.resolve() / "test_conformance" / program, arguments,
                               launcher, patterns))
    return suites
