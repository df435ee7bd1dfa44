"""A small application whose tests enter through middleware, and log each test that is run."""

from tiny import map_files

SOURCE = {
    "app/__init__.py": "",
    "app/web.py": """\
from app import views


class Middleware:
    def __call__(self, name, *args):
        audit(name)
        return getattr(views, name + "_view")(*args)


def audit(name):
    return name
""",
    "app/views.py": """\
from app import alerts, money


def checkout_view(items):
    return money.total(items)


def deadline_view(late_by):
    return alerts.handle_missed_deadline(late_by)
""",
    "app/money.py": """\
def total(items):
    amount = 0
    for item in items:
        amount += price(item)
    if amount > 100:
        return discounted(amount)
    return amount


def price(item):
    return len(item)


def discounted(amount):
    return amount - 10


def opening_balance():
    return 0
""",
    "app/alerts.py": """\
def handle_missed_deadline(late_by):
    if late_by > grace():
        return page("late")
    return None


def grace():
    return 5


def page(message):
    return "paged: " + message
""",
}
_HEADING = """\
import os
import time
import unittest

from app import money, web


class Case(unittest.TestCase):
    def setUp(self):
        with open(os.environ["HOME"] + "/ran", "a") as log:
            print(self._testMethodName, file=log)
        time.sleep(0.01)
"""


def test_file(**bodies):
    """Return a test file that has a test for each name and body."""
    methods = [f"\n    def test_{name}(self):\n        {body}\n" for name, body in bodies.items()]
    return _HEADING + "".join(methods)


test_file.__test__ = False  # Otherwise pytest would collect it.
TESTS = {
    "tests/__init__.py": "",
    "tests/test_money.py": test_file(
        total='self.assertEqual(money.total(["tea", "rice"]), 7)',
        nothing="self.assertEqual(money.total([]), 0)",
        balance="self.assertEqual(money.opening_balance(), 0)",
    ),
    "tests/test_site.py": test_file(
        buying='self.assertEqual(web.Middleware()("checkout", ["tea"]), 3)',
        lateness='self.assertEqual(web.Middleware()("deadline", 9), "paged: late")',
    ),
}
# By its size, and the speed of the others, this file makes the suite too long to run unasked.
LONG = {"tests/test_zoo.py": test_file(zoo="pass") + "# padding\n" * 300_000}


def create(clone, more=(), command="python3 -m unittest", settings=""):
    files = {".gitignore": "__pycache__\n", **SOURCE, **TESTS, **map_files(command=command)}
    files[".rolling/map.md"] = files[".rolling/map.md"].replace("---\n", f"---\n{settings}", 1)
    clone.commit("An application", files | dict(more))
    return clone


def ran(clone):
    """Return the tests that have been run since this was last asked, in order."""
    log = clone.root.parent / "home/ran"
    names = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return [name.removeprefix("test_") for name in names]
