"""Reading the reports that runners write: JUnit XML, and the JSON of Jest and Vitest."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rolling.exercises import process
from rolling.exercises.runners import failures
from rolling.exercises.runners.model import Run


def junit(run: Run, text: str) -> None:
    for document in re.split(r"<\?xml[^>]*>", text):
        with suppress(ElementTree.ParseError):
            tree = ElementTree.fromstring(f"<all>{document}</all>")
            if tree.find(".//testsuite") is not None or tree.find("testsuites") is not None:
                run.named = True
                for case in tree.iter("testcase"):
                    _case(run, case)


def _case(run: Run, case: ElementTree.Element) -> None:
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    if fault is None:
        if case.find("skipped") is None:
            run.passed.append(_case_id(case))
        return
    message, body = (process.plain(text or "") for text in (fault.get("message"), fault.text))
    raised = "\n".join(re.findall(r"(?m)^E +(.*)", body))  # pytest's mark, which leaves out source
    if message == "collection failure":
        run.errors.append(failures.of_loading(f"{case.get('name')}: {raised or body}"))
    else:
        told = raised if fault.tag == "error" and raised else message or body
        run.failed.setdefault(_case_id(case), failures.of_test(told))


def _case_id(case: ElementTree.Element) -> str:
    file, owner = case.get("file", ""), case.get("classname", "")
    module = file.removesuffix(".py").replace("/", ".")
    if file and f"{owner}.".startswith(f"{module}."):
        owner = file + owner[len(module) :].replace(".", "::")
    return "::".join(filter(None, [owner, case.get("name")]))


def xml_files(*folders: Path) -> set[tuple[Path, int, int]]:
    """Each possible report with its time and size, to tell later which ones a run wrote."""
    found = set()
    for here, below, names in (entry for folder in folders for entry in os.walk(folder)):
        below[:] = [name for name in below if name != "node_modules" and name[0] != "."]
        for file in (Path(here, name) for name in names if name.endswith(".xml")):
            if file.is_file() and (status := file.stat()).st_size <= process.LIMIT:
                found.add((file, status.st_mtime_ns, status.st_size))
    return found


def jest(run: Run, text: str) -> None:
    decoder, at = json.JSONDecoder(), 0
    with suppress(ValueError):  # the end, or a report that was cut
        while True:
            document, at = decoder.raw_decode(text, text.index("{", at))
            run.named = True
            for file in document.get("testResults", []):
                _file(run, file)


def _file(run: Run, file: dict[str, Any]) -> None:
    tests = file.get("assertionResults", [])
    for test in tests:
        name = " > ".join(filter(None, [file["name"], *test["ancestorTitles"], test["title"]]))
        if test["status"] == "failed":
            message = process.plain("\n".join(filter(None, test["failureMessages"] or [])))
            run.failed.setdefault(name, failures.of_test(message))
        elif test["status"] == "passed":
            run.passed.append(name)
    if file.get("message") and not any(test["status"] == "failed" for test in tests):
        run.errors.append(failures.of_loading(f"{file['name']}: {process.plain(file['message'])}"))
