"""Estimates how long test files take, and splits them into batches that fit a time limit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from statistics import median

from rolling.recording.reach import Reach

# Until something is recorded, assume the speed of typical tests that use a database.
_USUAL_BYTES_PER_SECOND = 3000


class Durations:
    """Time estimates from the recording. An unrecorded file is estimated from its size."""

    def __init__(self, reach: Reach) -> None:
        self._working = reach.working
        records = [each for each in reach.records() if each.seconds or each.stopped_after]
        measured = {each.path: max(each.seconds, each.stopped_after) for each in records}
        self._measured = set(measured)
        self._seconds = {each.path: measured[each.path] for each in records if not each.is_sample}
        self.start = 0.0  # the runner's start-up and shutdown time, in seconds
        self._seconds_per_byte = 1 / _USUAL_BYTES_PER_SECOND
        if records:
            self.start = median(record.start_seconds for record in records)
            size = sum(record.size for record in records)
            self._seconds_per_byte = sum(measured.values()) / max(1, size)

    def are_measured(self, paths: Iterable[str]) -> bool:
        """Say whether the estimate for these files rests on a run of any of them."""
        return any(path in self._measured for path in paths)

    def of(self, paths: Iterable[str]) -> float:
        """Return the seconds that the tests in these files take, one after another."""
        total = 0.0
        for path in paths:
            total += self._seconds.get(path) or self._working.size(path) * self._seconds_per_byte
        return total

    def slices(self, paths: Iterable[str], seconds: float) -> Iterator[list[str]]:
        """Yield the files in order, in batches of about `seconds`. A slower file goes alone."""
        group: list[str] = []
        total = 0.0
        for path in paths:
            if group and total + self.of([path]) > seconds:
                yield group
                group = []
                total = 0
            group.append(path)
            total += self.of([path])
        if group:
            yield group
