#!/usr/bin/env python3
"""Runs the Khronos CTS and piglit on the OpenCL device that the environment selects.

Tests are named SUITE/TEST. Those with an outcome in the results folder are not run again, so an
interrupted run resumes. The exit status is 0 if exactly the expected tests fail.
"""

import argparse
import os
import shlex
import signal
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import cts
import piglit
from execution import Launcher, Outcome, Suite, interrupted, read_table

STATUSES = ("pass", "skip", "fail", "crash", "timeout")
GOOD = ("pass", "skip")


class Results:
    """A folder with a journal of outcomes, where the last line for a test counts, and logs."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._journal = folder / "results.txt"
        self._journal.touch()
        self._lock = threading.Lock()
        self.statuses = {row[0]: row[1] for row in read_table(self._journal) if len(row) == 3}

    def log_path(self, name: str) -> Path:
        return self._folder / f"{name}.log"

    def record(self, suite: Suite, outcome: Outcome) -> None:
        name = f"{suite.name}/{outcome.test}"
        self.log_path(name).parent.mkdir(parents=True, exist_ok=True)
        self.log_path(name).write_text(outcome.log + "\n")
        with self._lock, self._journal.open("a") as journal:
            journal.write(f"{name} {outcome.status} {outcome.seconds:.2f}\n")
            self.statuses[name] = outcome.status
            print(f"{outcome.status:<8}{outcome.seconds:7.1f} s  {name}", flush=True)


def select_tests(suite: Suite, patterns: Sequence[str]) -> list[str]:
    test_patterns = [test or "*" for name, _, test in (p.partition("/") for p in patterns)
                     if fnmatchcase(suite.name, name)]
    if not test_patterns:
        return []
    tests = suite.list_tests()
    if not tests:
        sys.exit(f"The suite {suite.name} lists no tests. Is it built?")
    return [test for test in tests if any(fnmatchcase(test, p) for p in test_patterns)]


def run_batches(batches: Sequence[tuple[Suite, list[str]]], results: Results, jobs: int) -> None:
    def run_batch(suite: Suite, tests: list[str]) -> None:
        for outcome in suite.run(tests):
            results.record(suite, outcome)

    pool = ThreadPoolExecutor(jobs)
    try:
        for future in [pool.submit(run_batch, *batch) for batch in batches]:
            future.result()
    finally:
        interrupted.set()
        pool.shutdown(cancel_futures=True)


def read_expected_failures(path: Path | None) -> list[str]:
    rows = read_table(path) if path else []
    for pattern, *cause in rows:
        if not cause:
            sys.exit(f"{path}: {pattern} has no cause.")
    return [row[0] for row in rows]


def report(names: dict[str, list[str]], results: Results, expected: Sequence[str]) -> bool:
    """Returns whether all went as expected."""
    print(f"\n{'':<28}" + "".join(f"{status:>9}" for status in STATUSES))
    surprises = []
    for suite, tests in names.items():
        counts = Counter(results.statuses[name] for name in tests)
        print(f"{suite:<28}" + "".join(f"{counts[status]:>9}" for status in STATUSES))
        for name in tests:
            status = results.statuses[name]
            should_fail = any(fnmatchcase(name, pattern) for pattern in expected)
            if status == "pass" if should_fail else status not in GOOD:
                surprises.append(f"Unexpected {status}: {name} ({results.log_path(name)})")
    print("", *surprises or ["No unexpected outcomes."], sep="\n")
    return not surprises


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="SUITE[/TEST]",
                        help="what to run, with wildcards; by default everything")
    parser.add_argument("--cts", type=Path, metavar="FOLDER", help="the CTS's build folder")
    parser.add_argument("--list", type=Path, metavar="FILE",
                        help="one of the CTS's .csv lists, in place of cts-suites.txt")
    parser.add_argument("--piglit", type=Path, metavar="FOLDER", help="piglit's installation")
    parser.add_argument("--results", type=Path, metavar="FOLDER", required=True)
    parser.add_argument("--expected", type=Path, metavar="FILE", help="the known failures")
    parser.add_argument("--again", choices=("failed", "all"), help="repeat tests with an outcome")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one test")
    parser.add_argument("--prefix", default="",
                        help="environment settings or a command to put before each test")
    arguments = parser.parse_intermixed_args()
    if not arguments.cts and not arguments.piglit:
        parser.error("give --cts, --piglit or both")
    if arguments.list and not arguments.cts:
        parser.error("--list needs --cts")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    launcher = Launcher(shlex.split(arguments.prefix), arguments.timeout)
    expected = read_expected_failures(arguments.expected)
    results = Results(arguments.results)
    settled = {None: STATUSES, "failed": GOOD, "all": ()}[arguments.again]

    suites: list[Suite] = []
    if arguments.list:
        suites += cts.read_suite_list(arguments.list, arguments.cts, launcher)
    elif arguments.cts:
        suites += cts.find_suites(arguments.cts, launcher)
    suites += piglit.find_suites(arguments.piglit, launcher) if arguments.piglit else []
    names: dict[str, list[str]] = {}
    batches: list[tuple[Suite, list[str]]] = []
    for suite in suites:
        if tests := select_tests(suite, arguments.patterns):
            names[suite.name] = [f"{suite.name}/{test}" for test in tests]
            due = [test for test, name in zip(tests, names[suite.name])
                   if results.statuses.get(name) not in settled]
            size = min(suite.batch_size, len(due) // arguments.jobs + 1)
            batches += [(suite, due[start:start + size]) for start in range(0, len(due), size)]
    if not names:
        sys.exit("No test matches.")

    run_batches(batches, results, arguments.jobs)
    return 0 if report(names, results, expected) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command resumes.")
    except OSError as error:
        sys.exit(str(error))
