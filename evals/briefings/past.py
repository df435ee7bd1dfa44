"""Takes out of a recording what an earlier commit could not have known."""

from __future__ import annotations

import re
from dataclasses import replace

from rolling.recording.model import RecordedFile, RecordedTest
from rolling.recording.store import Recording
from rolling.recording.working_files import WorkingFiles

_BEFORE_OWN_NAME = re.compile(r"::| > |[.#]")


def copy_known(later: Recording, earlier: Recording, working: WorkingFiles) -> None:
    """Copy the tests and the functions that the working tree already has."""
    for record in later.files.values():
        tests = []
        for test in later.tests_of(record.path):
            if _exists(test, record, working):
                tests.append(_with_known_calls(test, working))
        if tests:
            earlier.save(_record_of(tests, record, working), tests)


def _exists(test: RecordedTest, record: RecordedFile, working: WorkingFiles) -> bool:
    if not test.id:
        # The record is of a whole file, so a later test's calls cannot be told from the rest.
        return working.digest(record.path) == record.digests[record.path]
    name = _BEFORE_OWN_NAME.split(test.id.partition("[")[0])[-1]
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", working.text(record.path)))


def _with_known_calls(test: RecordedTest, working: WorkingFiles) -> RecordedTest:
    """Drop the functions that are not written yet, and whatever the test reached through them."""
    callers: dict[str, str] = {}
    for function, caller in test.callers.items():
        if working.defines(function) and (not caller or caller in callers):
            callers[function] = caller
    return replace(test, callers=callers)


def _record_of(
    tests: list[RecordedTest], record: RecordedFile, working: WorkingFiles
) -> RecordedFile:
    depths: dict[str, int] = {}
    for test in tests:
        for function, depth in test.depths().items():
            depths[function] = min(depth, depths.get(function, depth))
    return replace(
        record,
        test_count=len(tests),
        functions=depths,
        fixtures=list(filter(working.defines, record.fixtures)),
        startup=list(filter(working.defines, record.startup)),
        # Every record is made stale, since the fresh ones would tell which files will not change.
        digests={record.path: ""},
    )
