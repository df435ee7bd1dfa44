"""Reading the runners whose report is what they print: unittest, go test and cargo test.

A test passes only by the runner's word, so output that was cut can lose a pass but not make one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from rolling.exercises.runners import failures
from rolling.exercises.runners.model import Run

_UNITTEST_NAME = r"\b(\w+) \(([\w.]+)\)"
_UNITTEST_NO_PASS = r"(?m)(skipped ['\"].*|expected failure|unexpected success)$"


def unittest(run: Run, text: str) -> None:
    run.named = bool(re.search(r"(?m)^Ran \d+ tests? in ", text))
    for start, rest in _sections(rf"{_UNITTEST_NAME}(?:\n.*?)?? \.\.\. ", text):
        said = re.split(r"(?m)^(?:={70}|-{70})$", rest)[0]
        if re.search(r"(?m)ok$", said) and not re.search(_UNITTEST_NO_PASS, said):
            run.passed.append(_dotted(start))
    for start, rest in _sections(rf"^={{70}}\n(?:FAIL|ERROR): {_UNITTEST_NAME}", text):
        trace = re.split(r"(?m)^-{70}\nRan \d+ test", rest)[0].rpartition('\n  File "')[2]
        raised = re.sub(r"\A.*\n(?: .*\n)*", "", trace)
        if "unittest.loader." in start[2] or re.match(r"(setUp|tearDown)(Class|Module)$", start[1]):
            run.errors.append(failures.of_loading(f"{start[1]}: {raised}"))
        else:
            run.failed.setdefault(_dotted(start), failures.of_test(raised))


def _dotted(match: re.Match[str]) -> str:
    """Python prints the method's name inside the brackets only since 3.11."""
    return f"{match[2].removesuffix('.' + match[1])}.{match[1]}"


def go(run: Run, text: str) -> None:
    text = re.sub(r'(?m)^\{"(?:Time|ImportPath)".*\n', _go_event, text)
    at = 0
    for end in re.finditer(r"(?m)^(?:ok  |FAIL|\?   )\t(\S+).*", text):
        run.named = True
        _go_package(run, end[1], text[at : end.start()], end[0].startswith("FAIL"))
        at = end.end()
    if re.search(r"\[(build|setup) failed\]", text):
        lines = re.findall(r"(?m)^\S+\.go:\d+:\d+: .*(?:\n\t.*)*", text) or [text]
        lines = [line for line in dict.fromkeys(lines) if not line.endswith("too many errors")]
        run.errors += [failures.of_loading(line, "syntax") for line in lines]


def _go_event(line: re.Match[str]) -> str:
    with suppress(ValueError):
        return str(json.loads(line[0]).get("Output", ""))
    return line[0]


def _go_package(run: Run, package: str, text: str, failed: bool) -> None:
    said: dict[str, list[str]] = {}
    verdicts: dict[str, str] = {}
    for mark, rest in _sections(r"(?:=== (?:RUN|NAME|CONT) +|--- (PASS|FAIL|SKIP): )(\S+).*", text):
        said.setdefault(mark[2], []).append(rest.strip())
        if mark[1] and verdicts.get(mark[2]) != "FAIL":
            verdicts[mark[2]] = mark[1]
    for name, lines in said.items():
        message = "\n".join(filter(None, lines))
        verdict = verdicts.get(name)
        # With no verdict, it was running when the process died, or waiting for its turn.
        if verdict == "FAIL" or (not verdict and failed and not message.startswith("=== PAUSE")):
            run.failed[f"{package}::{name}"] = failures.of_compiled_test(message)
        elif verdict == "PASS":
            run.passed.append(f"{package}::{name}")
    for name in said:  # a subtest's failure is not its parent's as well
        if "/" in name and f"{package}::{name}" in run.failed:
            parts = name.split("/")
            for depth in range(1, len(parts)):
                run.failed.pop(f"{package}::{'/'.join(parts[:depth])}", None)
    if failed and not said and re.search(r"(?m)^(panic: |exit status )", text):
        run.errors.append(failures.of_compiled_test(text))


def cargo(run: Run, text: str) -> None:
    heading = r"^(?: +(?:Running .*[/\\]([\w-]+)-[0-9a-f]{16}\)?|Doc-tests (\S+))\n+)?"
    for start, rest in _sections(heading + r"running \d+ tests?$", text):
        run.named = True
        _cargo_target(run, start[1] or start[2], rest)
    if "error: could not compile" in text:
        run.named = True
        found = re.findall(r"(?m)^error(?!: could not compile|: aborting)\b.*(?:\n.+)*", text)
        run.errors += [failures.of_loading(message, "syntax") for message in found]


def _cargo_target(run: Run, target: str | None, text: str) -> None:
    results, _, details = text.partition("\nfailures:\n")
    said = {start[1]: rest for start, rest in _sections(r"^---- (.+) stdout ----$", details)}
    listed = re.findall(r"(?m)^    (\S.*)", details.rpartition("\nfailures:\n")[2])
    crashed = re.findall(r"thread '(\S+)'.* has overflowed its stack", text)
    started = _sections(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ", results)
    for name, rest in {**dict.fromkeys(crashed, text), **{s[1]: r for s, r in started}}.items():
        # A doctest is named by its line, which moves.
        test = "::".join(filter(None, [target, re.sub(r" \(line \d+\)", "", name)]))
        if name in listed or name in crashed or rest.startswith("FAILED"):
            message = said.get(name, rest).split("\nfailures:\n")[0]
            run.failed[test] = (
                failures.of_loading(message)
                if "error[E" in message
                else (failures.of_compiled_test(message))
            )
        elif re.search(r"(?m)^ok$", rest):
            run.passed.append(test)


def _sections(heading: str, text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each match of `heading`, with the text from it to the next, or to where output was cut."""
    found = list(re.finditer(heading, text, re.M))
    for match, end in zip(found, [*(later.start() for later in found[1:]), len(text)]):
        yield match, text[match.end() : end].partition("\n[cut: ")[0]
