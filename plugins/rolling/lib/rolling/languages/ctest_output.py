"""Reading the results of `ctest --verbose`, with the cases of GoogleTest and Unity programs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rolling.languages import c_source, reports, source
from rolling.languages.results import FailureKind, Run
from rolling.shell.scripts import read_project_file
from rolling.text import tail

COMPILER_ERROR = r":\d+: (?:fatal )?error: "  # as in `cart.c:12:5: error: `

_BUILD_ERROR = re.compile(
    rf"(?m)^\S.*(?:{COMPILER_ERROR}|undefined (?:reference to|symbol:) ).*"
    r"|^CMake Error.*(?:\n+  .*)*"
    r'|^  ".*", referenced from:'  # from the linker of macOS
)
_FIRST_LINE = "Test project "
_PRINTED_LINE = re.compile(r"(?m)^(\d+): (.*)")  # what a program printed, after its test's number
_START_LINE = re.compile(r"(?m)^ +Start +(\d+): (.*)")  # Start 1: cart
# `1/3 Test #1: cart ....***Failed  0.01 sec`. The groups are the number, name and verdict.
_RESULT_LINE = re.compile(r"(?m)^ *\d+/\d+ Test +#(\d+): (.*?) \.+[ *]*(\w.*?) +[\d.]+ sec$")
_PREAMBLE = re.compile(r"(?s)\A.*?Test timeout computed to be: \d+\n")  # from ctest, for each test
# `test_cart.c:12:test_adds:FAIL: Expected 3`. The groups are the file, case, status and message.
_UNITY_RESULT = re.compile(r"(?m)^(.*?):\d+:(\w+):(PASS|FAIL|IGNORE)\b:?(.*)")
_UNITY_TOTAL = re.compile(r"(?m)^(\d+) Tests \d+ Failures \d+ Ignored")
_GOOGLE_STATUSES = {"OK": "PASS", "FAILED": "FAIL", "SKIPPED": "IGNORE"}
_OUTPUT_LENGTH = 16_000  # characters that are kept of a run's output
_MESSAGE_LENGTH = 1200  # characters that are kept of a failed program's output


class _Case(NamedTuple):
    """The result of one case inside a test program."""

    name: str
    status: str  # PASS, FAIL or IGNORE, which are Unity's words
    message: str


def read(run: Run, output: str) -> None:
    """Record in `run` the errors of the build, or else the result of each test."""
    build_output, _, test_output = output.partition(_FIRST_LINE)
    build_errors = _BUILD_ERROR.findall(build_output)
    if build_errors:  # ctest can only have run old programs
        for error in dict.fromkeys(build_errors):
            run.error(error, FailureKind.SYNTAX)
        return

    printed: dict[str, str] = {}
    for number, line in _PRINTED_LINE.findall(test_output):
        printed[number] = printed.get(number, "") + line + "\n"
    started = set(_START_LINE.findall(test_output))
    passed_numbers = set()
    for number, name, verdict in _RESULT_LINE.findall(test_output):
        if (number, name) not in started:
            continue
        run.named = True
        _record_program(run, name, verdict, printed.get(number, ""))
        if verdict == "Passed":
            passed_numbers.add(number)
    if run.named:
        shorter = _without_passes(test_output, passed_numbers)
        run.output = tail(_FIRST_LINE + shorter, _OUTPUT_LENGTH)


def _without_passes(test_output: str, passed_numbers: set[str]) -> str:
    """Return the output without the lines of the programs and the Unity cases that passed."""
    kept = []
    for line in test_output.splitlines(keepends=True):
        number, _, _ = line.partition(":")
        if number not in passed_numbers and not line.endswith(":PASS\n"):
            kept.append(line)
    return "".join(kept)


def _record_program(run: Run, name: str, verdict: str, printed: str) -> None:
    """Record one ctest test and its cases. If a case failed, its program is not counted too."""
    if verdict.startswith(("Skipped", "Not Run (Disabled")):
        run.skipped.append(name)
        return
    all_cases = [*_unity_cases(printed), *_google_cases(printed)]
    # A build may register each case as a ctest test of its own, which then has the case's name.
    inner_cases = [case for case in all_cases if not _is_named_after(name, case.name)]
    for case in inner_cases:
        test_id = f"{name}::{case.name}"
        if case.status == "FAIL":
            run.fail(test_id, case.message.strip() or verdict)
        elif case.status == "PASS":
            run.passed.append(test_id)
        else:
            run.skipped.append(test_id)

    # A program succeeds too when its filter matches nothing, or every case is skipped.
    statuses = {case.status for case in all_cases}
    ran_nothing = statuses == {"IGNORE"} or "] Running 0 tests from 0" in printed
    if verdict == "Passed" and ran_nothing:
        run.skipped.append(name)
    elif verdict == "Passed":
        run.passed.append(name)
    elif not any(case.status == "FAIL" for case in inner_cases):
        ending = tail(_PREAMBLE.sub("", printed), _MESSAGE_LENGTH)
        run.fail(name, f"{verdict}\n{ending}")


def _is_named_after(test: str, case: str) -> bool:
    """Say whether a ctest test has a case's whole name in its own, as `cart.test_adds` has."""
    if "." in case:  # CMake may join any prefix or suffix to GoogleTest's `Cart.Adds`.
        return case in test
    return bool(re.search(rf"\b{re.escape(case)}\b", test))


def _unity_cases(printed: str) -> Iterator[_Case]:
    results = _UNITY_RESULT.findall(printed)
    if not results:
        return
    totals = [int(total) for total in _UNITY_TOTAL.findall(printed)]
    if totals and sum(totals) != len(results):
        return  # some of these lines are not Unity's
    for _, name, status, message in results:
        yield _Case(name, status, message)
    if not totals:  # the program died, in the case after the last that it reported
        last_file, last_name, _, _ = results[-1]
        for name in _unity_cases_after(Path(last_file), last_name):
            yield _Case(name, "FAIL", "")


def _unity_cases_after(file: Path, name: str) -> list[str]:
    """Return the case that a test file runs next, for each time that it runs this one."""
    code = source.blanked(read_project_file(file.parent, file.name), c_source.SYNTAX)
    order = re.findall(c_source.UNITY_CALL, code)
    return [following for case, following in zip(order, order[1:]) if case == name]


def _google_cases(printed: str) -> Iterator[_Case]:
    for start, text in reports.sections(r"^\[ RUN      \] (\S+)$", printed):
        name = start[1]
        # The case ends with a line such as `[       OK ] Cart.Adds (0 ms)`, unless it crashed.
        endings = re.findall(rf"\[ +(OK|FAILED|SKIPPED) +\] {re.escape(name)}[ ,].*ms\)", text)
        status = _GOOGLE_STATUSES[endings[-1]] if endings else "FAIL"
        message, _, _ = text.partition("[  FAILED  ]")
        yield _Case(name, status, message)
