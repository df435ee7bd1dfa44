"""A proof and `verify` in an application with a slow start and a slow suite.

The application is slow because it sleeps, and it logs each sleep. A command's cost is those sleeps
and its processor time, which is how long it would take on an idle machine.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from evals.benchmarks._project import Finished, Project, generated
from evals.benchmarks.common import Row

_SLOW = """\
import os
import time


def wait(seconds):
    with open(os.environ["SHOP_SLEEPS"], "a") as log:
        print(seconds, file=log)
    time.sleep(seconds)


wait(3)
"""
_PRICES = """\
def rounded(amount):
    return round(amount, 2)


def total(prices, discount):
    amount = sum(prices)
    if discount:
        amount -= amount * discount
    return amount


def label(number):
    return f"item {number}"
"""
_RECEIPTS = """\
from pathlib import Path

from shop import prices


def receipt(amounts):
    return f"{prices.total(amounts, 0)} due"


def tax(amount):
    return prices.rounded(amount * 0.125)


def footer():
    return Path("shop/footer.txt").read_text()
"""
_TEST_HEAD = """\
import unittest

from shop import prices, receipts
from tests.slow import wait


class Test(unittest.TestCase):
    def setUp(self):
        wait(0.2)
"""
_UNITTEST = ("python3", "-m", "unittest")
_TOTALS = {f"total_{n}": f"prices.total([{n}, {n}], 0.5) == {n}" for n in range(1, 6)}
_RECEIPT = {"receipt": "receipts.receipt([1, 2]) == '3 due'"}
_LABELS = {f"label_{n}": f"prices.label({n}) == 'item {n}'" for n in range(30)}
# Each is a change to a right answer, with the test far from the exercise that it breaks.
_BREAKS = {
    "tests.test_tax": {"shop/prices.py": _PRICES.replace("amount, 2", "amount, 1")},
    "tests.test_paper": {"shop/prices.py": _PRICES, "shop/footer.txt": "Goodbye"},
}


def measure() -> list[Row]:
    with generated(_files(), " ".join(_UNITTEST)) as project:
        sleeps = project.root.parent / "sleeps"
        project.env["SHOP_SLEEPS"] = str(sleeps)
        project.record()
        # These reach the function, and all of them decide the exercise.
        tests = [f"tests.test_prices.Test.test_{name}" for name in _TOTALS]
        tests.append("tests.test_receipts.Test.test_receipt")
        by_hand = _cost(sleeps, lambda: project.run(*_UNITTEST, *tests))

        proof = _cost_of_begin(project, sleeps, wrong_runs="0")
        project.rolling("cancel")
        wrong_versions = _cost_of_begin(project, sleeps, wrong_runs="") - proof
        project.write({"shop/prices.py": _PRICES})
        verify = _cost(sleeps, lambda: project.rolling("verify"))
        hidden = sum(_is_hidden(project, test, change) for test, change in _BREAKS.items())

    baseline = f"one run of the {len(tests)} tests that reach the function, {by_hand:.1f} s"
    changes = f"{len(_BREAKS)} changes that break a distant test"
    return [
        Row("A proof in a slow application", proof / by_hand, 5, "times", baseline),
        Row("What its wrong versions add", wrong_versions / by_hand, 10, "times", baseline),
        Row("`verify` of a right answer there", verify / by_hand, 2, "times", baseline),
        Row("Breaks neither caught nor named as not run", hidden, 0, "changes", changes),
    ]


def _cost_of_begin(project: Project, sleeps: Path, wrong_runs: str) -> float:
    project.env["ROLLING_WRONG_RUNS"] = wrong_runs
    project.rolling("open", "all")
    return _cost(sleeps, lambda: project.rolling("begin", "--rebuild", "shop/prices.py#total"))


def _cost(sleeps: Path, command: Callable[[], Finished]) -> float:
    sleeps.write_text("")
    finished = command()
    return finished.cpu_seconds + sum(map(float, sleeps.read_text().split()))


def _is_hidden(project: Project, test: str, change: dict[str, str]) -> bool:
    """Say whether `verify` passes a change that breaks a test, as if it had run everything."""
    project.write(change)
    by_hand = project.run("sh", "-c", f"{' '.join(_UNITTEST)} {test} 2>&1", may_fail=True)
    if "FAILED (failures=1)" not in by_hand.output:
        raise AssertionError(f"the change does not break {test}: {by_hand.output}")
    reply = project.rolling("verify", may_fail=True).reply
    return bool(reply["passed"]) and not reply["not_run"]


def _files() -> dict[str, str]:
    files = {
        "shop/__init__.py": "",
        "shop/prices.py": _PRICES,
        "shop/receipts.py": _RECEIPTS,
        "shop/footer.txt": "Thank you",
        "tests/__init__.py": "",
        "tests/slow.py": _SLOW,
        "tests/test_prices.py": _tests({**_TOTALS, **_LABELS}),
        "tests/test_receipts.py": _tests({**_RECEIPT, **_LABELS}),
        "tests/test_tax.py": _tests({"tax": "receipts.tax(2) == 0.25"}),
        "tests/test_paper.py": _tests({"paper": "receipts.footer() == 'Thank you'"}),
    }
    for number in range(3):
        files[f"tests/test_shelf{number}.py"] = _tests(_LABELS)
    return files


def _tests(claims: dict[str, str]) -> str:
    methods = [f"\n    def test_{name}(self):\n        assert {claims[name]}\n" for name in claims]
    return _TEST_HEAD + "".join(methods)
