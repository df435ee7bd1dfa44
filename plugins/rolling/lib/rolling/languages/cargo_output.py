"""Reading the results of `cargo test` from its output, since it writes no report."""

from __future__ import annotations

import re
from typing import NamedTuple

from rolling.languages import reports
from rolling.languages.results import FailureKind, Run

# `Running tests/cart.rs (target/debug/deps/cart-0123456789abcdef)`, or `Doc-tests shop`.
_TARGET_HEADING = (
    r"^(?: +(?:Running .*[/\\](?P<target>[\w-]+)-[0-9a-f]{16}\)?|Doc-tests (?P<crate>\S+))\n+)"
)
_TEST_COUNT = r"running \d+ tests?$"
_SUMMARY = re.compile(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed")
_FAILURES_HEADING = "\nfailures:\n"  # it is printed above the details, and again above the names
_STATUS = r"(?: - should panic| - compile.*?)? \.\.\. (\w*)"
_RESULT_LINE = re.compile(rf"(?m)^test (.+?){_STATUS}")  # test cart::adds ... ok
_RESULT_ANYWHERE = re.compile(rf"test (\S+){_STATUS}")  # after a print that had no line break
_STACK_OVERFLOW = re.compile(r"thread '(\S+)'.* has overflowed its stack")
# A compiler's error, up to the next blank line, unless it only sums up the others.
_COMPILER_ERROR = re.compile(r"(?m)^error(?!: could not comp|: abort)\b.*(?:\n.+)*")


class _Results(NamedTuple):
    """The results of one target's tests, by their names within the target."""

    passed: list[str]
    skipped: list[str]
    failed: list[str]
    messages: dict[str, str]  # what each failed test printed, where that is known


def read(run: Run, output: str) -> None:
    """Record in `run` the result of each test, and any errors of the compiler."""
    # A test may print text like a test count, so require a target heading unless cargo printed
    # none.
    heading = _TARGET_HEADING
    if not re.search(heading, output, re.M):
        heading += "?"
    for start, text in reports.sections(heading + _TEST_COUNT, output):
        run.named = True
        _record_target(run, start["target"] or start["crate"], text)

    if run.code and re.search(r"(?m)^error: could not compile", output):
        run.named = True
        for error in _COMPILER_ERROR.findall(output):
            run.error(error, FailureKind.SYNTAX)


def _record_target(run: Run, target: str | None, text: str) -> None:
    summaries = _SUMMARY.findall(text)
    if summaries:
        # A test can print anything, so only the summary at the very end is trusted.
        pass_count, fail_count = summaries[-1]
        results = _finished_results(run, text, int(pass_count), int(fail_count))
    else:
        results = _crashed_results(run, text)

    run.passed += [_test_id(target, name) for name in results.passed]
    run.skipped += [_test_id(target, name) for name in results.skipped]
    for name in results.failed:
        message, _, _ = results.messages.get(name, text).partition(_FAILURES_HEADING)
        run.fail(_test_id(target, name), message)


def _finished_results(run: Run, text: str, pass_count: int, fail_count: int) -> _Results:
    """Return the results of a target that ran to its end, checked against its summary."""
    progress = text
    messages = {}
    if fail_count:
        progress, _, details = text.partition(f"{_FAILURES_HEADING}\n---- ")
        for heading, message in reports.sections(r"^---- (.+) stdout ----$", f"---- {details}"):
            messages[heading[1]] = message
    _, _, failure_list = text.rpartition(_FAILURES_HEADING)
    failed = re.findall(r"(?m)^    (\S.*)", failure_list)[:fail_count]

    for pattern in (_RESULT_LINE, _RESULT_ANYWHERE):
        statuses = pattern.findall(progress)
        skipped = _names_with("ignored", statuses)
        # A test's own output can displace its `ok`, so every test not otherwise listed has passed.
        names = dict.fromkeys(name for name, _ in statuses)
        passed = [name for name in names if name not in failed and name not in skipped]
        if len(passed) == pass_count:
            return _Results(passed, skipped, failed, messages)
    run.unreadable("what its tests printed is mixed with their results")
    return _Results([], skipped, failed, messages)


def _crashed_results(run: Run, text: str) -> _Results:
    """Return the results that a target had printed before it died."""
    statuses = _RESULT_LINE.findall(text)
    failed = _STACK_OVERFLOW.findall(text) + _names_with("FAILED", statuses)
    # If a test ended the program with a status of 0, the run must not look like a success.
    passed = _names_with("ok", statuses) if run.code else []
    return _Results(passed, _names_with("ignored", statuses), failed, {})


def _names_with(wanted: str, statuses: list[tuple[str, str]]) -> list[str]:
    return [name for name, status in statuses if status == wanted]


def _test_id(target: str | None, name: str) -> str:
    """Return `target::name`, without a doctest's line number, which moves as the code changes."""
    stable_name = re.sub(r" \(line \d+\)", "", name)
    return "::".join(part for part in (target, stable_name) if part)
