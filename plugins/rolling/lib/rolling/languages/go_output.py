"""Reading the result of each test from what `go test` prints."""

import json
import re

from rolling.languages import reports
from rolling.languages.results import FailureKind, Run
from rolling.paths import folders_above

_MARK = "\x16"  # Go puts this before each line of its own, so that no test can print one
_JSON_EVENT = re.compile(r'(?m)^\{"(?:Time|ImportPath)".*\n')
# The line that ends a package, such as `ok  <tab>shop/cart<tab>0.01s`.
_PACKAGE_END = re.compile(rf"(?m)^{_MARK}?(?P<verdict>ok  |FAIL|\?   )\t(?P<package>\S+)[\t ].*")
# A line that begins part of one test's output: `=== RUN   TestAdd` or `--- FAIL: TestAdd (0.00s)`.
_TEST_HEADING = r" *(?:=== (?:RUN|NAME|CONT) +|--- (?P<verdict>PASS|FAIL|SKIP): )(?P<test>\S+).*"
# What Go adds to a test's output: a line that names no test, or a mark alone.
_FRAMING = re.compile(f"{_MARK}(=== NAME *|PASS|FAIL)\n|{_MARK}")
_BUILD_FAILED = re.compile(rf"(?m)^{_MARK}?FAIL\t\S+ \[(build|setup) failed\]")
# `cart.go:12:5: undefined: Total`, with any indented lines after it.
_COMPILER_ERROR = re.compile(r"(?m)^\S+\.go:\d+:\d+: .*(?:\n\t.*)*")
_CRASH = re.compile(r"(?m)^(panic: |exit status )")


def read(run: Run, output: str) -> None:
    """Record the results in the output of `go test`, whether that is verbose text or JSON."""
    text = _JSON_EVENT.sub(_as_printed, output)
    mark = _MARK if _MARK in text else ""
    package_start = 0
    for line in _PACKAGE_END.finditer(text):
        printed = text[package_start : line.start()]
        # If this line has no mark and the package is still running, a test printed it, and not Go.
        if line[0].startswith(_MARK) or _has_finished(printed):
            run.named = True
            package_start = line.end()
            _read_package(run, line["package"], printed, mark, failed=line["verdict"] == "FAIL")
    if _BUILD_FAILED.search(text):
        errors = _COMPILER_ERROR.findall(text) or [text]
        for error in dict.fromkeys(errors):
            if not error.endswith("too many errors"):
                run.error(error, FailureKind.SYNTAX)


def _has_finished(printed: str) -> bool:
    """Say whether Go's last marked line for a package is its verdict, or no line is marked."""
    _, mark, after_last_mark = printed.rpartition(_MARK)
    return not mark or after_last_mark.startswith(("PASS\n", "FAIL"))


def _as_printed(line: re.Match[str]) -> str:
    """Return a line of `go test -json` as Go would have printed it without that flag."""
    try:
        event = json.loads(line[0])
    except ValueError:
        return line[0]
    action = event.get("Action")
    test = event.get("Test")
    output = str(event.get("Output", ""))
    if not test:
        is_verdict = re.match(r"(PASS|FAIL)\s", output)
        return _MARK + output if is_verdict else output
    if action in ("pass", "fail", "skip"):
        return f"{_MARK}--- {action.upper()}: {test}\n"
    if action in ("run", "pause"):
        return f"{_MARK}=== {action.upper()} {test}\n"
    if re.match(r" *(===|---) ", output):
        return ""  # a heading, which has an event of its own
    return f"{_MARK}=== NAME {test}\n{output}\n"


def _read_package(run: Run, package: str, text: str, mark: str, *, failed: bool) -> None:
    messages, verdicts = _messages_and_verdicts(package, text, mark)
    failures = {}
    for test, message in messages.items():
        verdict = verdicts.get(test)
        # With no verdict, it was running when the process died, or waiting for its turn.
        crashed = failed and not verdict and not message.startswith("=== PAUSE")
        if verdict == "FAIL" or crashed:
            failures[test] = message
        elif verdict == "PASS":
            run.passed.append(test)
        elif verdict == "SKIP":
            run.skipped.append(test)

    # Do not count a parent as failed along with its subtest. Their ids nest like paths.
    parents: set[str] = set()
    for test in failures:
        parents.update(folders_above(test))
    for test, message in failures.items():
        if test not in parents:
            run.fail(test, message)
    if failed and not messages and _CRASH.search(text):
        run.error(text)


def _messages_and_verdicts(
    package: str, text: str, mark: str
) -> tuple[dict[str, str], dict[str, str]]:
    """Return what each test printed and how it ended, by id.

    A later pass never overrides a failure.
    """
    pieces: dict[str, list[str]] = {}
    verdicts: dict[str, str] = {}
    for heading, printed in reports.sections(mark + _TEST_HEADING, text):
        test = f"{package}::{heading['test']}"
        pieces.setdefault(test, [])
        piece = _FRAMING.sub("", printed + "\n").strip()
        if piece:
            pieces[test].append(piece)
        if heading["verdict"] and verdicts.get(test) != "FAIL":
            verdicts[test] = heading["verdict"]
    messages = {test: "\n".join(its_pieces) for test, its_pieces in pieces.items()}
    return messages, verdicts
