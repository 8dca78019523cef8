#!/usr/bin/env python3
"""Runs trefoil-bench on several OpenCL implementations, case by case, and compares their times.

Each contestant is NAME=PREFIX, where PREFIX holds environment settings, a command that runs its
arguments, or both. The first is the subject: a ratio is its time over a peer's, so below 1 is
faster. For example:

  trefoil-compare trefoil='OCL_ICD_VENDORS=build/icd/' \\
                  pocl='OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd' --filter '^launch/'
"""

import argparse
import contextlib
import itertools
import json
import os
import queue
import shlex
import signal
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    status: str
    seconds: float = 0
    reason: str = ""

    @property
    def ok(self) -> bool:
        return self.status == "ok"


class Contestant:
    """A trefoil-bench process that waits for the names of cases. It is replaced if it dies."""

    def __init__(self, name: str, command: list[str], timeout: float) -> None:
        self.name = name
        self.device = "no device"
        self._command = command
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: queue.Queue[str | None] = queue.Queue()

    def start(self) -> bool:
        # Its own process group lets stop() reach the children of a prefix, too.
        self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0,
                                         stdout=subprocess.PIPE, start_new_session=True)
        self._lines = queue.Queue()
        threading.Thread(target=forward_lines, args=(self._process.stdout, self._lines),
                         daemon=True).start()
        try:
            self.device = self._read("Device: ")
        except (EOFError, queue.Empty):
            self.stop()
        return self._process is not None

    def stop(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def run(self, case: str) -> Result:
        if not self._process and not self.start():
            return Result("failed", reason="cannot open a device")
        assert self._process and self._process.stdin
        try:
            self._process.stdin.write(f"{case}\n".encode())
            status, seconds, reason = self._read("@result ").split(" ", 2)
            return Result(status, float(seconds), reason)
        except (EOFError, BrokenPipeError):
            self.stop()
            return Result("crashed", reason="the process died")
        except queue.Empty:
            self.stop()
            return Result("hung", reason=f"no answer in {self._timeout:g} s")

    def _read(self, mark: str) -> str:
        while (line := self._lines.get(timeout=self._timeout)) is not None:
            if line.startswith(mark):
                return line.removeprefix(mark)
        raise EOFError


def forward_lines(stream: Iterable[bytes], lines: "queue.Queue[str | None]") -> None:
    for line in stream:
        lines.put(line.decode(errors="replace").removesuffix("\n"))
    lines.put(None)


def measure(contestants: Sequence[Contestant], case: str, rounds: int) -> list[Result]:
    """Each contestant's best round, unless one of its rounds went wrong."""
    best: dict[Contestant, Result] = {}
    for index in range(rounds):
        for contestant in reversed(contestants) if index % 2 else contestants:
            if contestant not in best:
                best[contestant] = contestant.run(case)
            elif best[contestant].ok:
                result = contestant.run(case)
                if not result.ok or result.seconds < best[contestant].seconds:
                    best[contestant] = result
    return [best[contestant] for contestant in contestants]


def ratios(results: Sequence[Result]) -> list[float | None]:
    """Against each peer, and then against the fastest of them."""
    subject, *peers = results
    each = [subject.seconds / peer.seconds if subject.ok and peer.ok else None for peer in peers]
    return [*each, max((ratio for ratio in each if ratio is not None), default=None)]


def format_time(result: Result) -> str:
    if not result.ok:
        return result.status.upper()
    value, unit = result.seconds * 1e6, "us"
    if value >= 1000:
        value, unit = value / 1000, "ms"
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def format_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.{3 if ratio < 0.1 else 2}f}x"


def print_row(label: str, cells: Iterable[str], note: str = "") -> None:
    print(f"{label:<33}{''.join(f'{cell:>10}' for cell in cells)}  {note}".rstrip(), flush=True)


def print_case(case: str, results: Sequence[Result]) -> None:
    *each, fastest = map(format_ratio, ratios(results))
    peers = itertools.chain.from_iterable(zip(map(format_time, results[1:]), each))
    print_row(case, [format_time(results[0]), *peers, fastest])


def print_summary(names: Sequence[str], table: dict[str, list[Result]]) -> None:
    print()
    print_row("Geometric mean", [*names[1:], "fastest"], "worst case against the fastest")
    for group, cases in itertools.groupby(table, lambda case: case.partition("/")[0]):
        rows = {case: ratios(table[case]) for case in cases}
        columns = [[ratio for ratio in column if ratio] for column in zip(*rows.values())]
        means = [statistics.geometric_mean(column) if column else None for column in columns]
        worst = max(rows, key=lambda case: rows[case][-1] or 0)
        print_row(group, map(format_ratio, means),
                  f"{format_ratio(rows[worst][-1])} {worst}" if columns[-1] else "")


def print_problems(names: Sequence[str], table: dict[str, list[Result]]) -> None:
    problems = [f"  {name}, {case}: {result.status}, {result.reason}"
                for case, results in table.items()
                for name, result in zip(names, results) if not result.ok]
    if problems:
        print("\nLeft out of the ratios:", *problems, sep="\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("contestants", nargs="+", metavar="NAME=PREFIX")
    parser.add_argument("--filter", action="append", default=[], metavar="PATTERN",
                        help="run only the cases that match one of these regular expressions")
    parser.add_argument("--huge", action="store_true", help="include the sizes meant for GPUs")
    parser.add_argument("--rounds", type=int, default=1, help="turns of each contestant at a case")
    parser.add_argument("--seconds", type=float, help="sampling time of one turn")
    parser.add_argument("--timeout", type=float, default=120, help="seconds until a turn has hung")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--bench", type=Path, default=Path(__file__).with_name("trefoil-bench"),
                        help="the benchmark program; by default the one beside this tool")
    arguments = parser.parse_intermixed_args()
    if not all("=" in contestant for contestant in arguments.contestants):
        parser.error("each contestant must be NAME=PREFIX")
    if arguments.rounds < 1:
        parser.error("there must be at least one round")
    if not arguments.bench.is_file():
        parser.error(f"{arguments.bench} does not exist")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    bench = [str(arguments.bench.resolve())]
    if arguments.seconds is not None:
        bench += ["--seconds", str(arguments.seconds)]
    listing = [*bench, "--list", *(["--huge"] if arguments.huge else []), "--", *arguments.filter]
    cases = subprocess.run(listing, stdout=subprocess.PIPE, text=True).stdout.split()
    if not cases:
        sys.exit("No case matches.")

    contestants = []
    for name, _, prefix in (contestant.partition("=") for contestant in arguments.contestants):
        command = ["env", *shlex.split(prefix), *bench, "--serve"]
        contestants.append(Contestant(name, command, arguments.timeout))
    names = [contestant.name for contestant in contestants]

    table: dict[str, list[Result]] = {}
    with contextlib.ExitStack() as cleanup:
        for contestant in contestants:
            cleanup.callback(contestant.stop)
            if not contestant.start():
                sys.exit(f"{contestant.name} has no device.")
            print(f"{contestant.name} = {contestant.device}")
        print()
        print_row("Case", [names[0], *itertools.chain(*((name, "ratio") for name in names[1:])),
                           "fastest"])
        for case in cases:
            table[case] = measure(contestants, case, arguments.rounds)
            print_case(case, table[case])

    if len(names) > 1:
        print_summary(names, table)
    print_problems(names, table)
    if arguments.json:
        arguments.json.write_text(json.dumps({
            "devices": {contestant.name: contestant.device for contestant in contestants},
            "cases": {case: dict(zip(names, map(asdict, row))) for case, row in table.items()},
        }, indent=1))
    return 0 if all(row[0].status in ("ok", "skipped") for row in table.values()) else 1


if __name__ == "__main__":
    # Ending by an exception stops the contestants, which a signal to this process does not reach.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    sys.exit(main())
