"""A map of the learner's own, in a clone that has none."""

import json
from pathlib import Path

import pytest
from tiny import refused

from shop import CART, files

CODE = {path: text for path, text in files().items() if not path.startswith(".rolling")}
ACCOUNT = "A cart is priced in `cart.py#total`, at cart.py:9.\n## Rubric\n- Cents stay whole.\n"


def every_byte(clone):
    return {path: path.read_bytes() for path in clone.root.rglob("*") if path.is_file()}


@pytest.fixture
def bare(clone):
    clone.commit("Everything", CODE)
    return clone


@pytest.mark.lengthy(oldest=True)
def test_a_draft_writes_nothing_in_the_clone_and_leads_to_an_exercise(bare):
    bare.write({"cart.py": CART + "# mine\n", "Makefile": "lint:\n\truff check\ndb-reset:\n\tx\n"})
    bare.git("add", "Makefile")
    bare.git("commit", "-qm", "Make")
    before = every_byte(bare)
    reply = bare.data("draft")
    assert every_byte(bare) == before
    assert reply["commands"] == {"test": "python3 -m unittest", "lint": "make lint"}
    assert reply["tried"] == [{"command": "python3 -m unittest", "ran": True, "fault": ""}]
    assert "make db-reset" in bare.rolling("context", "environment").split("destroy data")[1]
    assert bare.data("status")["map_source"] == "personal"
    bare.rolling("profile", "--course", "Generalist")
    bare.rolling("open")
    assert bare.data("begin", "--park")["verdict"] == "proven"
    assert "exercise's branch" in refused(bare, "draft")


def test_start_drafts_it_and_runs_nothing(bare, tmp_path):
    bare.commit("Watch", {"tests/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"})
    told = bare.rolling("context", "start", env={"CLAUDE_CODE_SESSION_ID": "mine"})
    assert "First run `rolling draft`" in told and "hooks are not running" not in told
    assert not (tmp_path / "ran").exists()
    bare.rolling("draft")
    assert (tmp_path / "ran").exists() and "rolling draft" not in bare.rolling("context", "start")


@pytest.mark.lengthy(oldest=True)
def test_a_lesson_is_written_once_and_its_citations_must_resolve(bare):
    bare.commit("Fix a crash in an empty total", {"cart.py": CART + "# x\n"})
    bare.commit("Fix a crash elsewhere", {"cart.py": CART + "# y\n"})
    bare.rolling("draft")
    bare.rolling("open", "cart")
    told = bare.rolling("context", "lesson")
    assert "rolling account" in told and "Fix a crash in an empty total" in told
    assert "elsewhere" not in told  # Only repairs of the lesson's flow are listed.
    for right, wrong in (("#total", "#sum_up"), (":9", ":900"), ("## Rubric", "")):
        assert "not saved" in bare.rolling("account", ACCOUNT.replace(right, wrong), code=1)
    assert "take out: cart.py:" in bare.rolling("account", "--title", "Pricing", ACCOUNT)
    bare.commit("More", {"gift.py": "def wrap(box):\n    return [box]\n" * 9})
    assert bare.data("draft")["added"]
    told = bare.rolling("context", "lesson")
    assert "# Pricing\n" in told and "rolling account" not in told
    assert "call nothing a convention" in told
    assert "Cents stay whole." in bare.rolling("begin")


@pytest.mark.lengthy
def test_tests_that_cannot_run_are_explained_and_the_command_can_be_given(bare):
    bare.commit("Need it", {"tests/__init__.py": "import os\nos.environ['SHOP']\n"})
    said = bare.rolling("draft")
    assert "SHOP" in said and "walkthroughs and reviews" in said
    bare.rolling("open", "cart")
    bare.rolling("account", ACCOUNT)
    assert "begin --review" in bare.rolling("context", "lesson")
    assert "cannot be the test command" in bare.rolling("draft", "--test", "dropdb x", code=1)
    told = "SHOP=1 python3 -m unittest"
    for again in (["--test", told], []):
        reply = bare.data("draft", *again)
        assert (reply["commands"], reply["tried"][0]["fault"]) == ({"test": told}, "")
    assert bare.data("begin")["verdict"] == "proven"


def test_an_authored_map_wins_and_what_carried_over_is_said(bare):
    bare.rolling("draft")
    bare.rolling("profile", "--course", "Generalist")
    for verb in ("open cart", "note Learnt.", "close", "open cart"):
        bare.rolling(*verb.split())
    bare.commit("A map", files())
    status = bare.data("status")
    assert (status["map_source"], status["satisfied"]) == ("repository", ["cart"])
    assert "though this map lacks them: cart" in status["message"]
    assert "Learnt." in bare.rolling("context", "lesson")
    assert "has a map already" in refused(bare, "draft")
    bare.rolling("profile", "--course", "All")
    assert "carried over" not in bare.rolling("status")


def test_it_is_adopted_with_nothing_about_the_learner(bare):
    assert "no personal map" in bare.run("rolling-map", "adopt", "--personal", code=1)
    folder = Path(bare.data("draft")["folder"])
    bare.rolling("profile", "--course", "Generalist", "--background", "PRIVATE")
    for verb in (["open", "cart"], ["note", "PRIVATE"], ["account", ACCOUNT]):
        bare.rolling(*verb)
    bare.run("rolling-map", "adopt", "--personal")
    copied = "".join(p.read_text() for p in bare.root.glob(".rolling/**/*") if p.is_file())
    assert "Cents stay whole." in copied and "PRIVATE" not in copied and str(folder) not in copied
    assert json.loads(bare.run("rolling-map", "check", "--json"))["problems"] == []


def outline(clone):
    clone.run("rolling-map", "draft", "--no-run")
    return {file.stem: file.read_text() for file in clone.root.glob(".rolling/lessons/*")}


def test_twins_are_one_lesson_and_a_source_file_called_tests_is_taught(clone):
    body = "def {}(name):\n    found = name.strip()\n    return found\n"
    code = {f"src/web/{name}.py": body.format(name) * 3 for name in ("loaders", "tests", "lexer")}
    clone.commit("Begin", {**code, "blog/tests.py": "from django.test import TestCase\n"})
    for test in ("tests/test_loader.py", "tests/test_api.py"):
        longer = clone.read("src/web/loaders.py") + body.format(test[6:-3])
        clone.commit("Fix it", {"src/web/loaders.py": longer, test: "def test():\n    assert 1\n"})
    lessons = outline(clone)
    assert "loaders" in lessons and not {"loader", "api"} & lessons.keys()
    assert "src/web/tests.py#" in "".join(lessons.values())
    assert "blog/tests.py#" not in "".join(lessons.values())


def test_a_monorepo_goes_by_its_packages(clone):
    names = ["billing", "mailer", "search", "web"]
    source = "export function run(a) {\n  return a + 1;\n}\n"
    packages = {f"packages/{name}/package.json": "{}" for name in names}
    code = {f"packages/{n}/src/{f}.js": source for n in names for f in ("client", "utils", "main")}
    clone.commit("Begin", {"package.json": "{}", **packages, **code})
    added = json.loads(clone.run("rolling-map", "draft", "--no-run", "--json"))["added"]
    assert sorted(added["regions"]) == names


def test_a_command_that_may_destroy_data_is_not_run_and_nothing_is_in_its_place(bare, tmp_path):
    files = {"tests/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"}
    bare.commit("Make", {**files, "Makefile": "test:\n\tdropdb shop\n\tpython3 -m unittest\n"})
    assert "--test" in bare.rolling("ticket", "--title", "Work")
    reply = bare.data("draft")
    assert reply["commands"] == {} and "--test" in reply["message"]
    assert [(one["command"], one["ran"]) for one in reply["tried"]] == [("make test", False)]
    assert not (tmp_path / "ran").exists()


def test_the_tutor_runs_no_command_that_its_prompt_could_not_show(bare):
    session = {"CLAUDE_CODE_SESSION_ID": "tutor"}
    bare.rolling("context", "start", env=session)
    bare.commit("Guide", {"CONTRIBUTING.md": "    DB=t python3 -m unittest\n"})
    reply = bare.data("draft", env=session)
    assert (reply["commands"], reply["tried"]) == ({"test": "DB=t python3 -m unittest"}, [])
    assert [one["fault"] for one in bare.data("draft", env=session)["tried"]] == [""]
