"""Turns the events that a recorder wrote into records."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rolling.languages.recorders import Detail, Event, RecordingRequest
from rolling.languages.results import Run
from rolling.paths import folders_above
from rolling.recording import source_order
from rolling.recording.model import RecordedFile, RecordedTest
from rolling.recording.working_files import WorkingFiles
from rolling.text import error_line, listing


@dataclass
class _Seen:
    """The events of one test file so far, or those of the start-up."""

    paths: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # functions called outside a test's body
    callers: dict[str, dict[str, str]] = field(default_factory=dict)  # by test
    seconds: dict[str, float] = field(default_factory=dict)  # by test


def records(
    request: RecordingRequest, detail: Detail, run: Run
) -> Iterator[tuple[RecordedFile, list[RecordedTest]]]:
    """Yield a record for each test file of a run that has just ended, with its tests."""
    files = WorkingFiles(request.root, request.overlay)
    sources = set(request.sources)
    startup = _Seen()
    by_file: dict[str, _Seen] = defaultdict(_Seen)
    for event in request.events():
        if event.get("part") == "startup":
            _add(startup, event, files, sources)
        elif "file" in event:
            _add(by_file[event["file"]], event, files, sources)

    in_tests = sum(sum(seen.seconds.values()) for seen in by_file.values())
    start_seconds = 0 if run.timed_out else max(0, run.seconds - in_tests)
    for path in request.tests:
        seen = by_file[path]
        tests = _tests(seen, detail, files, run)
        reached_paths = sorted({path, *seen.paths, *startup.paths})
        recorded = RecordedFile(
            path=path,
            detail=detail,
            test_count=len(tests),
            seconds=round(sum(seen.seconds.values()), 3),
            start_seconds=round(start_seconds, 3),
            functions=_least_depths(tests),
            fixtures=sorted(seen.shared),
            startup=sorted(startup.shared),
            digests={each: files.digest(each) for each in reached_paths},
            problem=_problem(path, tests, run),
            made_at=time.time(),
            stopped_after=run.seconds / len(request.tests) if run.timed_out else 0,
            size=files.size(path),
        )
        yield recorded, tests


def merged(earlier: RecordedFile, later: RecordedFile, tests: list[RecordedTest]) -> RecordedFile:
    """Return one record for two samples of a file. `tests` has the tests of both."""
    return replace(
        later,
        test_count=len(tests),
        seconds=earlier.seconds + later.seconds,
        functions=_least_depths(tests),
        fixtures=sorted({*earlier.fixtures, *later.fixtures}),
        digests={**earlier.digests, **later.digests},
        problem=later.problem or earlier.problem,
    )


def _add(seen: _Seen, event: Event, files: WorkingFiles, sources: set[str]) -> None:
    test = event.get("test", "")
    if "seconds" in event:
        seen.seconds[test] = seen.seconds.get(test, 0) + event["seconds"]
        return
    path = event["function"][0]
    seen.paths.add(path)
    function = files.pointer(event["function"]) if path in sources else ""
    if not function:
        return
    if event["part"] != "own":
        seen.shared.add(function)
        return
    callers = seen.callers.setdefault(test, {})
    caller = files.pointer(event["caller"]) if event.get("caller") else ""
    if function not in callers:
        callers[function] = caller if caller in callers else ""


def _tests(seen: _Seen, detail: Detail, files: WorkingFiles, run: Run) -> list[RecordedTest]:
    tests = []
    for test, seconds in seen.seconds.items():
        callers = seen.callers.get(test, {})
        if detail is Detail.FUNCTIONS:
            callers = source_order.callers(files, list(callers))
        tests.append(RecordedTest(test, round(seconds, 4), callers, test in run.failed))
    return tests


def _least_depths(tests: list[RecordedTest]) -> dict[str, int]:
    least: dict[str, int] = {}
    for test in tests:
        for function, depth in test.depths().items():
            least[function] = min(depth, least.get(function, depth))
    return least


def _problem(path: str, tests: list[RecordedTest], run: Run) -> str:
    """Return why a file's record may be incomplete, if there is a reason."""
    if run.timed_out:
        return f"it was stopped after {run.seconds:.0f} s, before all of its tests had ended"
    if not tests and run.errors:
        return f"it did not run: {error_line(run.errors[0].message)}"
    if not tests and (run.passed or run.failed):
        return "the recorder saw none of its tests"
    if not tests:
        return f"no test ran: {error_line(run.output)}"
    ids = {test.id for test in tests}
    failed = []
    for test in run.failed:
        # A subtest's id is its parent's id, a slash and its own name.
        if test.startswith(path) or ids.intersection([test, *folders_above(test)]):
            failed.append(test)
    return f"it has failing tests: {listing(failed, 2)}" if failed else ""
