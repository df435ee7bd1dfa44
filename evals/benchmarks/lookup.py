"""`rolling trace --function` in a large recording, which is made by really running its tests."""

from __future__ import annotations

import statistics

from evals import PLUGIN
from evals.benchmarks._project import Project, generated
from evals.benchmarks.common import Row

_FILES = 1000
_TESTS_PER_FILE = 20
_STEPS = 10  # functions in each module. A test goes through its own module's and the core's.
_ROUNDS = 3


def measure() -> list[Row]:
    with generated(_files(), "python3 -m unittest") as project:
        project.record()
        few = _look_up(project, "shop/part7.py#step3", _TESTS_PER_FILE)
        every = _look_up(project, "shop/core.py#step3", _FILES * _TESTS_PER_FILE)
    return few + every


def _look_up(project: Project, function: str, reaching: int) -> list[Row]:
    command = (str(PLUGIN / "bin" / "rolling"), "trace", "--function", function)
    runs = [project.run(*command) for _ in range(_ROUNDS)]
    if f"{reaching} tests" not in runs[0].output:
        raise AssertionError(f"{reaching} tests reach {function}: {runs[0].output}")
    name = f"a function that {reaching:,} of {_FILES * _TESTS_PER_FILE:,} tests reach"
    seconds = statistics.median(run.cpu_seconds for run in runs)
    return [
        Row(f"Look-up, {name}", seconds, 1, "s of CPU"),
        Row(f"Peak memory, {name}", max(run.peak_bytes for run in runs) / 1e6, 150, "MB"),
    ]


def _files() -> dict[str, str]:
    files = {"shop/__init__.py": "", "tests/__init__.py": "", "shop/core.py": _steps("value")}
    for part in range(_FILES):
        files[f"shop/part{part}.py"] = "from shop import core\n" + _steps("core.step0(value)")
        text = f"import unittest\nfrom shop.part{part} import step0\n"
        text += "class StepTest(unittest.TestCase):\n"
        for number in range(_TESTS_PER_FILE):
            text += f"    def test_{number}(self):\n        assert step0({number}) == {number}\n"
        files[f"tests/test_part{part}.py"] = text
    return files


def _steps(last_result: str) -> str:
    """Return functions of which each calls the next."""
    results = [f"step{number}(value)" for number in range(1, _STEPS)] + [last_result]
    return "".join(
        f"def step{number}(value):\n    return {result}\n" for number, result in enumerate(results)
    )
