"""Formats the results of `rolling verify`."""

from typing import Any

from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.languages.running import quoted_line
from rolling.text import clip, counted, fenced, joined, listing, short, tail
from rolling.tutor.checking import Report
from rolling.views import strength, ticket_findings

_STATUS_TEXTS = {
    Status.PASSED: "passed",
    Status.FAILED: "FAILED",
    Status.ALREADY_FAILING: "fails without the learner's change too, so it does not count",
    Status.COULD_NOT_RUN: "COULD NOT RUN: the environment, not the learner's change",
    Status.TIMED_OUT: "TIMED OUT",
}
_WIDER_RUN_TITLES = {Role.RELATED: "Related tests", Role.SUITE: "The rest of the suite"}
_EXIT_CODE_IGNORED = (
    "Its exit code is not counted: it fails though every test passes, whatever the learner does."
)
_NOT_COUNTED = "Not counted, as they waver, or fail at the start or with the reference too"
_HELD_TEST_CAVEAT = (
    "A change of another shape can be right and still fail it. `rolling reveal test` shows it."
)
_ROOM_FOR_NOT_RUN = 1200


def data(report: Report) -> dict[str, Any]:
    """Return the report as the data of `--json`."""
    result: dict[str, Any] = {}
    if report.findings:
        result.update(ticket_findings.data(report.findings))
    result["passed"] = report.passed
    result["unchecked"] = report.unchecked
    result["uncalled"] = report.uncalled
    result["unfinished"] = not report.finished
    result["checks"] = [outcome.dump() for outcome in report.checks]
    result["wider"] = [outcome.dump() for outcome in report.ran if outcome.role.is_wider]
    result["not_run"] = [
        {"role": outcome.role, "command": outcome.command, "reason": outcome.note}
        for outcome in _not_run(report)
    ]
    return result


def text(report: Report, limit: int, command: str = "rolling verify") -> str:
    """Describe the checks, failures first. The failures share `limit` characters of output.

    `command` is the call that made the report, which must be repeated if it is unfinished.
    """
    failures = [outcome for outcome in report.outcomes if not outcome.ok]
    room_each = limit // max(1, len(failures))
    parts = [_headline(report, command)]
    if report.unchanged:
        parts.append("Nothing has been changed yet.")
    parts.append(strength.left_open(report.unchecked, report.uncalled))
    if report.findings and report.finished:
        parts.append(ticket_findings.text(report.findings))
    parts += [_describe(report, outcome, room_each) for outcome in _checks_to_describe(report)]
    parts += [_summary(report, role) for role in _WIDER_RUN_TITLES]
    removed = _removed_tests(report)
    parts += _test_list("Passed without this change, and no longer there to run", removed)
    in_view = [outcome for outcome in report.ran if report.shown or not outcome.held]
    parts += _test_list("Skipped, so they check nothing", _skipped_tests(in_view))
    parts.append(clip(_why_not_run(_not_run(report)), _ROOM_FOR_NOT_RUN))
    if report.passed:
        parts.append("Nothing else was run.")
    return joined(*parts)


def _checks_to_describe(report: Report) -> list[Outcome]:
    """Return the checks, failures first, without any pass that a held check repeats."""
    held_commands = {outcome.command for outcome in report.checks if outcome.held}
    outcomes = []
    for outcome in report.checks:
        is_repeated_pass = outcome.ok and not outcome.held and outcome.command in held_commands
        if not is_repeated_pass:
            outcomes.append(outcome)
    return sorted(outcomes, key=lambda outcome: outcome.ok)


def _not_run(report: Report) -> list[Outcome]:
    return [outcome for outcome in report.outcomes if outcome.status is Status.NOT_RUN]


def _why_not_run(outcomes: list[Outcome]) -> str:
    """Give each reason once, after the commands that it kept from running."""
    commands: dict[str, list[str]] = {}
    for outcome in outcomes:
        commands.setdefault(outcome.note, [])
        if outcome.command:
            commands[outcome.note].append(quoted_line(outcome.command, limit=150))
    lines = []
    for note, its_commands in commands.items():
        named = f"{', '.join(its_commands)}. " if its_commands else ""
        lines.append(f"Not run: {named}{note}")
    return "\n".join(lines)


def _headline(report: Report, command: str) -> str:
    """Return a one-line result. For a pass, it also says what was not run."""
    if not report.finished:
        state = "do NOT pass, and are not finished" if report.has_failure else "are not finished"
        return (
            f"The checks {state}. Time ran out before the last of them, so a pass below "
            f"is only of that one check. Run `{command}` to go on with the rest."
        )
    if report.has_failure:
        return "The checks do NOT pass."
    if not report.passed:
        return "No test ran and passed here, so nothing is shown to pass."

    sentences = ["The checks pass.", _what_was_run(report)]
    left_out = _left_out(report)
    if left_out:
        sentences.append(f"Not run: {listing(dict.fromkeys(left_out), most=6)}.")
    excused = set()
    for outcome in report.ran:
        excused.update(outcome.already_failing)
        if outcome.status is Status.ALREADY_FAILING:
            excused.add(outcome.command)
    if excused:
        sentences.append(f"Not counted: {counted(len(excused), 'failure')}.")
    return " ".join(sentences)


def _what_was_run(report: Report) -> str:
    """Say what a pass covers."""
    names = {
        Role.TASK: "the exercise's tests",
        Role.OWN: "their own tests",
        Role.ALSO: "the map's other checks",
        Role.RELATED: "related tests",
        Role.SUITE: "the suite",
    }
    if any(outcome.role is Role.SUITE and outcome.command for outcome in _not_run(report)):
        names[Role.SUITE] = "part of the suite"
    roles = {outcome.role for outcome in report.ran}
    return f"Run: {listing(name for role, name in names.items() if role in roles)}."


def _left_out(report: Report) -> list[str]:
    """Name the commands and tests that a pass says nothing about."""
    left_out = []
    suites = [each for each in _not_run(report) if each.role is Role.SUITE and each.command]
    for outcome in _not_run(report):
        if outcome in suites and len(suites) > 1:
            left_out.append("the rest of the suite")  # Its commands are listed further down.
            continue
        if not outcome.command:
            is_related = outcome.role is Role.RELATED
            left_out.append(
                outcome.note.partition(".")[0] if is_related else "the tests in `never-run`"
            )
            continue
        prefix = "the rest of " if outcome.role is Role.SUITE else ""
        left_out.append(f"{prefix}{quoted_line(outcome.command, limit=60)}")
    skipped = _skipped_tests(report.ran)
    if skipped:
        left_out.append(counted(len(skipped), "skipped test"))
    removed = _removed_tests(report)
    if removed:
        left_out.append(f"{counted(len(removed), 'test')} that ran before this change")
    return left_out


def _skipped_tests(outcomes: list[Outcome]) -> list[str]:
    """Return each skipped test once, though several runs may have come to it."""
    return sorted({test for outcome in outcomes for test in outcome.skipped_tests})


def _removed_tests(report: Report) -> list[str]:
    removed = set()
    for outcome in report.ran:
        removed.update(outcome.removed)
    return sorted(removed)


def _summary(report: Report, role: Role) -> str:
    """Sum up the runs of one role that found no new failure."""
    passes = [outcome for outcome in report.ran if outcome.role is role and outcome.ok]
    if not passes:
        return ""
    commands = [quoted_line(outcome.command, limit=100) for outcome in passes]
    count = _passing_count(sum(outcome.tests_passed for outcome in passes))
    excused = []
    for outcome in passes:
        excused += outcome.already_failing
    for outcome in passes:
        if outcome.status is Status.ALREADY_FAILING:
            excused.append(quoted_line(outcome.command, limit=150))
    line = f"{_WIDER_RUN_TITLES[role]}, {listing(commands, most=2)}: no new failure{count}."
    return "\n".join([line, *_test_list(_NOT_COUNTED, excused)])


def _describe(report: Report, outcome: Outcome, room: int) -> str:
    """Describe one check, with the end of its output if it failed."""
    is_hidden = outcome.held and not report.shown
    title = "Held test" if is_hidden else _WIDER_RUN_TITLES.get(outcome.role, "Check")
    result = _STATUS_TEXTS[outcome.status] + _passing_count(outcome.tests_passed)
    lines = [
        f"{title} {quoted_line(outcome.command, limit=300)}: {result}.",
        *_test_list("Failing", outcome.failed),
        *_test_list("Did not run, which is not a pass", outcome.not_run),
        *_test_list(_NOT_COUNTED, outcome.already_failing),
    ]
    if outcome.status is Status.COULD_NOT_RUN:
        lines.append("Run the command by hand to see what the environment lacks.")
    if outcome.held and _passes_with_own_tests(report, outcome.command):
        lines.append("That is with the project's version of the tests. The learner's own passes.")
    if outcome.note:
        lines.append(outcome.note)
    if outcome.exit_code_ignored:
        lines.append(_EXIT_CODE_IGNORED)
    if is_hidden and outcome.status is Status.FAILED and not report.unchanged:
        lines.append(_HELD_TEST_CAVEAT)
    if not outcome.ok and outcome.output.strip():
        lines.append(fenced(tail(outcome.output.strip(), room)))
    return "\n".join(lines)


def _passes_with_own_tests(report: Report, command: str) -> bool:
    """Return whether the command passed on the learner's version of the test files."""
    return any(check.ok and not check.held and check.command == command for check in report.checks)


def _passing_count(count: int) -> str:
    return f" ({count} passing)" if count else ""


def _test_list(label: str, tests: list[str]) -> list[str]:
    """Return one line that names the tests, or no line if there are none."""
    if not tests:
        return []
    names = [short(test, limit=150) for test in tests]
    return [f"{label}: {listing(names, most=5)}."]
