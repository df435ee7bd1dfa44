"""The tool that measures the recording, on projects whose right answers are known."""

import subprocess

import pytest
from support import need

from evals.accuracy import __main__ as accuracy
from evals.accuracy import edits, score
from evals.accuracy.suite import Suite
from evals.accuracy.truth import Truth, complete
from evals.benchmarks._project import generated
from rolling.languages.results import Command

SHOP = '''\
import functools


def price():
    """Return the price."""
    if True:
        return 3


def log(): return None


def receipt():
    try:
        log()
    except NotImplementedError:
        pass
    return price()


def rate():
    return 2


@functools.cache
def cached_rate():
    return rate()


def name():
    return "shop"


def unused():
    return 0
'''

GO_SHOP = """\
package shop

import "strings"

func Name() string { return strings.ToLower("Shop") }

func Price() int {
	return 3
}
"""


def python_test(claim, on_import=""):
    return (
        f"import unittest\nimport shop\n{on_import}\n"
        f"class Test(unittest.TestCase):\n    def test_it(self):\n        assert {claim}\n"
    )


def go_test(name, body):
    return f'package shop\n\nimport "testing"\n\nfunc Test{name}(t *testing.T) {{ {body} }}\n'


@pytest.mark.lengthy
def test_it_finds_what_fails_and_scores_the_recording(tmp_path, monkeypatch, capsys):
    files = {
        "shop.py": SHOP,
        "tests/__init__.py": "",
        "tests/test_a.py": python_test("shop.price() == 3 and shop.cached_rate() == 2"),
        "tests/test_b.py": python_test("shop.receipt() == 3 and shop.cached_rate() == 2"),
        "tests/test_c.py": python_test("NAME", on_import="NAME = shop.name()"),
    }
    saved = tmp_path / "truth.json"
    with generated(files, "python3 -m unittest") as project:
        monkeypatch.setenv("ROLLING_HOME", str(project.state))
        arguments = [str(project.root), str(saved), "--batch", "3"]
        assert accuracy.main(arguments) == 1
        assert (project.root / "shop.py").read_text() == SHOP
        printed = capsys.readouterr().out

        monkeypatch.delattr(Suite, "run")  # The saved truth is enough for a second comparison.
        accuracy.main(arguments)
        assert capsys.readouterr().out == printed

    assert Truth.load(saved).failing == {
        "shop.py#price": ["tests/test_a.py", "tests/test_b.py"],
        "shop.py#log": [],
        "shop.py#receipt": ["tests/test_b.py"],
        "shop.py#rate": ["tests/test_a.py", "tests/test_b.py"],
        "shop.py#cached_rate": ["tests/test_a.py", "tests/test_b.py"],
        "shop.py#name": ["tests/test_c.py"],
        "shop.py#unused": [],
    }
    assert "shop.py#rate: missed tests/test_b.py" in printed
    assert "shop.py#log: named tests/test_b.py in place 1, which did not fail" in printed


@pytest.mark.toolchain
def test_a_file_that_a_panic_silenced_is_settled_alone(tmp_path):
    need("go")
    files = {
        "go.mod": "module example.com/shop\n\ngo 1.20\n",
        "shop.go": GO_SHOP,
        "a_test.go": go_test("A", "Name()"),
        "b_test.go": go_test("B", "defer func() { recover() }(); Name()"),
        "c_test.go": go_test("C", "Name()"),
        "d_test.go": go_test("D", "Price()"),
    }
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    tests = [path for path in files if path.endswith("_test.go")]
    suite = Suite(tmp_path, {"test": Command("go test ./...")}, tests)
    truth = Truth("", ["shop.go#Name"])
    complete(truth, tmp_path / "truth.json", suite, batch_size=1)
    assert truth.entering == {"shop.go#Name": ["a_test.go", "b_test.go", "c_test.go"]}
    assert truth.failing == {"shop.go#Name": ["a_test.go", "c_test.go"]}


def test_an_interruption_puts_the_file_back(tmp_path):
    file = tmp_path / "shop.py"
    file.write_text(SHOP)
    with pytest.raises(KeyboardInterrupt), edits.raising(tmp_path, "shop.py#log"):
        assert "def log(): raise NotImplementedError; return None" in file.read_text()
        raise KeyboardInterrupt
    assert file.read_text() == SHOP


def test_the_shares_count_pairs_and_first_files():
    comparisons = [
        score.Comparison("f", named=["a", "b", "c"], failing=["b", "c"]),
        score.Comparison("g", named=["a"], failing=["a", "d"]),
        score.Comparison("h", named=[], failing=["e"]),
    ]
    shares = score.shares(comparisons)
    assert [(share.part, share.whole) for share in shares] == [(3, 5), (3, 4), (1, 2)]
    assert not any(share.ok for share in shares)
    assert all(share.ok for share in score.shares([score.Comparison("f", ["a"], ["a"])]))
    assert not any(share.ok for share in score.shares([]))
