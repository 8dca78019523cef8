#!/usr/bin/env python3
"""Compares render-knot's picture with knot.png, which another OpenCL implementation drew."""

import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

HEIGHT = 48
# Rounding moves a few samples across an edge.
MAX_LEVELS, MAX_OUTLIERS = 2, 0.01


def read_rows(path: Path) -> bytes:
    """The data of a PNG file whose second chunk holds all of it."""
    data = path.read_bytes()
    size, chunk = struct.unpack_from(">I4s", data, 33)
    assert chunk == b"IDAT"
    return zlib.decompress(data[41:41 + size])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "knot.png")
        subprocess.run([sys.argv[1], str(picture), str(HEIGHT)], check=True)
        actual = read_rows(picture)
    expected = read_rows(Path(__file__).with_name("knot.png"))
    outliers = sum(abs(a - b) > MAX_LEVELS for a, b in zip(actual, expected, strict=True))
    print(f"{outliers} of {len(expected)} values differ")
    return 1 if outliers > MAX_OUTLIERS * len(expected) else 0


if __name__ == "__main__":
    sys.exit(main())
