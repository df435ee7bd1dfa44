"""Reading Jest's JSON report, which Vitest writes too."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rolling.languages import reports
from rolling.languages.javascript_source import TitledBlock, blocks_around, find_blocks
from rolling.languages.results import Run
from rolling.shell.scripts import read_project_file
from rolling.system import process

# `src/a.test.ts:12:5 - error TS2339:`. Codes from 1000 to 1999 are syntax errors, and do not match.
_TYPE_ERROR = r"^ *(?P<path>\S.*):(?P<line>\d+):(?P<column>\d+) - error (?=TS(?!1\d{3}:))"


def read(run: Run, report: str) -> None:
    """Record the result of each test in a report."""
    documents = list(reports.read_json_objects(run, report))
    if run.timed_out and not any("testResults" in document for document in documents):
        reports.record_json_lines(
            run, report
        )  # fall back on what our own reporter wrote during the run
        return
    for document in documents:
        for file in document.get("testResults", []):
            _read_file(run, file)


def _read_file(run: Run, file: dict[str, Any]) -> None:
    tests = file.get("assertionResults", [])
    for test in tests:
        _read_test(run, file["name"], test)
    if file.get("message") and not any(test["status"] == "failed" for test in tests):
        _read_load_failure(run, file["name"], process.plain(file["message"]))


def _read_test(run: Run, path: str, test: dict[str, Any]) -> None:
    titles = [path, *test["ancestorTitles"], test["title"]]
    test_id = " > ".join(title for title in titles if title)
    messages = test["failureMessages"] or []
    if test["status"] == "failed":
        run.fail(test_id, process.plain("\n".join(message for message in messages if message)))
    elif test["status"] != "passed":
        run.skipped.append(test_id)
    elif messages or test.get("invocations", 1) > 1:
        first_failure = process.plain(messages[0]) if messages else ""
        run.fail(test_id, first_failure or "It passed only when it was tried again.")
    elif test.get("failing"):  # it is expected to fail, and did
        run.skipped.append(test_id)
    else:
        run.passed.append(test_id)


def _read_load_failure(run: Run, path: str, message: str) -> None:
    """Record why a file did not run. A type error inside a test is that test's failure."""
    type_errors = list(reports.sections(_TYPE_ERROR, message))
    if not type_errors:
        run.error(f"{path}: {message}")
        return
    text = read_project_file(Path(path).parent, Path(path).name)
    blocks = find_blocks(text)
    outside_tests = []
    for heading, explanation in type_errors:
        titles = _titles_of_tests_at(blocks, _offset(text, heading))
        if titles and path.endswith(f"/{heading['path']}"):
            for title in titles:
                run.fail(f"{path} > {title}", explanation)
        else:
            outside_tests.append(heading[0] + explanation)
    if outside_tests:
        run.error(f"{path}: {''.join(outside_tests)}")


def _offset(text: str, error: re.Match[str]) -> int:
    """Return the index in the text of an error's line and column, which both count from 1."""
    earlier_lines = text.split("\n")[: int(error["line"]) - 1]
    line_start = sum(len(line) + 1 for line in earlier_lines)
    return line_start + int(error["column"]) - 1


def _titles_of_tests_at(blocks: Sequence[TitledBlock], offset: int) -> list[str]:
    """Return `suite > test` for each test in the innermost block around an offset.

    A test is left out if its title, or a suite's, is known only when it runs.
    """
    around = blocks_around(blocks, (offset, offset))
    if not around:
        return []
    innermost = around[-1]
    full_titles = []
    for test in blocks:
        if test.is_suite or not innermost.contains(test.span):
            continue
        chain = blocks_around(blocks, test.span)
        titles = [block.fixed_title for block in chain if block.fixed_title is not None]
        if len(titles) == len(chain):
            full_titles.append(" > ".join(titles))
    return full_titles
