"""A bare runner that an earlier release drafted never runs again, and no progress is lost."""

import json

import pytest
from frozen import unpack
from hooked import Window
from support import need
from tiny import FIXED, stored_lesson

from rolling.maps import reader

BARE = "python3 -m unittest"


def released(name, tmp_path):
    """Unpack a clone whose tests empty `dev.db` unless they are run by `make test`."""
    need("make")
    clone = unpack(name, tmp_path / "depot")
    clone.write({"dev.db": "orders"})
    return clone


def commands(clone):
    return reader.read(clone.state / "map").commands


def test_the_map_and_the_open_exercise_get_the_projects_command(tmp_path):
    clone = released("personal-exercise", tmp_path)
    file = clone.state / "map/map.md"
    file.write_text(file.read_text() + "\nA note of mine.\n")
    clone.write({"calc.py": FIXED, "Makefile": "old:\n"})  # as an exercise's old tree may have
    told = clone.rolling("context", "done")
    assert "make test" in told and "have yet to be agreed to" in told
    assert commands(clone) == {"test": "make test"} and "A note of mine." in file.read_text()
    assert BARE not in json.dumps(stored_lesson(clone)["exercise"]["commands"])

    clone.git("checkout", "Makefile")
    window = Window(clone, "tutor")
    assert window.bash("rolling verify") == "ask" and "DB_FILE=test.db" in window.reason
    assert clone.data("verify")["passed"]
    assert clone.read("dev.db") == "orders"


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("personal-exercise", "verify"),
        ("personal-exercise", "begin --another"),
        ("ticket-no-map", "verify"),
    ],
)
def test_the_call_that_replaces_a_command_runs_neither(tmp_path, name, verb):
    clone = released(name, tmp_path)
    assert "yet to be agreed" in clone.data(*verb.split(), code=1)["error"]
    assert not (clone.root / "test.db").exists() and clone.read("dev.db") == "orders"
    assert "make test" not in json.dumps([file.read_text() for file in clone.state.glob("agreed*")])


@pytest.mark.lengthy
def test_an_exercise_waits_for_a_command_where_the_projects_may_not_run(tmp_path):
    clone = released("personal-exercise", tmp_path)
    exercise = clone.git("branch", "--show-current")
    clone.git("switch", "main")
    clone.commit("Reset first", {"Makefile": f"test:\n\tdropdb shop\n\t{BARE}\n"})
    assert "--test" in clone.rolling("status") and commands(clone) == {}
    clone.git("switch", exercise)
    assert "none that can take its place" in clone.data("verify", code=1)["error"]
    assert "have yet to be agreed to" in clone.rolling("context", "done")

    clone.rolling("pause")
    clone.rolling("draft", "--test", f"DB_FILE=mine.db {BARE}")
    clone.rolling("resume")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    assert clone.read("dev.db") == "orders"


def test_a_command_that_the_learner_gave_stays(tmp_path):
    clone = released("personal-told", tmp_path)
    assert "notices" not in clone.data("status")
    assert clone.data("draft")["commands"] == {"test": f"DB_FILE=mine.db {BARE}"}


def test_a_ticket_with_no_map_gets_the_projects_command(tmp_path):
    clone = released("ticket-no-map", tmp_path)
    clone.write({"calc.py": "def double(n):\n    return n\n"})
    assert "make test" in clone.data("status")["notices"][0]
    assert not clone.data("verify", code=1)["passed"]
    assert (clone.root / "test.db").exists() and clone.read("dev.db") == "orders"
