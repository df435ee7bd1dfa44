"""The random walk finds nothing in this checkout, and each of its checks can find something."""

import os
import shutil

import pytest
from support import PROJECT
from walk.checks import CHECKS, Fault
from walk.moves import WEIGHTS, edits, git, meddling, verbs
from walk.person import Person
from walk.project import BUILD, DOCUMENT, GENERATED, SECRET, TAX, TAX_TEST
from walk.runner import walk
from walk.toolkit import Toolkit

SEEDS = int(os.environ.get("ROLLING_TEST_SEEDS", "4"))


@pytest.fixture(scope="module")
def toolkit():
    return Toolkit(PROJECT)


@pytest.mark.git
@pytest.mark.lengthy
def test_a_short_walk(toolkit, tmp_path):
    assert walk(toolkit, 0, 25, tmp_path)["exercises"]


@pytest.mark.git
@pytest.mark.kills
@pytest.mark.parametrize("seed", range(1, SEEDS + 1))
def test_a_whole_seed(toolkit, tmp_path, seed):
    counts = walk(toolkit, seed, 100, tmp_path)
    assert counts["kills"] and counts["exercises"]


class Faulty:
    """The toolkit, with some harm done at the end of one verb, or in its place."""

    def __init__(self, toolkit, verb, harm, instead=None):
        self.toolkit, self.verb, self.harm, self.instead = toolkit, verb, harm, instead

    def call(self, world, argv, stdin="", kill=None, command=None):
        if self.verb not in argv:
            return self.toolkit.call(world, argv, stdin, command=command)
        call = self.toolkit.call(world, self.instead or argv, stdin, command=command)
        self.harm(world, call, command or stdin)
        return call


# A harm takes the world, the finished call, and the command or else a hook's input.


def writing(files):
    return lambda world, call, _: world.write(files)


def running(*git):
    return lambda world, call, _: world.git(*git)


def replying(**data):
    return lambda world, call, _: call.data.update(data)


def crashing(world, call, _):
    call.crash = "Traceback"


def logging(world, call, stdin):
    if "UserPromptSubmit" in stdin:
        world.write({"state/log": stdin}, at=world.folder)


def reverting_saves(world, call, command):
    world.write({path: command.before.files.get(path) for path in command.saved})


def shelving_saves(world, call, command):
    copies = {path: world.read(path) for path in command.saved}
    world.write(copies, at=world.git_dir(world.root) / "rolling/kept")
    reverting_saves(world, call, command)


def undoing_with_no_copy(world, call, _):
    world.git("restore", GENERATED)
    shutil.rmtree(world.clone / ".git/rolling/kept", ignore_errors=True)


def passing_every_ticket(world, call, _):
    if "own_tests" in call.data:
        call.data.update(ok=True, passed=True)


def building_the_answer(world, call, _):
    if world.has_build_folder() and call.data["ok"]:
        world.build(world.files_at("origin/main"))


def running_the_reference(world, call, command):
    own = world.read(TAX)
    world.write({TAX: "tax 21\n"})
    command.at_run([TAX_TEST])
    world.write({TAX: own})


def unlocking_for_a_commit(world, call, command):
    own = world.read(TAX_TEST)
    world.write({TAX_TEST: "current tax 21\n"})
    command.git_commit()
    world.write({TAX_TEST: own})


def forgetting_the_refusal(world, call, _):
    call.data.pop("error", None)


def committing_the_secret(world, call, _):
    world.git("add", SECRET)
    world.git("commit", "-m", "Keep the work")


def verify_while(kind):
    def act(person):
        meddler = kind(person)
        meddler.first_run = 1
        person.rolling("verify", meddler=meddler)

    return act


def check_ticket(*changes):
    def act(person):
        person.rolling("cancel")
        person.rolling("ticket", "--title", "The rate", "--path", TAX, "It is wrong.")
        then(edits.answer, *changes, verbs.verify)(person)

    return act


def write_secret(person):
    person.write({SECRET: b"TOKEN=1\n"})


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


def going_home_in_silence(world, call, _):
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
    "shelved": ("verify", shelving_saves, verify_while(meddling.AutosaveInDocument)),
    "exposed": ("status", committing_the_secret, then(write_secret, verbs.status)),
    "undone": ("verify", reverting_saves, verify_while(meddling.AutosaveInCode)),
    "regenerated": ("verify", undoing_with_no_copy, verify_while(meddling.CommandGenerates)),
    "committed": ("verify", unlocking_for_a_commit, verbs.verify),
    "changed": ("verify", forgetting_the_refusal, verify_while(meddling.AutosaveInCode)),
    "voided": ("verify", replying(error=DOCUMENT), verify_while(meddling.AutosaveInDocument)),
    "regressed": ("verify", PASSING, check_ticket(edits.skip_neighbour)),
    "untested": ("verify", PASSING, check_ticket(), NOTHING),
    "rejected": ("verify", replying(passed=False), check_ticket()),
    "shown": ("verify", running_the_reference, verbs.verify),
    "built": ("verify", writing({f"{BUILD}/{TAX}": "tax 21\n"}), verbs.verify),
    "stale": ("verify", writing({f"{BUILD}/{TAX}": "tax 20\n"}), then(edits.build, verbs.verify)),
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


@pytest.mark.kills
@pytest.mark.parametrize(
    "verb, harm, check",
    [
        ("verify", reverting_saves, "undone"),
        ("verify", shelving_saves, "shelved"),
        ("verify", passing_every_ticket, "regressed"),
        ("begin", building_the_answer, "built"),
    ],
)
def test_a_harmful_toolkit_fails_the_walk(
    toolkit, tmp_path_factory, monkeypatch, verb, harm, check
):
    """The moves that meet the harm are made more common, so that a few steps find it."""
    monkeypatch.setattr(verbs, "KILLS", 0)
    monkeypatch.setattr(meddling, "KINDS", [meddling.AutosaveInCode, meddling.AutosaveInDocument])
    monkeypatch.setitem(WEIGHTS, verbs.begin if verb == "begin" else verbs.ticket, (0, 0, 300))
    with pytest.raises(Fault) as raised:
        for seed in range(10):
            walk(Faulty(toolkit, verb, harm), seed, 3, tmp_path_factory.mktemp("walk"))
    assert raised.value.check == check


def test_a_fault_is_told_with_its_seed_and_steps(toolkit, tmp_path, capsys):
    with pytest.raises(Fault):
        walk(Faulty(toolkit, "open", crashing), 7, 25, tmp_path)
    story = capsys.readouterr().out
    assert "[1] " in story and "rolling open tax" in story and "Seed 7 " in story
