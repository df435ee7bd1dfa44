"""Parses the report formats that several runners share, and records the results in a `Run`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from rolling.languages.results import Run
from rolling.system import process

_PROLOG = re.compile(r"<\?xml[^>]*>|<!DOCTYPE[^>]*>")
# XML 1.0 forbids these even when escaped, yet runners copy them from what a test printed.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A character by its number, such as `&#27;` or `&#x1b;`.
_CHARACTER_REFERENCE = re.compile(r"&#(?:(\d{1,9})|x([0-9a-fA-F]{1,8}));")
# The same for the escape character alone, which starts a terminal's colour code.
_ESCAPE_REFERENCE = re.compile(r"&#(?:0*27|x0*1[bB]);")
# pytest puts an `E` before the lines of an exception, and not before the source around them.
_PYTEST_EXCEPTION_LINE = re.compile(r"(?m)^E +(.*)")


class FileVersion(NamedTuple):
    """A file's path, mtime and size. After a write, it compares as different."""

    path: Path
    modified_ns: int
    size: int


def record_junit(run: Run, text: str) -> None:
    """Record the results in JUnit XML, which may be several documents one after another."""
    if not text.strip():
        return
    try:
        tree = ElementTree.fromstring(f"<all>{_cleaned_xml(text)}</all>")
    except ElementTree.ParseError as error:
        reason, _, _position = str(error).partition(":")
        run.unreadable(f"it is not XML ({reason})")
        return
    if tree.find(".//testsuite") is None and tree.find("testsuites") is None:
        run.unreadable("it has no <testsuite>")
        return
    run.named = True
    for case in tree.iter("testcase"):
        if case.get("name") or len(case):  # pytest leaves a blank one where it was interrupted
            _record_case(run, case)


def record_junit_files(run: Run, files: Iterable[FileVersion]) -> None:
    """Record the results in those of the files that are JUnit reports."""
    for file in sorted(files):
        text = file.path.read_text("utf-8", "replace")
        if "<testsuite" in text:
            record_junit(run, text)


def _cleaned_xml(text: str) -> str:
    """Return the text without prologs, colour codes or characters that XML forbids."""
    text = _PROLOG.sub("", text)
    text = process.plain(_ESCAPE_REFERENCE.sub("\x1b", text))
    text = _CHARACTER_REFERENCE.sub(_keep_if_allowed, text)
    return _FORBIDDEN.sub("", text)


def _keep_if_allowed(reference: re.Match[str]) -> str:
    decimal, hexadecimal = reference.groups()
    code = int(decimal) if decimal else int(hexadecimal, 16)
    if code > sys.maxunicode or _FORBIDDEN.match(chr(code)):
        return ""
    return reference[0]


def _record_case(run: Run, case: ElementTree.Element) -> None:
    for child in case:
        if child.tag in ("failure", "error"):
            _record_failure(run, case, child)
            return
    did_not_run = case.get("status") in ("notrun", "disabled", "skipped")
    if did_not_run or case.find("skipped") is not None:
        run.skipped.append(_case_id(case))
    else:
        run.passed.append(_case_id(case))


def _record_failure(run: Run, case: ElementTree.Element, failure: ElementTree.Element) -> None:
    message = process.plain(failure.get("message", ""))
    body = process.plain(failure.text or "")
    exception = "\n".join(_PYTEST_EXCEPTION_LINE.findall(body))
    if message == "collection failure":
        run.error(f"{case.get('name')}: {exception or body}")
    elif failure.tag == "error" and exception:
        run.fail(_case_id(case), exception)
    else:
        run.fail(_case_id(case), message or body)


def _case_id(case: ElementTree.Element) -> str:
    """Return `classname::name`, or pytest's own `a/b.py::Class::name` if the case has a file."""
    file = case.get("file", "")
    owner = case.get("classname", "")
    module = file.removesuffix(".py").replace("/", ".")
    if file and f"{owner}.".startswith(f"{module}."):
        owner = file + owner.removeprefix(module).replace(".", "::")
    return "::".join(part for part in (owner, case.get("name")) if part)


def xml_files(*folders: Path) -> set[FileVersion]:
    """Return the current version of each XML file, to detect later which ones a run wrote."""
    versions = set()
    for folder in folders:
        for path in _xml_paths(folder):
            if path.is_file():
                status = path.stat()
                versions.add(FileVersion(path, status.st_mtime_ns, status.st_size))
    return versions


def _xml_paths(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name for name in subfolders if name != "node_modules" and not name.startswith(".")
        ]
        for name in names:
            if name.endswith(".xml"):
                yield Path(parent, name)


def record_json_lines(run: Run, text: str) -> None:
    """Record the results that our hook inside a runner writes, as one line of JSON each."""
    for result in read_json_objects(run, text):
        if not result:
            continue  # an empty object only says that the runner has started
        test = result["test"]
        status = result["status"]
        message = process.plain(result["message"])
        if status == "error":
            run.error(f"{test}: {message}")
        elif status == "failed":
            run.fail(test, message)
        elif status == "passed":
            run.passed.append(test)
        else:
            run.skipped.append(test)


def read_json_objects(run: Run, text: str) -> Iterator[dict[str, Any]]:
    """Yield each JSON object in a report, and note in `run` whether the report could be read."""
    decoder = json.JSONDecoder()
    start = text.find("{")
    while start >= 0:
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            run.unreadable(f"it is not JSON ({error.msg})")
            return
        run.named = True
        yield document
        start = text.find("{", end)


def sections(heading: str, output: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each match of `heading`, with the text up to the next, or to where output was cut."""
    matches = list(re.finditer(heading, output, re.M))
    ends = [match.start() for match in matches[1:]] + [len(output)]
    for match, end in zip(matches, ends):
        text, _, _ = output[match.end() : end].partition(process.CUT)
        yield match, text
