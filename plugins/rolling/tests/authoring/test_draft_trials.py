"""How a draft comes by its test command, and what follows when the author corrects a guess."""

import json

import pytest
from projects import PROJECTS

from rolling.maps import reader

UNITTEST = PROJECTS["unittest"]
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): assert {}\n"
SHOP = {"shop/tax.py": "def tax(n):\n    return n\n"}


def draft(clone, *flags):
    reply = json.loads(clone.run("rolling-map", "draft", "--json", *flags))
    return reply, reader.read(clone.root / ".rolling")


def test_what_a_trial_writes_is_named_and_left_in_place(clone):
    litter = "open('shop/tax.py', 'a').write('#') and open('run.log', 'w').write('x')"
    clone.commit("Begin", {**SHOP, "tests/test_a.py": CASE.format(litter)})
    clone.write({"notes.txt": "mine"})
    reply, found = draft(clone)
    assert found.commands == {"test": "python3 -m unittest"}
    assert [one["fault"] for one in reply["tried"]] == [""]
    assert clone.read("run.log") == "x" and clone.read("shop/tax.py").endswith("#")
    named = [word in reply["message"] for word in ("run.log", "`generated`", "notes.txt")]
    assert named == [True, True, False]
    assert draft(clone)[0]["tried"] == []


def test_no_other_command_is_tried_when_the_projects_own_fails(clone):
    test = CASE.format("open('../ran', 'w')")
    clone.commit(
        "Begin", {**SHOP, "README.md": "    python3 -S -m pytest\n", "tests/test_a.py": test}
    )
    reply, found = draft(clone)
    assert found.commands == {"test": "python3 -S -m pytest"}
    assert [one["command"] for one in reply["tried"]] == ["python3 -S -m pytest"]
    assert not (clone.root / "../ran").exists()


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize(
    "wrapper",
    [
        {},
        {"Makefile": "test:\n\tpython3 -m unittest discover -s tests -t .\n"},
        {"Makefile": "test:\n\tpython3 all.py\n", "all.py": "import tests.e2e.test_b\n"},
    ],
)
def test_a_test_that_is_never_run_is_listed_and_not_tried(clone, wrapper):
    harmful = CASE.format("open('../ran', 'w')")
    files = {"tests/__init__.py": "", "tests/e2e/__init__.py": "", "tests/e2e/test_b.py": harmful}
    clone.commit("Begin", {**SHOP, **files, **wrapper, "tests/test_a.py": CASE.format("1" * 99)})
    found = draft(clone)[1]
    assert found.never_run == ["tests/e2e"]
    assert all(call.words for call in found.lessons["setup"].check)
    assert not (clone.root / "../ran").exists()


def test_no_bare_runner_is_added_beside_the_authors_command(clone):
    clone.commit("Begin", {**SHOP, "tests/test_a.py": CASE.format(1)})
    keys = "name: Shop\nnever-run: []\ncommands:\n  unit: DB=t python3 -m unittest"
    clone.write({".rolling/map.md": f"---\n{keys}\n---\n## Regions\n- **Shop**: all.\n"})
    reply, found = draft(clone)
    assert (list(found.commands), found.never_run, reply["tried"]) == (["unit"], [], [])


def test_a_guess_is_tried_on_a_test_that_has_no_word_for_asserting(clone):
    quiet = CASE.replace("assert {}", "int('1')")
    clone.commit("Begin", {**SHOP, "tests/test_a.py": quiet, "tests/test_empty.py": ""})
    assert [one["fault"] for one in draft(clone)[0]["tried"]] == [""]


def test_a_command_that_fails_is_kept_with_the_cause(clone):
    clone.commit("Begin", {**SHOP, "tests/test_a.py": "import absent\n" + CASE.format(1)})
    reply, found = draft(clone)
    assert found.commands == {"test": "python3 -m unittest"}
    assert reply["message"].count("absent") == 1 and reply["tried"][0]["ran"]


@pytest.mark.parametrize(
    ("flags", "files", "uncommitted"),
    [
        (["--no-run"], {}, {}),
        ([], {}, {"shop/tax.py": "def tax(): pass\n"}),
        ([], {"README.md": "    DB=reset python3 -m pytest\n"}, {}),
        ([], {"Makefile": "test:\n\tpip install x\n\tpython3 -m unittest\n"}, {}),
    ],
)
def test_what_must_not_run_does_not(clone, tmp_path, flags, files, uncommitted):
    mark = tmp_path / "ran"
    test = CASE.format("open('../ran', 'w')")
    clone.commit("Begin", {**SHOP, **files, "tests/test_a.py": test})
    clone.write(uncommitted)
    assert list(draft(clone, *flags)[1].commands) == ([] if files else ["test"])
    assert not mark.exists()


@pytest.mark.lengthy(oldest=True)
def test_declared_tests_replace_the_guess_from_the_draft_to_the_exercise(clone):
    def moved(files):
        names = {UNITTEST.test: "checks/tax.py", UNITTEST.source: "shop/test_mode.py"}
        return {names[p]: text.replace("shop.tax", "shop.test_mode") for p, text in files.items()}

    clone.commit("Begin", moved({UNITTEST.source: UNITTEST.code, **UNITTEST.tests(("zero", 0, 0))}))
    fix = clone.commit("Double it", moved(UNITTEST.fix))
    keys = "name: Shop\ntests: [checks/*.py]\ncommands:\n  test: python3 -m unittest"
    clone.write({".rolling/map.md": f"---\n{keys}\n---\n## Regions\n- **Shop**: all.\n"})
    [lesson] = [one for one in draft(clone)[1].lessons.values() if one.fixes]
    [mined] = json.loads(clone.run("rolling-map", "mine", "--json"))["candidates"]
    assert (mined["tests"], mined["scope"]) == (["checks/tax.py"], ["shop/test_mode.py"])
    clone.run("rolling", "open", lesson.slug)
    clone.run("rolling", "begin", "--fix", fix)
    assert "doubles" not in clone.read("checks/tax.py")
    clone.run("rolling", "verify", code=1)
    clone.write(moved(UNITTEST.solution))
    clone.run("rolling", "verify")


def test_a_command_added_later_brings_the_fixes(clone):
    clone.commit("Begin", {"tax.lua": "function tax(n)\nend\n", "tax_spec.lua": ""})
    change = {
        "tax.lua": "function tax(n)\n  return n * 2 + rate\nend\n",
        "tax_spec.lua": "assert(tax(1) == 2)\n",
    }
    fix = clone.commit("Return it", change)
    assert not any(lesson.fixes for lesson in draft(clone)[1].lessons.values())
    text = clone.read(".rolling/map.md").replace("mode:", "commands:\n  test: busted\nmode:")
    clone.write({".rolling/map.md": text})
    reply, found = draft(clone)
    assert reply["added"]["fixes"] == ["tax"] and found.lessons["tax"].fixes == [fix[:12]]
    assert not any(draft(clone)[0]["added"].values())


def test_a_sweep_is_no_candidate(clone):
    subjects = ["Begin", "Add initial commit", "format code base", "Format amounts in euros"]
    for n, subject in enumerate(subjects):
        clone.commit(subject, {"tax.py": f"rate = {n}\n", "test_tax.py": f"assert rate == {n}\n"})
    mined = json.loads(clone.run("rolling-map", "mine", "--json"))["candidates"]
    assert [one["subject"] for one in mined] == subjects[-1:]
