"""A new session, or the next prompt, puts right what a killed command left."""

import pytest
from hooked import Window
from support import Clone

from rolling.git import locks, parking, trees
from rolling.git.journal import Journal
from rolling.git.repo import Repo

WORK = "a day of work\n"


@pytest.fixture
def working(clone):
    """Return a clone with no map and no lesson, and an uncommitted change."""
    clone.commit("Begin", {"tax.py": "old\n"})
    clone.write({"tax.py": WORK})
    return clone


def set_aside(clone):
    """Swap the change out of the tree, and leave it so, as a killed command does."""
    repo = Repo.find(clone.root)
    change = trees.Change(trees.as_on_disk(repo, "tax.py"), trees.store(repo, b"old\n"))
    Journal(repo, print).push({"tax.py": change})
    locks.take_index(repo)
    return repo


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit"])
def test_the_work_is_back_and_can_be_committed(working, event):
    set_aside(working)
    session = Window(working, "any")
    assert list(session.send(event, prompt="Hello")) == ["systemMessage"]
    working.git("commit", "-qam", "Mine")
    assert working.read("tax.py") == WORK
    assert session.send(event, prompt="Hello") == {}


def test_a_command_that_is_still_running_is_left_alone(working):
    with locks.clone_lock(set_aside(working)):
        assert Window(working, "any").send("UserPromptSubmit", prompt="Hello") == {}
        assert working.read("tax.py") == "old\n"
        assert (working.root / ".git/index.lock").is_symlink()


@pytest.mark.parametrize("killed_in_linked", [True, False])
def test_a_session_in_another_worktree_recovers_it_too(working, tmp_path, killed_in_linked):
    working.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    linked.write({"tax.py": WORK})
    killed, other = (linked, working) if killed_in_linked else (working, linked)
    set_aside(killed)
    assert "systemMessage" in Window(other, "any").send("SessionStart")
    assert killed.read("tax.py") == WORK


def test_work_that_was_parked_just_before_the_kill_is_back(working):
    journal, mark = Journal(Repo.find(working.root), print), working.root / ".git/rolling/lock.held"
    with journal.locked():
        parking.park(journal, lambda _: False)
        assert mark.exists()
    mark.touch()  # a kill would have left it
    assert "systemMessage" in Window(working, "any").send("SessionStart")
    assert working.read("tax.py") == WORK and not mark.exists()
