#!/usr/bin/python3 -B
"""Times each application's whole job, cold and warm, on several OpenCL implementations.

Each contestant is NAME=PREFIX, where PREFIX holds environment settings, a command that runs its
arguments, or both. The first is the subject: a ratio is its time over a peer's, so below 1 is
faster. A peer is stopped once it has lost by the margin. For example:

  compare_jobs.py --results /tmp/apps \\
      trefoil="OCL_ICD_VENDORS=$PWD/build/icd/ TREFOIL_DEVICES=cpu" \\
      pocl=OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

What the folder of results holds already is not measured again.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from job import HERE, Result

APPLICATIONS = sorted(path.stem.removeprefix("check_") for path in HERE.glob("check_*.py"))
CACHES = ("cold", "warm")

Times = dict[str, Result]  # By case, for one kind of caches.


def measure(prefix: str, application: str, options: Sequence[str], file: Path) -> list[Result]:
    if not file.exists():
        with file.with_suffix(".log").open("w") as log:
            subprocess.run(["env", *shlex.split(prefix), sys.executable, "-B",
                            HERE / f"check_{application}.py", *options, "--json", file],
                           stdout=log, stderr=log)
    return [Result(**fields) for fields in json.loads(file.read_text())] if file.exists() else []


def times_of(results: Sequence[Result], caches: str) -> Times:
    return {result.case: result for result in results if result.caches == caches}


def total(times: Times) -> float:
    return sum(result.seconds for result in times.values())


def is_whole(times: Times, subject: Times) -> bool:
    return len(times) == len(subject) and all(each.status != "LATE" for each in times.values())


def describe_time(times: Times, subject: Times) -> str:
    if not times:
        return "no result"
    lacking = sum(result.status in ("FAIL", "skip") for result in times.values())
    return (f"{'' if is_whole(times, subject) else '> '}{total(times):.1f} s"
            + (f" [-{lacking}]" if lacking else ""))


def describe_ratio(times: Times, subject: Times) -> str:
    """Of the whole job if that is decided, else of the cases that the peer passed."""
    passed = [case for case, result in times.items() if result.status == "pass" and case in subject]
    if not is_whole(times, subject) and total(times) > total(subject):
        return f"< {total(subject) / total(times):.2f}x"
    if not passed:
        return "-"
    ratio = sum(subject[case].seconds for case in passed) / total({c: times[c] for c in passed})
    return f"{ratio:.2f}x" + (f" ({len(passed)}/{len(subject)})" * (len(passed) < len(subject)))


def print_row(label: str, cells: Sequence[str]) -> None:
    print(f"{label:<16}{''.join(f'{cell:>17}' for cell in cells)}", flush=True)


def compare(application: str, prefixes: dict[str, str], arguments: argparse.Namespace) -> bool:
    """Returns whether the subject passed."""
    name, _, every = application.partition("/")
    options = ["--every", every or "1"]
    rows: list[list[Result]] = []
    for contestant, prefix in prefixes.items():
        file = arguments.results.resolve() / f"{application.replace('/', '-')}-{contestant}.json"
        rows.append(measure(prefix, name, options, file))
        if not rows[0]:
            print_row(application, ["no result"])
            return False
        if len(rows) == 1:
            limits = [total(times_of(rows[0], caches)) * arguments.margin for caches in CACHES]
            options += ["--limits", *map(str, [*limits, arguments.patience])]
    for caches in CACHES:
        subject, *peers = (times_of(row, caches) for row in rows)
        print_row(f"{application} {caches}",
                  [describe_time(subject, subject),
                   *(describe(peer, subject) for peer in peers
                     for describe in (describe_time, describe_ratio))])
    return all(result.status in ("pass", "skip") for result in rows[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("contestants", nargs="+", metavar="NAME=PREFIX")
    parser.add_argument("--results", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--only", default=",".join(APPLICATIONS), metavar="APPLICATION[/N],...",
                        help="with /N, each Nth case; by default %(default)s")
    parser.add_argument("--margin", type=float, default=1.1,
                        help="a peer has lost at this multiple of the subject's time")
    parser.add_argument("--patience", type=float, default=20,
                        help="further seconds in which it may fill its caches for warm runs")
    arguments = parser.parse_intermixed_args()
    applications = arguments.only.split(",")
    if not all("=" in contestant for contestant in arguments.contestants):
        parser.error("each contestant must be NAME=PREFIX")
    if not {application.partition("/")[0] for application in applications} <= set(APPLICATIONS):
        parser.error(f"the applications are {', '.join(APPLICATIONS)}")
    prefixes = dict(contestant.split("=", 1) for contestant in arguments.contestants)
    arguments.results.mkdir(parents=True, exist_ok=True)

    subject, *peers = prefixes
    print_row("Job", [subject, *(title for peer in peers for title in (peer, "ratio"))])
    passed = [compare(application, prefixes, arguments) for application in applications]
    print("\n> N s: stopped.  [-N]: cases that failed or were skipped.  (N/M): of N cases alone.")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
