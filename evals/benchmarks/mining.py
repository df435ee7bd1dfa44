"""`mine` and `ticket` on a long history, against the cheapest listing of that history."""

from __future__ import annotations

import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from evals.benchmarks.common import Row, interleaved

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
        ticket = ["env", f"ROLLING_HOME={folder}/.git/state", str(_PROGRAM.with_name("rolling"))]
        ticket += ["ticket", "--title", "A step", "--path", "src/area7/part7/module7.py"]
        run("git", "reset", "-q", "--hard")
        if b"## Precedents" not in run(*ticket):
            raise AssertionError("`ticket` found no precedent")
        times = interleaved(
            {
                "log": lambda: run("git", "log", "--name-only"),
                "mine": lambda: run(str(_PROGRAM), "mine"),
                "ticket": lambda: run(*ticket),
            },
            rounds=5,
        )
    baseline = f"git log --name-only, {times['log']:.2f} s"
    return [
        Row(f"{verb}, {_COMMITS:,} commits", times[verb] / times["log"], 2, "times", baseline)
        for verb in ("mine", "ticket")
    ]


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
        added = {f"src/area{n % 12}/part{n % 60}/module{n}.py": step for n in modules}
        if chance.random() < 0.4:
            case = f"def test_{number}():\n    assert step_{number}(0)\n"
            added[f"tests/area{modules[0] % 12}/test_module{modules[0]}.py"] = case
        for path, text in added.items():
            texts[path] = texts.get(path, "") + text
            yield f"M 100644 inline {path}\n{_data(texts[path])}"


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
