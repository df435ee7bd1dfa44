"""`mine` and `ticket` on a long history, against the cheapest listing of that history."""

from __future__ import annotations

import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from evals.benchmarks.common import Row, interleaved
from rolling.languages.recorders import Detail
from rolling.recording.model import RecordedFile, RecordedTest
from rolling.recording.store import Recording
from rolling.recording.working_files import WorkingFiles

_COMMITS = 15_000
_MODULES = 1_500
_PROGRAM = Path(__file__).resolve().parents[2] / "plugins/rolling/bin/rolling-map"


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str, stdin: bytes = b"") -> bytes:
            done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=True)
            return done.stdout

        run("git", "init", "-q", "-b", "main")
        run("git", "fast-import", "--quiet", stdin="".join(_history()).encode())
        # An import leaves long chains of deltas, which would slow the baseline and flatter `mine`.
        run("git", "repack", "-adfq")
        if run(str(_PROGRAM), "mine").count(b"tests: ") != 20:
            raise AssertionError("`mine` did not find 20 candidates")
        run("git", "reset", "-q", "--hard")

        def ticket(state: str) -> bytes:
            program = [
                "env",
                f"ROLLING_HOME={folder}/.git/{state}",
                str(_PROGRAM.with_name("rolling")),
            ]
            return run(*program, "ticket", "--title", "A step", "--path", _module(7))

        if b"## Precedents" not in ticket("empty"):
            raise AssertionError("`ticket` found no precedent")
        ticket("filled")
        _fill_recording(Path(folder), next(Path(folder).glob(".git/filled/repos/*")) / "recording")
        if b"## The flow" not in ticket("filled"):
            raise AssertionError("`ticket` did not use the recording")
        times = interleaved(
            {
                "log": lambda: run("git", "log", "--name-only"),
                "mine": lambda: run(str(_PROGRAM), "mine"),
                "ticket": lambda: ticket("empty"),
                "ticket with a recording": lambda: ticket("filled"),
            },
            rounds=5,
        )
    log = times.pop("log")
    baseline = f"git log --name-only, {log:.2f} s"
    return [
        Row(f"{name}, {_COMMITS:,} commits", seconds / log, 2, "times", baseline)
        for name, seconds in times.items()
    ]


def _fill_recording(root: Path, folder: Path) -> None:
    """Store for each test file the record that a run would give: each test calls its own step."""
    recording = Recording(folder)
    working = WorkingFiles(root)
    for file in root.glob("tests/*/*.py"):
        path = str(file.relative_to(root))
        module = _module(int(file.stem.removeprefix("test_module")))
        tests = []
        functions = {}
        for number in re.findall(r"def test_(\d+)", working.text(path)):
            step = f"{module}#step_{number}"
            tests.append(RecordedTest(f"{path}::test_{number}", 0.01, {step: ""}))
            functions[step] = 0
        record = RecordedFile(
            path=path,
            detail=Detail.CALLS,
            test_count=len(tests),
            seconds=0.1,
            start_seconds=0.1,
            functions=functions,
            fixtures=[],
            startup=[],
            digests={each: working.digest(each) for each in (path, module)},
            problem="",
            made_at=time.time(),
            stopped_after=0,
            size=working.size(path),
        )
        recording.save(record, tests)


def _module(number: int) -> str:
    return f"src/area{number % 12}/part{number % 60}/module{number}.py"


def _history() -> Iterator[str]:
    """Yield commits of one to four modules. Two in five also add a test."""
    chance = random.Random(1)
    texts: dict[str, str] = {}
    for number in range(_COMMITS):
        yield "commit refs/heads/main\n"
        yield f"committer Maintainers <team@example.com> {1_500_000_000 + number * 9_000} +0000\n"
        yield _data(f"Change {number}\n")
        modules = chance.sample(range(_MODULES), chance.randint(1, 4))
        step = f"def step_{number}(x):\n    x += {number}\n    return x * {number}\n"
        added = {_module(each): step for each in modules}
        if chance.random() < 0.4:
            case = f"def test_{number}():\n    assert step_{number}(0)\n"
            added[f"tests/area{modules[0] % 12}/test_module{modules[0]}.py"] = case
        for path, text in added.items():
            texts[path] = texts.get(path, "") + text
            yield f"M 100644 inline {path}\n{_data(texts[path])}"


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
