"""How a draft comes by its test command, and what follows when the author corrects a guess."""

import json

import pytest
from projects import PROJECTS

from rolling.authoring.draft.commands import guesses
from rolling.authoring.draft.tree import Tree
from rolling.maps import reader

UNITTEST = PROJECTS["unittest"]
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): assert {}\n"
SHOP = {"shop/tax.py": "def tax(n):\n    return n\n"}


def draft(clone, *flags):
    reply = json.loads(clone.run("rolling-map", "draft", "--json", *flags))
    return reply, reader.read(clone.root / ".rolling")


@pytest.mark.parametrize(
    ("path", "text", "shell"),
    [
        (".github/workflows/ci.yml", "steps:\n  - run: pytest -x tests\n", "python3 -m pytest"),
        ("README.md", "Run:\n```sh\n$ python -m pytest tests/\n```\n", "python3 -m pytest"),
        ("README.md", "pytest is not what we use.\n", "python3 -m unittest"),
        ("README.md", "    docker run shop pytest\n", "python3 -m unittest"),
        ("README.md", "    python -m pytest tests/e2e\n", "python3 -m unittest"),
    ],
)
def test_the_runner_that_the_project_says_it_runs_comes_first(clone, path, text, shell):
    clone.write(files := {"tests/test_a.py": CASE, path: text})
    assert guesses(Tree(clone.root, files))[0][0].shell == shell


def test_the_first_guess_that_passes_is_kept_and_the_tree_is_as_it_was(clone):
    litter = "open('shop/tax.py', 'a').write('#') and open('run.log', 'w').write('x')"
    files = {"README.md": "    python3 -S -m pytest\n", "tests/test_a.py": CASE.format(litter)}
    clone.commit("Begin", {**SHOP, **files})
    clone.write({"notes.txt": "mine"})
    reply, found = draft(clone)
    assert found.commands == {"test": "python3 -m unittest"}
    assert ["No module named pytest" in one["fault"] for one in reply["tried"]] == [True, False]
    assert clone.git("status", "--porcelain").split() == ["??", ".rolling/", "??", "notes.txt"]
    assert draft(clone)[0]["tried"] == []


def test_a_guess_is_tried_on_a_test_that_has_no_word_for_asserting(clone):
    quiet = CASE.replace("assert {}", "int('1')")
    clone.commit("Begin", {**SHOP, "tests/test_a.py": quiet, "tests/test_empty.py": ""})
    assert [one["fault"] for one in draft(clone)[0]["tried"]] == [""]


def test_when_none_passes_the_likeliest_is_kept_with_the_cause(clone):
    clone.commit("Begin", {**SHOP, "tests/test_a.py": "import absent\n" + CASE.format(1)})
    reply, found = draft(clone)
    assert found.commands == {"test": "python3 -m unittest"}
    assert reply["message"].count("absent") == 1 and "likeliest" in reply["message"]


@pytest.mark.parametrize(
    ("flags", "files", "uncommitted"),
    [
        (["--no-run"], {}, {}),
        ([], {}, {"shop/tax.py": "def tax(): pass\n"}),
        ([], {"README.md": "    DB=reset python3 -m pytest\n"}, {}),
        ([], {"README.md": "    MODE=install python3 -m pytest\n"}, {}),
    ],
)
def test_what_must_not_run_does_not(clone, tmp_path, flags, files, uncommitted):
    mark = tmp_path / "ran"
    test = CASE.format("open('../ran', 'w')")
    clone.commit("Begin", {**SHOP, **files, "tests/test_a.py": test})
    clone.write(uncommitted)
    assert "test" in draft(clone, *flags)[1].commands and not mark.exists()


@pytest.mark.toolchain
def test_rspec_is_run_plainly_where_bundler_cannot(clone):
    PROJECTS["rspec"].create(clone)
    clone.commit("Begin", {"Gemfile": "raise 'not here'\n"})
    reply, found = draft(clone)
    assert [one["command"] for one in reply["tried"]] == ["bundle exec rspec", "rspec"]
    assert (found.commands, found.runners) == ({"test": "rspec"}, {"test": "rspec"})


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
