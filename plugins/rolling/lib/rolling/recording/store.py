"""The stored recording, which has one file for each test file.

A stored file has two lines of JSON: what the test file reached as a whole, and then its tests. A
look-up reads the second line only where the first shows that it matters. Each file is replaced in
one step, so a kill loses only the run that was under way. All of it can be recorded again, so a
file that cannot be read counts as not recorded.
"""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from rolling.recording.model import RecordedFile, RecordedTest
from rolling.recording.working_files import WorkingFiles
from rolling.system import files

MOST_BYTES = 100_000_000
# A record with a problem expires, since the cause may be outside the tree, such as a missing
# package.
_PROBLEM_SECONDS = 3600
_UNREADABLE = (OSError, ValueError, TypeError, IndexError)


class Recording:
    """What a clone's tests have been seen to reach."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def files(self) -> dict[str, RecordedFile]:
        """Every record by its test file's path, whether it is fresh or not."""
        records = {}
        for stored in self._folder.glob("*.jsonl"):
            with suppress(*_UNREADABLE), stored.open("rb") as lines:
                record = RecordedFile(**json.loads(lines.readline()))
                records[record.path] = record
        return dict(sorted(records.items()))

    def tests_of(self, path: str) -> list[RecordedTest]:
        """Return the tests of a recorded file."""
        names = ["", *self.files[path].functions]
        tests = []
        with suppress(*_UNREADABLE):
            second_line = self._stored(path).read_bytes().split(b"\n")[1]
            for test_id, seconds, failed, functions, callers in json.loads(second_line):
                pairs = {names[each]: names[caller] for each, caller in zip(functions, callers)}
                tests.append(RecordedTest(test_id, seconds, pairs, failed))
        return tests

    def save(self, record: RecordedFile, tests: list[RecordedTest]) -> None:
        """Store a test file's record in place of any earlier one."""
        numbers = {name: number for number, name in enumerate(["", *record.functions])}
        rows = []
        for test in tests:
            functions = [numbers[function] for function in test.callers]
            callers = [numbers[caller] for caller in test.callers.values()]
            rows.append([test.id, test.seconds, test.failed, functions, callers])
        lines = [json.dumps(part, separators=(",", ":")) for part in (record.dump(), rows)]
        files.write(self._stored(record.path), "\n".join(lines))
        self.files[record.path] = record

    def forget(self, path: str) -> None:
        """Delete a test file's record."""
        files.remove(self._stored(path))
        del self.files[path]

    def trim(self, most_bytes: int = MOST_BYTES) -> None:
        """Delete the oldest files, until the rest fit in the space that is allowed."""
        stored = [(file.stat(), file) for file in self._folder.glob("*")]
        total = 0
        for status, file in sorted(stored, key=lambda pair: -pair[0].st_mtime):
            total += status.st_size
            if total > most_bytes:
                files.remove(file)
        for path in list(self.files):
            if not self._stored(path).exists():
                del self.files[path]

    def _stored(self, path: str) -> Path:
        name = hashlib.sha1(path.encode(errors="surrogateescape")).hexdigest()[:16]
        return self._folder / f"{name}.jsonl"


def is_fresh(record: RecordedFile, working: WorkingFiles, apart_from: Collection[str] = ()) -> bool:
    """Say whether the test file and the files it reached are unchanged, ignoring `apart_from`."""
    if record.problem and time.time() - record.made_at > _PROBLEM_SECONDS:
        return False
    for path, digest in record.digests.items():
        if path not in apart_from and working.digest(path) != digest:
            return False
    return True
