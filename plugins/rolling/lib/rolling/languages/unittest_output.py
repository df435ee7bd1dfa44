"""Reading the result of each test from what `unittest -v` prints.

This is the fallback for when our hook cannot be loaded, as in a container.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.languages import reports
from rolling.languages.results import Run

# `test_add (tests.CartTest.test_add)`. Before Python 3.11, the brackets hold only the class.
_PRINTED_NAME = r"\b(?P<method>\w+) \((?P<owner>[\w.]+)\)"
# That name as a test starts, perhaps with a line of its docstring, and then ` ... `.
_STARTED = rf"{_PRINTED_NAME}(?:\n.*?)?? \.\.\. "
# A rule of `=`, and then `FAIL: ` or `ERROR: ` with that name.
_FAILED = rf"^={{70}}\n(?:FAIL|ERROR): {_PRINTED_NAME}"
# `Ran 3 tests in 0.1s`, a blank line, and `OK (skipped=1)`.
_SUMMARY = re.compile(
    r"(?m)^Ran (?P<count>\d+) tests? in .*\n\n(?P<verdict>OK|FAILED|NO TESTS RAN)(?P<details>.*)"
)
_SUMMARY_RULE = re.compile(r"(?m)^-{70}\nRan \d+ test")
_SKIPPED = re.compile(r"(?m)(skipped ['\"].*|expected (failure|success))$")
# Entries reported as tests that are not: a module that did not load, or a `setUpClass`.
_NOT_A_TEST = re.compile(r"^unittest\.loader\.|\.(setUp|tearDown)(Class|Module)$")
# The rest of a traceback's `File` line, and the indented source under it.
_REST_OF_FRAME = re.compile(r"\A.*\n(?: .*\n)*")


def read(run: Run, output: str) -> None:
    """Record the results, unless the number of tests listed differs from the summary's count."""
    summaries = list(_SUMMARY.finditer(output))
    printed_by_test = {}
    for test, printed in _sections(_STARTED, output):
        if not test.endswith(("Class", "Module")):  # unittest does not count a `setUpClass`
            printed_by_test[test] = printed
    count = sum(int(summary["count"]) for summary in summaries)
    if not summaries or len(printed_by_test) != count:
        return  # fall back on the exit code
    run.named = True

    any_skipped = any(re.search("skipped|expected", summary["details"]) for summary in summaries)
    for test, printed in printed_by_test.items():
        if _NOT_A_TEST.search(test):
            continue
        if any_skipped and _SKIPPED.search(printed):
            run.skipped.append(test)
        else:
            run.passed.append(test)  # if it is recorded as failed too, the failure counts
    if any(summary["verdict"] != "OK" for summary in summaries):
        _read_failures(run, output)


def _read_failures(run: Run, output: str) -> None:
    for test, printed in _sections(_FAILED, output):
        traceback = _SUMMARY_RULE.split(printed)[0]
        _, _, from_last_frame = traceback.rpartition('\n  File "')
        exception = _REST_OF_FRAME.sub("", from_last_frame)
        if _NOT_A_TEST.search(test):
            run.error(f"{test}: {exception}")
        else:
            run.fail(test, exception)


def _sections(heading: str, output: str) -> Iterator[tuple[str, str]]:
    """Yield the id of the test in each heading, with the text under that heading."""
    for match, printed in reports.sections(heading, output):
        method = match["method"]
        owner = match["owner"].removesuffix(f".{method}")
        yield f"{owner}.{method}", printed
