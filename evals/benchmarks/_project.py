"""A generated repository with a map, and what a command costs in it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals import PLUGIN, TOOLS

_MAP = "---\nname: Shop\ncommands:\n  test: {command}\n---\n## Regions\n- **core**: all of it\n"
_LESSON = "---\ntitle: All\nregion: core\ndepth: working\n---\n## Rubric\nIt is right.\n"
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Finished:
    """A command that has ended. Its figures take in every process that it waited for."""

    output: str
    cpu_seconds: float
    peak_bytes: int  # of any one process

    @property
    def reply(self) -> Any:
        return json.loads(self.output)


class Project:
    def __init__(self, folder: Path) -> None:
        self.root = folder / "shop"
        self.state = folder / "state"
        programs = [Path(sys.executable).parent, TOOLS / "node/node_modules/.bin"]
        self.env = {
            **os.environ,
            "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
            "ROLLING_HOME": str(self.state),
            "PYTHONDONTWRITEBYTECODE": "1",  # as in the toolkit's own runs
        }

    def write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)

    def run(self, *command: str, may_fail: bool = False) -> Finished:
        """Run a command, which must succeed unless it `may_fail`."""
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdout=output, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if process.returncode and not may_fail:
                raise RuntimeError(f"{command} failed:\n{output.read()}{errors.read()}")
            peak_bytes = usage.ru_maxrss * _BYTES_PER_RSS_UNIT
            return Finished(output.read(), usage.ru_utime + usage.ru_stime, peak_bytes)

    def rolling(self, *args: str, may_fail: bool = False) -> Finished:
        return self.run(str(PLUGIN / "bin" / "rolling"), *args, "--json", may_fail=may_fail)

    def record(self) -> Finished:
        """Record every test file in one call."""
        return self.rolling("trace", "--all", "--timeout", "3600")


@contextmanager
def generated(files: Mapping[str, str], command: str) -> Iterator[Project]:
    """Yield a repository of one commit, whose map has this test command."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write(files)
        project.write({".rolling/map.md": _MAP.format(command=command)})
        project.write({".rolling/lessons/all.md": _LESSON})
        project.run("git", "init", "-b", "main")
        project.run("git", "config", "user.name", "Benchmark")
        project.run("git", "config", "user.email", "b@example.com")
        project.run("git", "add", "-A")
        project.run("git", "commit", "-m", "Open the shop")
        yield project
