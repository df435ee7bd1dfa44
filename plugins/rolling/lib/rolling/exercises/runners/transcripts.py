"""Reading the runners whose report is what they print: unittest, go test and cargo test.

A test passes only by the runner's word, so output that was cut can lose a pass but not make one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from rolling.exercises.runners import failures
from rolling.exercises.runners.model import Run

_UNITTEST_NAME = r"\b(\w+) \(([\w.]+)\)"
_GO_MARK = "\x16"  # Go puts this before each line of its own
_FIXTURE = re.compile(r"(setUp|tearDown)(Class|Module)$")
_UNITTEST_NO_PASS = r"(?m)(skipped ['\"].*|expected failure|unexpected success)$"


def unittest(run: Run, text: str) -> None:
    """For a Python that the toolkit's code cannot get into, as in a container."""
    totals = re.findall(r"(?m)^Ran (\d+) tests? in .*\n\n(OK|FAILED|NO TESTS RAN)(.*)", text)
    started = list(_sections(rf"{_UNITTEST_NAME}(?:\n.*?)?? \.\.\. ", text))
    if not totals:
        return
    tests = {_dotted(start): rest for start, rest in started if not _FIXTURE.match(start[1])}
    if len(tests) != sum(int(total[0]) for total in totals):
        return  # it did not name them, so its exit code is all that there is
    run.named = True
    counts = "".join(total[2] for total in totals)
    for name, rest in tests.items():
        if "unittest.loader." not in name:
            excused = re.search("skipped|expected", counts) and re.search(_UNITTEST_NO_PASS, rest)
            (run.skipped if excused else run.passed).append(name)
    if all(total[1] == "OK" for total in totals):
        return
    for start, rest in _sections(rf"^={{70}}\n(?:FAIL|ERROR): {_UNITTEST_NAME}", text):
        trace = re.split(r"(?m)^-{70}\nRan \d+ test", rest)[0].rpartition('\n  File "')[2]
        raised = re.sub(r"\A.*\n(?: .*\n)*", "", trace)
        if "unittest.loader." in start[2] or _FIXTURE.match(start[1]):
            run.errors.append(failures.of_loading(f"{start[1]}: {raised}"))
        else:
            run.failed.setdefault(_dotted(start), failures.of_test(raised))


def _dotted(match: re.Match[str]) -> str:
    """Python prints the method's name inside the brackets only since 3.11."""
    return f"{match[2].removesuffix('.' + match[1])}.{match[1]}"


def go(run: Run, text: str) -> None:
    text = re.sub(r'(?m)^\{"(?:Time|ImportPath)".*\n', _go_event, text)
    mark = _GO_MARK if _GO_MARK in text else ""
    at = 0
    for end in re.finditer(r"(?m)^\x16?(ok  |FAIL|\?   )\t(\S+)[\t ].*", text):
        # A test printed this line if it comes while the package is still running.
        closed = re.search(r"\x16(PASS|FAIL)\n[^\x16]*\Z|\A[^\x16]*\Z", text[at : end.start()])
        if closed or end[0].startswith(_GO_MARK):
            run.named = True
            _go_package(run, end[2], text[at : end.start()], end[1] == "FAIL", mark)
            at = end.end()
    if re.search(r"\[(build|setup) failed\]", text):
        lines = re.findall(r"(?m)^\S+\.go:\d+:\d+: .*(?:\n\t.*)*", text) or [text]
        lines = [line for line in dict.fromkeys(lines) if not line.endswith("too many errors")]
        run.errors += [failures.of_loading(line, "syntax") for line in lines]


def _go_event(line: re.Match[str]) -> str:
    """A line of `go test -json`, as `-v` would have printed it."""
    try:
        event = json.loads(line[0])
    except ValueError:
        return line[0]
    action, test, output = event.get("Action"), event.get("Test"), str(event.get("Output", ""))
    if not test:
        return _GO_MARK + output if re.match(r"(PASS|FAIL)\s", output) else output
    if action in ("pass", "fail", "skip"):
        return f"{_GO_MARK}--- {action.upper()}: {test}\n"
    if action in ("run", "pause"):
        return f"{_GO_MARK}=== {action.upper()} {test}\n"
    return "" if re.match(r" *(===|---) ", output) else f"{_GO_MARK}=== NAME {test}\n{output}\n"


def _go_package(run: Run, package: str, text: str, failed: bool, own: str) -> None:
    said: dict[str, list[str]] = {}
    verdicts: dict[str, str] = {}
    heading = own + r" *(?:=== (?:RUN|NAME|CONT) +|--- (PASS|FAIL|SKIP): )(\S+).*"
    for mark, rest in _sections(heading, text):
        rest = re.sub(f"{_GO_MARK}(=== NAME *|PASS|FAIL)\n|{_GO_MARK}", "", rest + "\n")
        said.setdefault(mark[2], []).append(rest.strip())
        if mark[1] and verdicts.get(mark[2]) != "FAIL":
            verdicts[mark[2]] = mark[1]
    for name, lines in said.items():
        message = "\n".join(filter(None, lines))
        verdict = verdicts.get(name)
        # With no verdict, it was running when the process died, or waiting for its turn.
        if verdict == "FAIL" or (not verdict and failed and not message.startswith("=== PAUSE")):
            run.failed[f"{package}::{name}"] = failures.of_compiled_test(message)
        elif verdict:
            (run.passed if verdict == "PASS" else run.skipped).append(f"{package}::{name}")
    for name in said:  # a subtest's failure is not its parent's as well
        if "/" in name and f"{package}::{name}" in run.failed:
            parts = name.split("/")
            for depth in range(1, len(parts)):
                run.failed.pop(f"{package}::{'/'.join(parts[:depth])}", None)
    if failed and not said and re.search(r"(?m)^(panic: |exit status )", text):
        run.errors.append(failures.of_compiled_test(text))


def cargo(run: Run, text: str) -> None:
    heading = r"^(?: +(?:Running .*[/\\]([\w-]+)-[0-9a-f]{16}\)?|Doc-tests (\S+))\n+)?"
    if re.search(r"(?m)^ +(Running|Doc-tests) ", text):
        heading = heading.removesuffix("?")  # without one, it is something that a test printed
    for start, rest in _sections(heading + r"running \d+ tests?$", text):
        run.named = True
        _cargo_target(run, start[1] or start[2], rest)
    if "error: could not compile" in text:
        run.named = True
        found = re.findall(r"(?m)^error(?!: could not compile|: aborting)\b.*(?:\n.+)*", text)
        run.errors += [failures.of_loading(message, "syntax") for message in found]


def _cargo_target(run: Run, target: str | None, text: str) -> None:
    """The closing count and list of failures decide, since a test can print before them."""
    counts = re.findall(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed", text)
    passes, fails = map(int, counts[-1]) if counts else (None, 0)
    results, _, details = text.partition("\nfailures:\n\n---- ") if fails else (text, "", "")
    said = {s[1]: rest for s, rest in _sections(r"^---- (.+) stdout ----$", f"---- {details}")}
    failed = re.findall(r"(?m)^    (\S.*)", text.rpartition("\nfailures:\n")[2])[:fails]
    for opening in (r"^test (.+?)", r"test (\S+)"):  # the second, after a print with no newline
        lines = re.findall(
            rf"(?m){opening}(?: - should panic| - compile.*?)? \.\.\. (\w*)", results
        )
        skipped = [name for name, word in lines if word == "ignored"]
        passed = list(dict.fromkeys(name for name, _ in lines if name not in (*failed, *skipped)))
        if passes in (None, len(passed)):
            break
    else:
        passed = []
        run.unreadable("what its tests printed is mixed with their results")
    if passes is None:  # it died, and only what it had said by then is known
        failed = re.findall(r"thread '(\S+)'.* has overflowed its stack", text)
        failed += [name for name, word in lines if word == "FAILED"]
        passed = [name for name, word in lines if word == "ok" and run.code]

    def test(name: str) -> str:
        """A doctest is named by its line, which moves."""
        return "::".join(filter(None, [target, re.sub(r" \(line \d+\)", "", name)]))

    run.passed += map(test, passed)
    run.skipped += map(test, skipped)
    for name in failed:
        message = said.get(name, text).split("\nfailures:\n")[0]
        judge = failures.of_loading if "error[E" in message else failures.of_compiled_test
        run.failed[test(name)] = judge(message)


def _sections(heading: str, text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each match of `heading`, with the text from it to the next, or to where output was cut."""
    found = list(re.finditer(heading, text, re.M))
    for match, end in zip(found, [*(later.start() for later in found[1:]), len(text)]):
        yield match, text[match.end() : end].partition("\n[cut: ")[0]
