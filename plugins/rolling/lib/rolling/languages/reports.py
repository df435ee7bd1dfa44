"""Reading the forms of report that several runners share."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rolling.languages.results import Run
from rolling.system import process

_PROLOG = re.compile(r"<\?xml[^>]*>|<!DOCTYPE[^>]*>")
# XML 1.0 forbids these even when escaped, yet runners copy them from what a test printed.
_ESCAPE = re.compile(r"&#(?:0*27|x0*1[bB]);")
_CHARACTER = re.compile(r"&#(?:(\d{1,9})|x([0-9a-fA-F]{1,8}));")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(run: Run, text: str) -> None:
    """Any number of documents, one after another."""
    if not text.strip():
        return
    text = _CHARACTER.sub(_allowed, process.plain(_ESCAPE.sub("\x1b", _PROLOG.sub("", text))))
    try:
        tree = ElementTree.fromstring(f"<all>{_FORBIDDEN.sub('', text)}</all>")
    except ElementTree.ParseError as error:
        return run.unreadable(f"it is not XML ({str(error).partition(':')[0]})")
    if tree.find(".//testsuite") is None and tree.find("testsuites") is None:
        return run.unreadable("it has no <testsuite>")
    run.named = True
    for case in tree.iter("testcase"):
        if case.get("name") or len(case):  # pytest leaves a blank one where it was interrupted
            _case(run, case)


def _allowed(reference: re.Match[str]) -> str:
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    return "" if code > sys.maxunicode or _FORBIDDEN.match(chr(code)) else reference[0]


def _case(run: Run, case: ElementTree.Element) -> None:
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    if fault is None:
        idle = case.get("status") in ("notrun", "disabled", "skipped")
        skipped = idle or case.find("skipped") is not None
        (run.skipped if skipped else run.passed).append(_case_id(case))
        return
    message, body = (process.plain(text or "") for text in (fault.get("message"), fault.text))
    raised = "\n".join(re.findall(r"(?m)^E +(.*)", body))  # pytest's mark, which leaves out source
    if message == "collection failure":
        run.error(f"{case.get('name')}: {raised or body}")
    else:
        run.fail(_case_id(case), raised if fault.tag == "error" and raised else message or body)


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
            if file.is_file():
                status = file.stat()
                found.add((file, status.st_mtime_ns, status.st_size))
    return found


def lines(run: Run, text: str) -> None:
    """What the toolkit's own code inside a runner writes: a line of JSON for each result."""
    for result in filter(None, documents(run, text)):
        name, status, message = result["test"], result["status"], process.plain(result["message"])
        if status == "error":
            run.error(f"{name}: {message}")
        elif status == "failed":
            run.fail(name, message)
        else:
            (run.passed if status == "passed" else run.skipped).append(name)


def documents(run: Run, text: str) -> Iterator[dict[str, Any]]:
    """Any number of JSON objects, one after another."""
    decoder, at = json.JSONDecoder(), 0
    while (at := text.find("{", at)) >= 0:
        try:
            document, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            return run.unreadable(f"it is not JSON ({error.msg})")
        run.named = True
        yield document


def sections(heading: str, output: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each match of `heading`, with the text from it to the next, or to where output was cut."""
    found = list(re.finditer(heading, output, re.M))
    for match, end in zip(found, [*(later.start() for later in found[1:]), len(output)]):
        yield match, output[match.end() : end].partition(process.CUT)[0]
