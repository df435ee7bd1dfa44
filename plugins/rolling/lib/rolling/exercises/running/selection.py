"""Builds checks for test files or single tests, with a worker count that suits their duration."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from rolling import languages
from rolling.exercises.proof import Check
from rolling.exercises.running import checks
from rolling.exercises.running.safe_tests import SafeTests
from rolling.languages import running
from rolling.recording.durations import Durations
from rolling.recording.reach import ReachingTest

SMALL_SECONDS = 5  # Tests that take less than this end before more workers would have started.


class Selection:
    """Makes one check for each command, wherever its runner can take all the tests at once."""

    def __init__(self, safe: SafeTests, durations: Durations, workers: int | None) -> None:
        """Take `workers`, the map's process count for large runs.

        None keeps each command's default.
        """
        self.safe = safe
        self.durations = durations
        self._workers = workers

    def of_files(self, paths: Collection[str]) -> list[Check]:
        """Return checks that run these test files whole."""
        seconds = self.durations.of(paths)
        return [self.sized(check, seconds) for check in self.safe.checks(paths)]

    def in_order(self, paths: Collection[str]) -> list[Check]:
        """Return checks that run these test files whole, in one process.

        Workers would share the tests out anew each time, and so hide what one leaves for the next.
        """
        return [self.sized(check, seconds=0) for check in self.safe.checks(paths)]

    def files_of(self, tests: Collection[str]) -> list[str]:
        """Return the test files whose name, without its folder or suffix, is in one of the ids."""
        named = []
        for path in self.safe.paths:
            stem = re.escape(PurePosixPath(path).stem)
            if any(re.search(rf"\b{stem}\b", test) for test in tests):
                named.append(path)
        return named

    def of_tests(self, ids: Mapping[str, list[str]], seconds: float) -> list[Check]:
        """Return checks that run these tests. `ids` maps each test file to its test ids.

        Where a runner cannot pick them out, their files are run whole.
        """
        found = []
        for paths in self.safe.by_command(ids).values():
            its_ids = []
            for path in paths:
                its_ids += ids[path]
            for check in self.safe.checks(paths):
                narrow = checks.narrowed(self.safe.repo, check, its_ids)
                if narrow:
                    found.append(self.sized(narrow, seconds))
                else:
                    found.append(self.sized(check, self.durations.of(paths)))
        return found

    def of_recorded(self, tests: Iterable[ReachingTest]) -> list[Check]:
        """Return checks that run these tests of the recording."""
        ids: dict[str, list[str]] = {}
        seconds = 0.0
        for test in tests:
            ids.setdefault(test.path, []).append(test.id)
            seconds += test.seconds
        return self.of_tests(ids, seconds)

    def changed_tests(
        self, versions: Mapping[str, tuple[str, str]]
    ) -> tuple[dict[str, list[str]], float]:
        """Return the ids of the tests that differ in each file, and about how long they take.

        `versions` has each file's old text and its new. Only some runners can derive test ids from
        source text.
        """
        ids = {}
        seconds = 0.0
        for key, paths in self.safe.by_command(versions).items():
            runner = running.launch_of(self.safe.repo.root, self.safe.commands[key]).runner
            for path in paths:
                old, new = versions[path]
                tests = list(filter(runner.test_id, languages.of(path).definitions(new)))
                changed = [test for test in tests if new[test.start : test.end] not in old]
                ids[path] = [runner.test_id(test) for test in changed]
                seconds += self.durations.of([path]) * len(changed) / max(1, len(tests))
        return ids, seconds

    def sized(self, check: Check, seconds: float) -> Check:
        """Return the check with a worker count that suits a run of `seconds`."""
        is_small = seconds < SMALL_SECONDS and bool(check.words)
        return checks.with_workers(self.safe.repo, check, 1 if is_small else self._workers)
