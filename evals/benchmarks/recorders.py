"""The processor time of `rolling trace --all`, against that of the same suite run plainly."""

from __future__ import annotations

import shlex
import shutil
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evals import TOOLS
from evals.benchmarks import _suites
from evals.benchmarks._project import generated
from evals.benchmarks.common import Row

_NODE_PROGRAMS = TOOLS / "node/node_modules/.bin"


@dataclass(frozen=True)
class _Case:
    name: str
    program: str
    arguments: str
    files: dict[str, str]
    budget: float = 3
    rounds: int = 1  # More are needed where the budget is tight, or the first run fills a cache.


def measure() -> Iterator[Row]:
    for case in _cases():
        if shutil.which(case.program):
            yield _measure(case)
        else:
            print(f"{case.name} is not measured: there is no {case.program}.", file=sys.stderr)


def _cases() -> Iterator[_Case]:
    python = _suites.python()
    yield _Case("Python 3.12", _python("3.12"), "-m unittest", python, budget=1.3, rounds=3)
    for version in ("3.11", "3.10", "3.9"):
        yield _Case(f"Python {version}", _python(version), "-m unittest", python)
    yield _Case("node:test", "node", "--test", _suites.javascript("node:test"))
    for runner, arguments in (("mocha", ""), ("jest", ""), ("vitest", "run")):
        program = str(_NODE_PROGRAMS / runner)
        yield _Case(runner.title(), program, arguments, _suites.javascript(runner))
    yield _Case("RSpec", "rspec", "", _suites.ruby())
    yield _Case("Go", "go", "test -count=1 ./...", _suites.go(), rounds=3)


def _python(version: str) -> str:
    """Return pyenv's own copy if there is one, since its shim runs only the chosen version."""
    installed = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python3"))
    return str(installed[-1]) if installed else f"python{version}"


def _measure(case: _Case) -> Row:
    words = [case.program, *case.arguments.split()]
    plain = []
    recorded = []
    with generated(case.files, shlex.join(words)) as project:
        for _ in range(case.rounds):
            plain.append(project.run(*words).cpu_seconds)
            finished = project.record()
            if finished.reply["functions"] != _suites.FILES * _suites.FUNCTIONS_PER_FILE:
                raise AssertionError(f"{case.name} did not record everything: {finished.output}")
            recorded.append(finished.cpu_seconds)
            shutil.rmtree(project.state)
    seconds = statistics.median(plain)
    ratio = statistics.median(recorded) / seconds
    baseline = f"a plain run, {seconds:.1f} s of CPU"
    return Row(f"Recording, {case.name}", ratio, case.budget, "times", baseline)
