"""Python's recorder under pytest, xdist, unittest and Django."""

import pytest
from recorder_conformance import (
    RecorderTests,
    every_line,
    lines_with,
    names,
    observe,
    record,
    short_name,
)

from rolling.languages import running
from rolling.languages.recorders import Detail
from rolling.languages.results import Command, FailureKind
from rolling.recording import calls

SHOP = """\
import asyncio
import threading


def seed():
    return 1


def checkout(item, number):
    return total([item] * number)


def total(items):
    return sum(price(item) for item in items)


def price(item):
    return 3


def pay(way):
    return globals()["pay_" + way]()


def pay_card():
    return "card"


def pay_cash():
    return "cash"


async def ship():
    await asyncio.sleep(0)
    return label()


def label():
    return "sent"


def notify():
    thread = threading.Thread(target=deliver)
    thread.start()
    thread.join()


def deliver():
    return None


def refund():
    return 0
"""
BODIES = {
    "checkout": 'assert shop.checkout("tea", 2) == 6',
    "dispatch": 'assert shop.pay("card") == "card"',
    "later": 'assert asyncio.run(shop.ship()) == "sent"',
    "thread": "assert shop.notify() is None",
    "failing": "assert shop.refund() == 1",
}
SCENES = {scene: f"tests/test_{scene}.py" for scene in BODIES}
COMMON = {
    ".gitignore": "__pycache__\n.coverage\nloaded\n",
    "shop.py": SHOP,
    "tests/__init__.py": "",
}
PRELOAD = {"site/sitecustomize.py": "open('loaded', 'w').write('yes')\n"}


def as_functions():
    fixture = "import pytest\n\n@pytest.fixture(autouse=True)\ndef seeded():\n    shop.seed()\n"
    files = {}
    for scene, body in BODIES.items():
        before = fixture if scene == "checkout" else ""
        files[SCENES[scene]] = f"import asyncio, shop\n{before}\ndef test_it():\n    {body}\n"
    return files


def as_classes(module="unittest", base="TestCase"):
    files = {}
    for scene, body in BODIES.items():
        before = "    def setUp(self):\n        shop.seed()\n" if scene == "checkout" else ""
        heading = f"import asyncio, shop, {module}\n\nclass Scene({module}.{base}):\n"
        files[SCENES[scene]] = f"{heading}{before}    def test_it(self):\n        {body}\n"
    files[SCENES["later"]] = (
        "import shop, unittest\n\nclass Scene(unittest.IsolatedAsyncioTestCase):\n"
        '    async def test_it(self):\n        assert await shop.ship() == "sent"\n'
    )
    return files


class PythonRecorderTests(RecorderTests):
    detail = Detail.CALLS
    sources = ["shop.py"]  # noqa: RUF012
    scenes = SCENES


class TestPytest(PythonRecorderTests):
    shell = "python3 -m pytest"
    files = COMMON | as_functions()
    own_tools = (
        ("python3 -m coverage run -m pytest", {}, ".coverage"),
        ("PYTHONPATH=site python3 -m pytest", PRELOAD, "loaded"),
    )


@pytest.mark.lengthy
class TestXdist(PythonRecorderTests):
    shell = "python3 -m pytest -n 2"
    files = COMMON | as_classes()
    own_tools = (("PYTHONPATH=site python3 -m pytest -n 2", PRELOAD, "loaded"),)


class TestUnittest(PythonRecorderTests):
    shell = "python3 -m unittest"
    files = COMMON | as_classes()
    own_tools = (("python3 -m coverage run -m unittest", {}, ".coverage"),)


@pytest.mark.lengthy
class TestDjango(PythonRecorderTests):
    shell = "python3 manage.py test"
    files = (
        COMMON
        | as_classes("django.test", "TestCase")
        | {
            "manage.py": "import os\nfrom django.core.management import execute_from_command_line\n"
            'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"\n'
            'if __name__ == "__main__":\n    execute_from_command_line()\n',
            "settings.py": 'SECRET_KEY = "x"\n'
            'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
        }
    )
    own_tools = (("python3 -m coverage run manage.py test", {}, ".coverage"),)

    def test_parallel_workers_record_too(self, clone):
        self.create(clone)
        # Django cannot send an asynchronous test case or a traceback to another process.
        tests = [SCENES["checkout"], SCENES["dispatch"], SCENES["thread"]]
        [run], records, _ = record(clone, f"{self.shell} --parallel 2", self.sources, tests)
        assert len(run.passed) == len(tests)
        assert names(records[SCENES["dispatch"]][0].functions) == {"pay", "pay_card"}


def recorded(clone, source, test, with_calls=False, **more):
    clone.commit("Start", {**COMMON, "shop.py": source, "tests/test_a.py": test, **more})
    shell = "python3 -m pytest"
    [run], records, traced = record(clone, shell, ["shop.py"], ["tests/test_a.py"], with_calls)
    assert run.code == 0, run.output
    return traced if with_calls else records["tests/test_a.py"]


def test_a_process_that_a_test_starts_is_part_of_that_test(clone):
    source = "def main():\n    pass\n\nif __name__ == '__main__':\n    main()\n"
    test = (
        "import subprocess, sys\n\ndef test_quiet():\n    pass\n\n"
        "def test_command():\n    subprocess.run([sys.executable, 'shop.py'], check=True)\n"
    )
    _, tests = recorded(clone, source, test)
    assert {test.id: names(test.callers) for test in tests} == {
        "tests/test_a.py::test_quiet": set(),
        "tests/test_a.py::test_command": {"main"},
    }


def test_imports_and_fixtures_for_the_whole_run_are_the_start_up(clone):
    source = "def register():\n    pass\n\ndef migrate():\n    pass\n\nregister()\n"
    test = (
        "import pytest, shop\n\n@pytest.fixture(scope='session')\ndef db():\n    shop.migrate()\n\n"
        "def test_it(db):\n    pass\n"
    )
    file, _ = recorded(clone, source, test)
    assert (names(file.startup), file.fixtures, file.functions) == ({"register", "migrate"}, [], {})


def test_a_test_that_patches_what_the_recorder_uses_is_recorded_all_the_same(clone):
    test = (
        "import os, shop\nfrom unittest import mock\n\ndef test_it():\n"
        "    with mock.patch('json.dumps') as dumps, mock.patch('os.write') as write:\n"
        "        with mock.patch.dict(os.environ, clear=True):\n            shop.refund()\n"
        "    assert not dumps.called and not write.called\n"
    )
    file, _ = recorded(clone, SHOP, test)
    assert file.functions == {"shop.py#refund": 0}


def test_a_trace_function_that_a_fixture_sets_is_kept_and_the_test_is_recorded(clone):
    test = (
        "import pytest, shop, sys\n\n@pytest.fixture\ndef called():\n    names = []\n"
        "    sys.settrace(lambda frame, *_: names.append(frame.f_code.co_name))\n"
        "    yield names\n    sys.settrace(None)\n\n"
        "def test_it(called):\n    shop.refund()\n    assert 'refund' in called\n\n"
        "def test_next():\n    shop.refund()\n"
    )
    _, tests = recorded(clone, SHOP, test)
    assert [names(test.callers) for test in tests] == [{"refund"}, {"refund"}]


def test_values_are_plain_data_with_secrets_masked_and_nothing_else_is_touched(clone):
    source = (
        "class Lazy:\n    def __repr__(self):\n        raise SystemExit('a query')\n\n"
        "def log_in(user, password, rows, when, *more):\n    return make_token()\n\n"
        "def make_token():\n    return 'q8Zr4LmN0pXv7Tb2'\n\n"
        "class Password:\n    value = None\n\n"
        "class Check:\n    def __init__(self):\n"
        "        self.status, self.name, self.api_key = 'down', 'backup', 'Zx81kQ0pLm3Vb7Tn'\n"
        "    @property\n    def late(self):\n        raise SystemExit('a query')\n"
        "    def is_up(self, given):\n"
        "        return self.status == 'up' and self.late and self.api_key == given.value\n\n"
        "def refuse():\n    raise ValueError\n\n"
        "def pages():\n    yield 1\n    yield 2\n"
    )
    test = (
        "import datetime, pytest, shop\n\ndef test_it():\n"
        "    day = datetime.date(2020, 1, 2)\n"
        "    shop.log_in(shop.Lazy(), 'hunter2-s3cret', [*range(9)], day, 'x' * 999)\n"
        "    given = shop.Password()\n    given.value = 'tiger'\n    shop.Check().is_up(given)\n"
        "    pytest.raises(ValueError, shop.refuse)\n    list(shop.pages())\n"
    )
    traced = recorded(clone, source, test, with_calls=True)
    found = {short_name(call.function): call for _, call in calls.flattened(traced)}
    more = found["log_in"].args.pop("more")
    assert more.startswith("('xxx") and len(more) < 120
    assert found["log_in"].args == {
        "user": "<Lazy>",
        "password": "'[masked]'",
        "rows": "[0, 1, 2, 3, 4, and 4 more]",
        "when": "2020-01-02",
    }
    assert found["is_up"].args == {
        "self": "<Check status='down' api_key='[masked]'>",
        "given": "<Password value='[masked]'>",
    }
    assert found["make_token"].returns == found["log_in"].returns == "'[masked]'"
    assert (found["refuse"].raises, found["pages"].raises, found["pages"].times) == (True, False, 1)


def test_the_standard_collections_show_their_items(clone):
    source = (
        "from collections import Counter, defaultdict, deque\n\n"
        "def tally():\n    return defaultdict(int, tea=2), Counter('aa'), deque([1])\n"
    )
    test = "import shop\n\ndef test_it():\n    shop.tally()\n"
    [call] = recorded(clone, source, test, with_calls=True)
    assert call.returns == "({'tea': 2}, {'a': 2}, [1])"


def test_a_compiled_template_is_not_the_function_on_its_line(clone):
    script = "function confirmAction() {\n  return '{{ question }}';\n}\n"
    source = (
        "import os\n\ndef page():\n    space = {}\n"
        "    exec(compile('def root(): pass', os.path.abspath('menu.js'), 'exec'), space)\n"
        "    space['root']()\n"
    )
    test = "import shop\n\ndef test_it():\n    shop.page()\n"
    clone.commit("Start", {**COMMON, "shop.py": source, "menu.js": script, "tests/test_a.py": test})
    _, records, _ = record(clone, "python3 -m pytest", ["shop.py", "menu.js"], ["tests/test_a.py"])
    assert list(records["tests/test_a.py"][0].functions) == ["shop.py#page"]


def test_an_overlay_reaches_the_tests_alone_and_no_cache(clone):
    test = (
        "import shop, subprocess, sys\n\ndef test_here():\n    assert shop.refund() == 0\n\n"
        "def test_child():\n    code = 'import shop; assert shop.refund() == 7'\n"
        "    subprocess.run([sys.executable, '-c', code], check=True)\n\n"
        "def test_swallowed():\n    try:\n        import broken\n"
        "    except SyntaxError:\n        pass\n"
    )
    clone.commit("Start", {**COMMON, "tests/test_a.py": test, "broken.py": "", "unused.py": ""})
    overlay = {
        "shop.py": SHOP.replace("return 0", "return 7"),
        "tests/test_a.py": test.replace("== 0", "== 7"),
        "broken.py": ")(",
        "unused.py": "x = 1",
    }
    # The first step leaves the real file's bytecode, and the last would load any that we left.
    step = "python3 -c 'import shop; assert shop.refund() == 0'"
    shell = f"unset PYTHONDONTWRITEBYTECODE; {step} && python3 -m pytest && {step}"
    seen = observe(clone, shell, [], ["tests/test_a.py"], overlay=overlay)
    [run] = seen.runs
    assert (run.code, len(run.passed)) == (0, 3), run.output
    assert [error.kind for error in run.errors] == [FailureKind.SYNTAX]
    assert seen.overlaid == {"shop.py", "tests/test_a.py"}
    assert seen.records["tests/test_a.py"][1] == []
    assert not list(clone.root.glob("tests/__pycache__/test_a.*"))


def test_nothing_is_overlaid_in_a_container_or_under_an_unknown_runner(tmp_path):
    for shell in ("docker compose exec web pytest", "./check"):
        assert not running.can_overlay(tmp_path, Command(shell))


BRANCHES = """\
"A docstring."
from __future__ import annotations
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import missing


class Row:
    item: str

    @staticmethod
    def size(number):
        # A comment.
        try:
            if number > 0:
                return max(
                    number,
                    1,
                )
            elif number:  # unrun
                return min(  # unrun
                    number,
                    1,
                )
            else:
                global rows
                rows = 0  # unrun
        except ValueError:
            raise  # unrun
"""


def test_only_statements_that_nothing_executed_are_unrun(clone):
    test = (
        "import shop, unittest\n\nclass Sizes(unittest.TestCase):\n"
        "    def test_it(self):\n        shop.Row.size(1)\n"
    )
    files = {"shop.py": BRANCHES, "unused.py": "a = 1\nb = 2\n", "tests/test_a.py": test}
    clone.commit("Start", COMMON | files)
    lines = {**every_line(clone, "shop.py"), "unused.py": [2]}
    seen = observe(clone, "python3 -m unittest", [], ["tests/test_a.py"], lines=lines)
    assert seen.unrun == {"shop.py": lines_with(BRANCHES, "# unrun"), "unused.py": [2]}
    assert observe(clone, "true test", [], ["tests/test_a.py"], lines=lines).unrun is None


ANNOTATED = """\
def price(item: str) -> int:
    return 3  # unrun


def total():
    return 0


if not total:
    limit: int = 1  # unrun
"""
# Before Python 3.14 the compiler makes no such function, so this test also makes one itself.
READS_ANNOTATIONS = """\
import shop, types, typing, unittest

class Hints(unittest.TestCase):
    def test_it(self):
        typing.get_type_hints(shop.price), typing.get_type_hints(shop)
        code = (lambda: {}).__code__
        place = {"co_filename": shop.__file__, "co_firstlineno": 2}
        types.FunctionType(code.replace(co_name="__annotate__", **place), {})()
        shop.total()
"""


def test_the_code_that_evaluates_annotations_is_not_the_function_on_its_line(clone):
    clone.commit("Start", COMMON | {"shop.py": ANNOTATED, "tests/test_a.py": READS_ANNOTATIONS})
    run = (clone, "python3 -m unittest", ["shop.py"], ["tests/test_a.py"])
    seen = observe(*run, lines=every_line(clone, "shop.py"))
    assert list(seen.records["tests/test_a.py"][0].functions) == ["shop.py#total"]
    assert seen.unrun == {"shop.py": lines_with(ANNOTATED, "# unrun")}
    assert [call.function for call in observe(*run, calls=True).traced] == ["shop.py#total"]
