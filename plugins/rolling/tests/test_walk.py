"""The random walk finds nothing in this checkout, and each of its checks can find something."""

import pytest
from support import PROJECT
from walk.invariants import CHECKS, Fault
from walk.moves import edits, git, verbs
from walk.person import Person
from walk.project import TAX, TAX_TEST
from walk.runner import walk
from walk.toolkit import Toolkit


@pytest.fixture(scope="module")
def toolkit():
    return Toolkit(PROJECT)


@pytest.mark.lengthy
def test_a_short_walk(toolkit, tmp_path):
    assert walk(toolkit, 0, 25, tmp_path)["exercises"]


@pytest.mark.kills
@pytest.mark.parametrize("seed", range(1, 5))
def test_a_whole_seed(toolkit, tmp_path, seed):
    counts = walk(toolkit, seed, 100, tmp_path)
    assert counts["kills"] and counts["exercises"]


class Faulty:
    """The toolkit, with some harm done at the end of one verb, or in its place."""

    def __init__(self, toolkit, verb, harm, instead=None):
        self.toolkit, self.verb, self.harm, self.instead = toolkit, verb, harm, instead

    def call(self, world, argv, stdin="", kill=None):
        if self.verb not in argv:
            return self.toolkit.call(world, argv, stdin)
        call = self.toolkit.call(world, self.instead or argv, stdin)
        self.harm(world, call, stdin)
        return call


def writing(files):
    return lambda world, call, stdin: world.write(files)


def running(*git):
    return lambda world, call, stdin: world.git(*git)


def replying(**data):
    return lambda world, call, stdin: call.data.update(data)


def crashing(world, call, stdin):
    call.crash = "Traceback"


def logging(world, call, stdin):
    if "UserPromptSubmit" in stdin:
        world.write({"state/log": stdin}, at=world.folder)


def leave(person):
    person.git("switch", "-c", "elsewhere")


def clean(person):
    verbs.status(person)
    git.clean_ignored(person)


def commit_detached(person):
    git.detached_commit(person)
    verbs.status(person)


def then(*steps):
    return lambda person: [step(person) for step in steps]


def parked(person):
    person.rolling("cancel")
    person.write({"README": person.edited("README")})
    person.rolling("open", "tax")
    person.rolling("begin", "--task", "rate", "--park")
    person.rolling("close")


def going_home_in_silence(world, call, stdin):
    if call.data.get("parked"):
        world.git("switch", "main")
    call.data["message"] = "Done."


PASSING = replying(passed=True)
NOTHING = ["rolling", "status", "--json"]
# For each check: the verb, its harm, what the person does on a solved exercise, and any stand-in.
FAULTS = {
    "lost": ("status", running("restore", TAX), verbs.status),
    "destroyed": ("status", writing({".git/info/exclude": "notes.txt\n"}), clean),
    "orphaned": ("status", running("switch", "main"), commit_detached),
    "taken": ("status", writing({"notes.txt": None}), verbs.status),
    "disowned": ("diff", replying(files=[TAX]), then(edits.new_file, verbs.diff)),
    "altered": ("close", running("add", "README"), parked),
    "withheld": ("rolling", going_home_in_silence, parked),
    "elsewhere": ("verify", PASSING, then(leave, verbs.verify)),
    "changed": ("verify", writing({"README": "saved\n"}), verbs.verify),
    "wrong": ("verify", PASSING, then(edits.answer_wrongly, verbs.verify)),
    "unearned": (
        "verify",
        PASSING,
        then(lambda person: person.git("restore", "--source=main", TAX), verbs.verify),
    ),
    "broken": ("verify", PASSING, then(edits.break_or_mend_neighbour, verbs.verify)),
    "leaked": ("verify", running("restore", "--source=main", TAX_TEST), verbs.verify),
    "unpassable": ("verify", replying(passed=False), verbs.apply_reference),
    "denied": ("rolling-hook", replying(decision="block"), then(leave, verbs.hooks)),
    "logged": ("rolling-hook", logging, then(leave, verbs.hooks)),
    "stranded": ("cancel", replying(message="Cancelled."), verbs.cancel, NOTHING),
    "forgotten": ("status", replying(lesson=None, branch=None), git.move_clone),
    "crashed": ("status", crashing, verbs.status),
    "locked": ("diff", writing({".git/HEAD.lock": ""}), verbs.diff),
    "astray": ("close", running("switch", "side"), verbs.close),
    "marked": ("status", running("add", TAX), verbs.status),
    "halfway": ("close", writing({"README": None}), verbs.close),
}


@pytest.mark.kills
@pytest.mark.parametrize("check", CHECKS)
def test_each_check_can_fail(toolkit, tmp_path, monkeypatch, check):
    monkeypatch.setattr(verbs, "KILLS", 0)
    monkeypatch.setattr(verbs, "MEDDLING", 0)
    person = Person(0, tmp_path, toolkit, {check})
    person.write({"notes.txt": b"mine\n"})
    person.rolling("open", "tax")
    person.rolling("begin", "--task", "rate")
    edits.answer(person)
    verb, harm, act, *instead = FAULTS[check]
    person.toolkit = Faulty(toolkit, verb, harm, *instead)
    with pytest.raises(Fault) as raised:
        act(person)
    assert raised.value.check == check


def test_a_fault_is_told_with_its_seed_and_steps(toolkit, tmp_path, capsys):
    with pytest.raises(Fault):
        walk(Faulty(toolkit, "open", crashing), 7, 25, tmp_path)
    story = capsys.readouterr().out
    assert "[1] " in story and "rolling open tax" in story and "Seed 7 " in story
