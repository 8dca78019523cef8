"""What the tests of the tools share."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class ToolTest(unittest.TestCase):
    """Each test has a folder of its own, in which its commands run."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.variables = dict(os.environ)

    def start(self, *command: str, status: int | None = 0,
              **variables: str) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run(command, env=self.variables | variables, cwd=self.folder,
                                stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                                errors="surrogateescape", check=False)
        if status is not None:
            self.assertEqual(result.returncode, status, result)
        return result
