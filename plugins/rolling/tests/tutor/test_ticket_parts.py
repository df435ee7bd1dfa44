"""Which of a ticket's source files its own tests can do without."""

import pytest
from tiny import picture

from rolling.tickets import behaviour
from shop import CART, TEST, TESTS, files

BLANK = """
    def test_blank(self):
        self.assertEqual(cart.label(" ", 9), "?")
"""
MENDED = {"cart.py": CART.replace("text.title()", 'text.title() or "?"'), TEST: TESTS + BLANK}
WIRING = "FILTERS = {'label': 'old'}\n"
REWIRED = WIRING.replace("old", "new")


def with_wiring(clone, *paths):
    """Open a ticket in a project whose tests load these files as they start."""
    imports = "".join(f"import {path.removesuffix('.py')}\n" for path in paths)
    wiring = dict.fromkeys(paths, WIRING)
    clone.commit("Everything", {**files(), **wiring, "tests/__init__.py": imports})
    clone.rolling("ticket", "--title", "Blank labels")


def test_a_file_that_runs_and_that_no_test_needs_is_reported(clone):
    with_wiring(clone, "app.py", "about.py")
    clone.write({**MENDED, "app.py": REWIRED, "about.py": "import os  # Soon.\n" + WIRING})
    before = picture(clone)
    reply = clone.data("verify")
    assert picture(clone) == before
    assert (reply["passed"], reply["unrun"], reply["passes_without"]) == (True, [], ["app.py"])
    described = clone.data("describe")
    assert described["passes_without"] == ["app.py"]
    for text in (reply["message"], described["message"], clone.rolling("context", "done")):
        assert "still pass with the change to app.py undone" in text
    clone.rolling("close")
    assert "`app.py` undone" in clone.rolling("notebook")


def test_no_part_is_undone_if_the_tests_generate_code_from_it(clone):
    generator = "import shutil\nshutil.copy('app.py', 'built.py')\n"
    wiring = {"app.py": WIRING, "built.py": WIRING, "tests/__init__.py": generator}
    clone.commit("Everything", {**files(), **wiring})
    clone.rolling("ticket", "--title", "Blank labels")
    clone.write({**MENDED, "app.py": REWIRED, "built.py": REWIRED})
    before = picture(clone)
    reply = clone.data("verify")
    assert (reply["passed"], reply["own_tests"], picture(clone)) == (True, "proven", before)


def test_at_most_three_files_are_undone(clone):
    paths = ["a.py", "b.py", "bb.py", "bc.py"]
    with_wiring(clone, *paths)
    clone.write({**MENDED, **dict.fromkeys(paths, REWIRED)})
    assert clone.data("verify")["passes_without"] == paths[:3]


@pytest.mark.parametrize(
    "case",
    [
        "    def test_wired(self):\n        assert __import__('app').FILTERS['label'] == 'new'\n",
        "    @unittest.skip('later')\n    def test_wired(self):\n        pass\n",
    ],
)
def test_nothing_is_said_of_a_file_that_a_test_needs_or_may_need(clone, case):
    with_wiring(clone, "app.py")
    clone.write({**MENDED, "app.py": REWIRED, TEST: TESTS + BLANK + "\n" + case})
    reply = clone.data("verify")
    assert (reply["own_tests"], reply["passes_without"]) == ("proven", [])


@pytest.mark.parametrize(
    ("path", "old", "new", "differs"),
    [
        ("a.py", "from b import (\n    c,\n)\n", "from b import (\n    c,\n    d,\n)\n", False),
        ("a.py", "def f(a):\n    pass", "def f(a: list[int] | None) -> B:\n    pass", False),
        ("a.py", "def f():\n    pass", 'def f():\n    """Do."""\n    pass  # Soon.', False),
        ("a.ts", "f(a)", "interface A {\n  b: string\n}\nexport type C = A\nf(a)", False),
        ("a.ts", "function f(a) {}", "function f(a: Array<B>): void {}", False),
        ("a.go", 'import (\n\t"os"\n)\n', 'import (\n\t"io"\n\t"os"\n)\n', False),
        ("a.py", 'A = {"b": True}', 'A = {"b": False}', True),
        ("a.py", 'a = "# b"', 'a = "# c"', True),
        ("a.py", "def f(a: int = 1): pass", "def f(a: int = 2): pass", True),
        ("a.html", "<p>Old</p>", "<p>New</p>", True),
    ],
)
def test_imports_comments_and_types_are_no_behaviour(path, old, new, differs):
    assert behaviour.may_differ(path, old, new) is differs
