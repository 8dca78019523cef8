"""What the two kinds of test suite share: outcomes, and processes with a time limit."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

# Set when the run is cut short. The tests under way then leave no outcome.
interrupted = threading.Event()


@dataclass(frozen=True)
class Outcome:
    test: str
    status: str  # pass, skip, fail, crash or timeout
    seconds: float
    log: str


@dataclass(frozen=True)
class Launcher:
    prefix: Sequence[str]
    timeout: float


class Suite(Protocol):
    name: str
    batch_size: int

    def list_tests(self) -> list[str]: ...

    def run(self, tests: Sequence[str]) -> Iterator[Outcome]: ...


@dataclass
class Process:
    """A command whose output is read by lines. Its time limit starts anew with each test."""

    launcher: Launcher
    command: Sequence[str]
    folder: Path
    exit_code: int = 0
    timed_out: bool = False
    _test_start: float = field(default_factory=time.monotonic)

    def end_test(self) -> float:
        """Returns how long the test took."""
        start, self._test_start = self._test_start, time.monotonic()
        return self._test_start - start

    def abnormal_end(self) -> str | None:
        return "timeout" if self.timed_out else "crash" if self.exit_code < 0 else None

    def lines(self) -> Iterator[str]:
        # Without stdbuf, a crash would take the last lines with it.
        command = ["env", *self.launcher.prefix, "stdbuf", "-oL", *self.command]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              process_group=0) as process:
            assert process.stdout
            try:
                yield from self._read(process.stdout.fileno())
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0 if self.timed_out else self.launcher.timeout)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        self.exit_code = process.returncode

    def _read(self, descriptor: int) -> Iterator[str]:
        rest = b""
        while not self.timed_out:
            if interrupted.is_set():
                raise InterruptedError
            if select.select([descriptor], [], [], 0.5)[0]:
                if not (data := os.read(descriptor, 1 << 16)):
                    break
                *lines, rest = (rest + data).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            self.timed_out = time.monotonic() - self._test_start > self.launcher.timeout
        if rest:
            yield rest.decode(errors="replace")


def read_table(path: Path) -> list[list[str]]:
    """The words of each line that is neither empty nor a comment."""
    rows = (line.split() for line in path.read_text().splitlines())
    return [row for row in rows if row and not row[0].startswith("#")]
