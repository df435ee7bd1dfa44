"""A record's keys are in users' files and in replies, so renaming a field must not change them."""

from dataclasses import fields
from importlib import import_module

from support import PLUGIN

from rolling.exercises.model import Exercise
from rolling.exercises.proof import Draft
from rolling.maps.model import Rung
from rolling.records import Record

# To rename a field, give it `metadata={"key": OLD}`. A new one needs a default.
# `OpenLesson` stores its `work` as `exercise` or as `ticket`.
KEYS = {
    "ChangingCommit": "id day subject",
    "Check": (
        "shell words runner root held must_fail deciding left_out hopeless gated siblings at_start "
        "whole_words"
    ),
    "CheckedTicket": "base tree passed outcomes findings",
    "Command": "shell runner root",
    "Draft": "start parent tree fix verdict",
    "Exercise": (
        "name rung proof commands operations brief source id branch base home_ref "
        "home_commit protected made_here left_at pinned"
    ),
    "Failure": "kind message names",
    "Finding": "name ok detail",
    "FunctionChange": "function gone commits uncommitted",
    "LessonStatus": (
        "slug title region depth mode topics assumes requires state reason detour "
        "detour_of extra size finish catches waits_on ticket branch"
    ),
    "Observation": "test_files called called_around lines unrun tree is_narrowed",
    "Omission": "path stale likeness beside word times out_of commit subject",
    "OpenLesson": (
        "slug title mode hints paused detour_of work verified passed passed_over checks "
        "assisted planned unaided"
    ),
    "Outcome": (
        "command held status output tests_passed failed not_run already_failing note "
        "role gate_excused tests_skipped removed skipped_tests"
    ),
    "OwnTests": "verdict each by_names passes_without",
    "Parked": "id home worktree files permissions intended",
    "RecordedFile": (
        "path detail test_count seconds start_seconds functions fixtures startup digests problem "
        "made_at stopped_after size is_sample"
    ),
    "Point": "text paths by_tutor about",
    "Preflight": "head guesses whole never_run tried unrecorded dropped checks",
    "Proof": (
        "verdict start reason fix parent tree held inline reference checks names texts "
        "scope scaffold shown symptoms also_verify destructive never_run outdated "
        "function orphan lines bug strength calls"
    ),
    "RouteStep": "slug reason",
    "Run": (
        "line code timed_out output passed failed errors named skipped namesakes seconds seen "
        "complaints ignored_overlay regenerates"
    ),
    "Strength": "tried caught unchecked is_weak small",
    "Switch": "commit ref state set_refs drop_refs",
    "Ticket": (
        "id slug title bases mode text paths branch marks protected lessons tests "
        "points commands never_run"
    ),
    "TicketFindings": "omissions own_tests unrun",
    "Trial": "command ran fault",
    "Turn": (
        "session began ended prompt reply edits commands outside lingering unchecked "
        "last_check checks_ran number"
    ),
    "Unrun": "lines in_doubt waiting_for by_lines by_functions unseen test_files test_count",
}


def every_record():
    library = PLUGIN / "lib"
    for file in (library / "rolling").rglob("*.py"):
        if "(Record)" in file.read_text():
            import_module(".".join(file.relative_to(library).with_suffix("").parts))
    return [each for each in Record.__subclasses__() if each.__module__.startswith("rolling.")]


def test_every_record_keeps_its_keys():
    stored = {}
    for record in every_record():
        stored[record.__name__] = {each.metadata.get("key", each.name) for each in fields(record)}
    assert stored == {name: set(keys.split()) for name, keys in KEYS.items()}


def test_a_draft_that_was_stored_as_a_proof_opens_as_a_draft():
    proof = {"verdict": "drafting", "start": "port", "parent": "p", "tree": "t", "fix": "f"}
    proof |= {"reason": "", "held": {}, "checks": [], "command_fails": False}
    stored = {"name": "port", "rung": Rung.DEBUG, "proof": proof, "commands": {}}
    exercise = Exercise.load({**stored, "mode": "write", "drafting": True})
    assert exercise.basis == Draft("port", "p", "t", "f")
    assert exercise.proof is None
    assert Exercise.load(exercise.dump()) == exercise
