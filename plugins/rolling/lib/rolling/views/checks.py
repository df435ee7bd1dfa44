"""How the checks went."""

from collections.abc import Iterator
from typing import Any

from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.text import clip, counted, fenced, joined, listing, short, tail
from rolling.tickets.own_tests import OwnVerdict
from rolling.tutor.checking import Report

_STATUS = {
    Status.PASSED: "passed",
    Status.FAILED: "FAILED",
    Status.ALREADY_FAILING: "fails without the learner's change too, so it does not count",
    Status.COULD_NOT_RUN: "COULD NOT RUN: the environment, not the learner's change",
    Status.TIMED_OUT: "TIMED OUT",
}
_WIDER = {Role.RELATED: "Related tests", Role.SUITE: "The rest of the suite"}
_EXIT_CODE_IGNORED = (
    "Its exit code is not counted: it fails though every test passes, whatever the learner does."
)
_EXCUSED = "Not counted, as they waver, or fail at the start or with the reference too"
_HELD = "A change of another shape can be right and still fail it. `rolling reveal test` shows it."


_OWN_TESTS = {
    OwnVerdict.PROVEN: "fails without their change, and passes with it",
    OwnVerdict.PASSES_ALREADY: "None that they added or changed both fails without their change "
    "and passes with it, so nothing shows that the change is needed.",
    OwnVerdict.NONE: "They added or changed no test.",
    OwnVerdict.NOT_RUN: "Their tests could not be run here, so nothing is known of them.",
}


def data(report: Report) -> dict[str, Any]:
    own = report.own and {
        "own_tests": report.own.verdict,
        "missed_companions": report.missed_companions,
    }
    return {
        **(own or {}),
        "passed": report.passed,
        "unfinished": not report.finished,
        "checks": [each.dump() for each in report.checks],
        "wider": [each.dump() for each in report.ran if each.role.is_wider],
        "not_run": [
            {"role": each.role, "command": each.command, "reason": each.note}
            for each in report.outcomes
            if each.status is Status.NOT_RUN
        ],
    }


def text(report: Report, limit: int) -> str:
    failing = [each for each in report.outcomes if not each.ok]
    room = limit // max(1, len(failing))
    # A held check runs the learner's test file again, as it will be.
    again = {each.command for each in report.checks if each.held}
    once = (each for each in report.checks if each.held or not each.ok or each.command not in again)
    worst_first = sorted(once, key=lambda each: each.ok)
    skipped = [
        f"Not run: {each.command and f'`{short(each.command, 150)}`. '}{each.note}"
        for each in report.outcomes
        if each.status is Status.NOT_RUN
    ]
    return joined(
        _headline(report),
        "Nothing has been changed yet." * report.unchanged,
        *_of_ticket(report),
        *(_describe(report, each, room) for each in worst_first),
        *(_summary(report, role) for role in _WIDER),
        *_tests("Passed without this change, and no longer there to run", _removed(report)),
        clip("\n".join(skipped), 1200),
        "Nothing else was run." if report.passed else "",
    )


def _headline(report: Report) -> str:
    """Say how it went, and for a pass what it leaves out, all in one line."""
    if not report.finished:
        return "The checks are not finished. Run `rolling verify` to go on with them."
    if any(not each.ok for each in report.outcomes):
        return "The checks do NOT pass."
    if not report.passed:
        return "No test ran and passed here, so nothing is shown to pass."

    left_out = []
    for each in report.outcomes:
        if each.status is Status.NOT_RUN and each.command:
            rest = "the rest of " if each.role is Role.SUITE else ""
            left_out.append(f"{rest}`{short(each.command, 60)}`")
        elif each.status is Status.NOT_RUN:
            left_out.append("the tests in `never-run`")
    # Later runs repeat the tests of earlier ones, so their counts are not added up.
    if skipped := max(each.tests_skipped for each in report.ran):
        left_out.append(counted(skipped, "skipped test"))
    if removed := _removed(report):
        left_out.append(f"{counted(len(removed), 'test')} that ran before this change")

    sentences = ["The checks pass."]
    if left_out:
        sentences.append(f"Not run: {listing(dict.fromkeys(left_out), 6)}.")
    excused = {test for each in report.ran for test in each.already_failing}
    excused.update(each.command for each in report.ran if each.status is Status.ALREADY_FAILING)
    if excused:
        sentences.append(f"Not counted: {counted(len(excused), 'failure')}.")
    return " ".join(sentences)


def _removed(report: Report) -> list[str]:
    return sorted({test for each in report.ran for test in each.removed})


def _summary(report: Report, role: Role) -> str:
    """The runs of one kind that found nothing, however many they are."""
    ran = [each for each in report.ran if each.role is role and each.ok]
    commands = listing((f"`{short(each.command, 100)}`" for each in ran), 2)
    count = _passing(sum(each.tests_passed for each in ran))
    excused = [test for each in ran for test in each.already_failing]
    excused += [f"`{each.command}`" for each in ran if each.status is Status.ALREADY_FAILING]
    lines = [f"{_WIDER[role]} {commands}: no new failure{count}.", *_tests(_EXCUSED, excused)]
    return "\n".join(lines) if ran else ""


def _of_ticket(report: Report) -> Iterator[str]:
    if report.own and report.finished:
        own, said = report.own, _OWN_TESTS[report.own.verdict]
        if own.deciding:
            said = f"{short(own.deciding[0], 200)} {said}."
            said += " Without it, it fails on a name that is not there yet." * own.by_names
        yield f"Their own tests: {own.verdict}. {said}"
    if report.missed_companions:
        yield f"Often changed with these files, and not here: {listing(report.missed_companions)}."


def _describe(report: Report, outcome: Outcome, room: int) -> str:
    held = outcome.held and not report.shown
    what = "Held test" if held else _WIDER.get(outcome.role, "Check")
    how = _STATUS[outcome.status] + _passing(outcome.tests_passed)
    lines = [
        f"{what} `{short(outcome.command, 300)}`: {how}.",
        *_tests("Failing", outcome.failed),
        *_tests("Did not run, which is not a pass", outcome.not_run),
        *_tests(_EXCUSED, outcome.already_failing),
    ]
    if outcome.status is Status.COULD_NOT_RUN:
        lines.append("Run the command by hand to see what the environment lacks.")
    if outcome.held and any(
        o.ok and not o.held and o.command == outcome.command for o in report.checks
    ):
        lines.append("That is with the project's version of the tests. The learner's own passes.")
    lines += [outcome.note] if outcome.note else []
    lines += [_EXIT_CODE_IGNORED] if outcome.exit_code_ignored else []
    lines += [_HELD] if held and outcome.status is Status.FAILED and not report.unchanged else []
    if not outcome.ok and outcome.output.strip():
        lines.append(fenced(tail(outcome.output.strip(), room)))
    return "\n".join(lines)


def _passing(count: int) -> str:
    return f" ({count} passing)" if count else ""


def _tests(label: str, tests: list[str]) -> list[str]:
    return [f"{label}: {listing((short(test, 150) for test in tests), 5)}."] if tests else []
