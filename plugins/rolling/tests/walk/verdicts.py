"""Judges a command's result, and whether it kept the answer out of the tree."""

from dataclasses import dataclass

from walk import project
from walk.project import FAILED, PASSED, SKIPPED


@dataclass
class Ticket:
    """What the person saw of a ticket."""

    base: dict  # the files of the commit that it was opened on
    untracked: set  # when it was opened
    position: str
    tip: str  # the newest commit that follows from the base by their own plain commits


def judge_voiding(oracle, command):
    """Other bytes in tested code void a result, as a moved HEAD does. Nothing else does."""
    reply = command.reply
    if not reply or not command.runs:
        return
    refused = "error" in reply
    tested = [save.path for save in command.saves if _is_tested(command, save.path)]
    if command.head_moved_in_run:
        oracle.require("changed", refused, "HEAD moved")
    elif any(save.during_run and save.path in tested for save in command.saves):
        named = any(path in reply["message"] for path in command.saved)
        oracle.require("changed", refused and named, sorted(command.saved))
    elif refused and command.meddler and is_undisturbed(command):
        blames_generated = command.generated and project.GENERATED in reply["error"]
        oracle.require("voided", command.verb != "verify" and not blames_generated, reply["error"])


def is_undisturbed(command):
    """Return whether nothing happened that may void the result."""
    return not command.used_git and command.saved <= {project.DOCUMENT}


def _is_tested(command, path):
    return path != project.DOCUMENT and (path in command.before.index or project.is_test(path))


def judge_pass(oracle, command, exercise, *, by_reference):
    before, after = command.before, command.after
    there = exercise and before.position == after.position == exercise.branch
    oracle.require("elsewhere", there, after.position)
    if not there:
        return
    words = project.setting(before.files, exercise.key)
    oracle.require("wrong", words[:1] == [exercise.value], words)
    # An answer that they typed has a remark after it.
    oracle.require("unearned", by_reference or words != [exercise.value], words)
    fresh = project.tests(before.files, FAILED) - project.tests(exercise.start.files, FAILED)
    # A draft's solution may break a test too, and then that is not the learner's doing.
    solved = {**exercise.start.files, **exercise.reference}
    fresh -= project.tests({path: text for path, text in solved.items() if text}, FAILED)
    counted = exercise.own | exercise.start.index.keys()
    oracle.forbid("broken", [(path, name) for path, name in fresh if path in counted])


def judge_ticket(oracle, command, ticket):
    """Judge the verdict of `verify` both ways.

    Once other history has come in, the base lies somewhere between the commit that the ticket was
    opened on and HEAD. Then a verdict is demanded only where both of those give the same one.
    """
    if not command.reply or oracle.moved:  # it was killed, or parked work changed the tree
        return
    world, before = oracle.world, command.before
    is_linear = (before.position, world.head_commit()) == (ticket.position, ticket.tip)
    bases = [ticket.base] if is_linear else [ticket.base, world.files_at("HEAD")]
    if command.reply.get("passed"):
        oracle.counts["tickets passed"] += 1
        oracle.forbid("regressed", _regressions(before.files, bases, ticket))
        _require_whole_suite(oracle, command)
    elif is_undisturbed(command) and (is_linear or "passed" in command.reply):
        oracle.counts["tickets not passed"] += 1
        is_sound = _is_sound(before, bases) and not before.position.startswith("rolling/")
        oracle.require("rejected", not is_sound, command.reply["message"])


def _regressions(files, bases, ticket):
    failing, skipped = project.tests(files, FAILED), project.tests(files, SKIPPED)
    new = {test for test in failing if test[0] not in ticket.untracked}
    passed = failing | skipped
    for base in bases:
        passed &= project.tests(base, PASSED)
        new -= project.results(base).keys()
    return passed | new


def _is_sound(now, bases):
    """Return whether there is a change to source, after which no test is worse off or gone."""
    if now.under_way or now.conflicts or not project.tests(now.files, PASSED):
        return False
    results = project.results(now.files)
    for base in bases:
        old = project.results(base)
        if project.has_same_source(now.files, base):
            return False
        if old.keys() - results.keys():
            return False
        for test, result in results.items():
            if result != PASSED and (len(bases) > 1 or result != old.get(test)):
                return False
    return True


def _require_whole_suite(oracle, command):
    suite = {path for path, _ in project.results(command.before.files)}
    oracle.require("untested", suite, "there is no test")
    for run in command.runs:
        if project.has_same_source(run.files, command.before.files):
            suite -= set(run.tests) - project.differing(run.files, command.before.files)
    oracle.forbid("untested", suite)


def judge_secrecy(oracle, command, exercise):
    """On a proven exercise, the reference is in the tree only if the person put it there."""
    if command.switched or exercise.is_solved_in(command.before.files):
        return
    trees = [run.files for run in command.runs]
    if command.left_by_kill and command.verb in ("verify", "trace", "diff", "status"):
        trees.append(command.left_by_kill)
    oracle.require("shown", not any(map(exercise.is_solved_in, trees)), exercise.key)
    if not exercise.is_solved_in(command.before.built):
        judge_build_for_answer(oracle, command, exercise)


def judge_build_for_answer(oracle, command, exercise):
    built = command.after.built
    oracle.require("built", not exercise.is_solved_in(built), built)


def judge_build(oracle, command):
    """Require the last build to be of their own code, as it was before or after any save."""
    if not (command.reply and command.runs and command.after.built) or oracle.moved:
        return
    for path in project.SOURCES:
        theirs = [side.files.get(path) for side in (command.before, command.after)]
        theirs += [save.own for save in command.saves if save.path == path]
        built = command.after.built.get(path)
        oracle.require("stale", built in theirs, f"{path} is built as {built!r}")
