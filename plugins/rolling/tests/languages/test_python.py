import zipfile

import pytest
from conformance import LanguageTests, RunnerTests, outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO
from support import need

from rolling.authoring.draft.commands import guesses
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import only, run, select

PYTEST = """
import pytest, shop.tax, socket, unittest
@pytest.fixture
def service(): socket.socket().connect(("127.0.0.1", UNHEARD))
@pytest.fixture
def untidy():
    yield
    raise ValueError
def test_refused(service): pass
def test_teardown(untidy): pass
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_expected(): assert False
@pytest.mark.parametrize("n", ["a::b", "x]"])
def test_each(n): assert n == "x]"
class Old(unittest.TestCase):
    def test_sub(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): assert n == 0
def test_none(): None.total
def test_missing(): shop.tax.refund()
def test_keyword(): shop.tax.tax(1, rate=2)
def test_quoted(): assert "No module named 'x'" == "Connection refused"
"""
UNITTEST = """
import sys, unittest, shop.tax
class Tax(unittest.TestCase):
    def test_noisy(self):
        "Has a docstring."
        print("no newline", end="", file=sys.stderr)
    def test_skipped(self):
        print("ok", file=sys.stderr)
        self.skipTest("not ok")
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_sub(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): self.assertEqual(n, 0)
    def test_none(self): None.total
    def test_missing(self): shop.tax.refund()
    def test_then(self): pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ConnectionRefusedError(111, "Connection refused")
    def test_never(self): pass
"""
CHATTY = "import sys\ndef tax(n):\n    sys.stderr.write(SAID)\n    return n / 2\n"


class TestPython(LanguageTests):
    cutting = (
        "test_a.py",
        ["test_a.py::test_each[1.5-a::b]", "test_a.py::Gone::test_same"],
        """import pytest
-
-# The half cent.
-@pytest.mark.parametrize("n", [
-    1,
-])
-async def test_each(n):
-    assert '''
-text''' # why
-
-class Gone:
-    def test_same(self): pass

class Kept:
    def test_same(self): pass
""",
    )
    defining = ("a.py", {
        "RATES": "RATES = {\n1: 2}",
        "tax": '@cached(\n    1,\n)\nasync def tax(\n    n,\n):\n    """\ndef no(): (\n"""\n# why\n'
        "    match n:\n        case 1: pass",
        "Shop": "class Shop:\n    def total(self): pass",
    })  # fmt: skip


class TestPytest(RunnerTests):
    runner, chatty = "pytest", CHATTY
    wrapped = (
        ("python3 -m pytest -xq tests", {}),
        ("python3 -m pytest -sp no:cacheprovider --strict-config -W error", {}),
        ("make test", {"Makefile": "PY = python3\ntest:\n\t@$(PY) -m pytest\n"}),
        ("python3 -m pytest && true", {"pytest.ini": "[pytest]\naddopts = -x\n"}),
        ("python3 -m pytest --debug", {}),
    )
    awkward = (PYTEST, {
        "refused": "environment", "teardown": "behaviour", "each[a::b]": "behaviour",
        "each[x]]": "pass", "none": "behaviour", "missing": "name refund",
        "keyword": "name tax rate", "quoted": "behaviour",
        "tests/test_tax.py::Old::test_sub": "behaviour",
    })  # fmt: skip
    unloadable = (
        ("import shop.rates", "import", "shop.rates"),
        ("def tax(:", "syntax"),
    )

    def test_two_runs_in_one_command_are_both_read(self, clone, project):
        clone.write(project.tests(ZERO, DOUBLES))
        shell = f"{project.shell} -k zero && {project.shell} -k doub"
        result = run_tests(clone, shell, project.test)
        assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}

    def test_a_second_run_owes_nothing_to_the_first(self, clone, project):
        clone.write(project.tests(ZERO, DOUBLES))
        results = [run_tests(clone, f"{project.shell} --lf", project.test) for _ in range(2)]
        assert results[1].passed == [project.id("zero")]


class TestUnittest(RunnerTests):
    runner, chatty, setup_errors = "unittest", CHATTY, ("environment",)
    wrapped = (
        ("make test", {"Makefile": "test:\n\tpython3 -m unittest discover -qfs tests"}),
        ("PYTHONPATH=. python3 -m unittest", {}),
    )
    awkward = (UNITTEST, {
        "noisy": "pass", "sub": "behaviour", "none": "behaviour", "missing": "name refund",
        "then": "pass",
    })  # fmt: skip
    unloadable = (("import rates", "import", "rates"), ("def tax(:", "syntax"))

    def test_its_output_is_read_where_the_environment_does_not_reach_it(self, clone, project):
        clone.write({project.test: UNITTEST})
        result = run_tests(clone, "env -u PYTHONPATH python3 -m unittest", project.test)
        assert outcome(result, project) == self.awkward[1], result.output


def test_uv_leaves_what_is_installed_alone(clone):
    need("uv")
    manifest = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["rates"]\n'
    source = '[tool.uv.sources]\nrates = { path = "rates-1-py3-none-any.whl" }\n'
    clone.write({"pyproject.toml": manifest + source})
    with zipfile.ZipFile(clone.root / "rates-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("rates.py", "")
        wheel.writestr(
            "rates-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: rates\nVersion: 1"
        )
        wheel.writestr("rates-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("rates-1.dist-info/RECORD", "")
    probe = Command("uv run --offline python -c 'import rates'")
    assert run(clone.root, probe, [], 60).code == 1
    assert run(clone.root, Command("uv sync --offline"), [], 60).code == 0
    assert run(clone.root, probe, [], 60).code == 0


RUNTESTS = """import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
execute_from_command_line([sys.argv[0], *WORDS, *sys.argv[1:]])
"""


@pytest.mark.parametrize(("script", "words"), [("manage.py", "[]"), ("runtests.py", "['test']")])
def test_django_is_drafted_and_runs_single_tests(clone, script, words):
    need("django-admin")
    project = PROJECTS["unittest"].create(clone)
    files = {script: RUNTESTS.replace("WORDS", words), **project.tests(ZERO, DOUBLES)}
    clone.commit("Start", {**files, "shop/settings.py": "", "tests/__init__.py": ""})
    [guess, *_] = guesses(Tree(clone.root, FileKinds(clone.root), clone.git("ls-files").split()))[0]
    command = Command(guess.shell, guess.runner)
    [(_, words)] = select(clone.root, {"test": command}, project.tests(ZERO))
    zero, doubles = (f"tests.{project.id(name)}" for name in ("zero", "doubles"))
    both = run(clone.root, command, words, 60)
    assert (both.passed, list(both.failed)) == ([zero], [doubles]), both.output
    one = run(clone.root, command, only(clone.root, command, words, [zero]), 60)
    assert (one.passed, one.code) == ([zero], 0), one.output


def test_pytests_warnings_do_not_crowd_out_a_failure(clone):
    test = (
        "import warnings\n\ndef test_it():\n    for n in range(300):\n"
        "        warnings.warn(f'Query {n} is deprecated')\n    assert 1 + 1 == 3\n"
    )
    clone.commit("A noisy test", {"tests/test_noisy.py": test})
    output = run_tests(clone, "python3 -m pytest", "tests/test_noisy.py").output
    assert "assert (1 + 1) == 3" in output[-1500:] and "Query 299" not in output
