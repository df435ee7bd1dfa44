"""How long test files take, and cutting a list of them into slices that fit a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from statistics import median

from rolling.recording.reach import Reach

# Until something is recorded, tests are taken to be as slow as those that use a database are.
_USUAL_BYTES_PER_SECOND = 3000


class Durations:
    """Estimates from the recording. A file that is not in it goes by its size."""

    def __init__(self, reach: Reach) -> None:
        self._working = reach.working
        records = [each for each in reach.records() if each.seconds or each.stopped_after]
        self._seconds = {each.path: max(each.seconds, each.stopped_after) for each in records}
        self.start = 0.0  # what a run takes before and after its tests
        self._seconds_per_byte = 1 / _USUAL_BYTES_PER_SECOND
        if records:
            self.start = median(record.start_seconds for record in records)
            size = sum(record.size for record in records)
            self._seconds_per_byte = sum(self._seconds.values()) / max(1, size)

    def are_measured(self, paths: Iterable[str]) -> bool:
        """Say whether the estimate for these files rests on a run of any of them."""
        return any(path in self._seconds for path in paths)

    def of(self, paths: Iterable[str]) -> float:
        """Return the seconds that the tests in these files take, one after another."""
        total = 0.0
        for path in paths:
            total += self._seconds.get(path) or self._working.size(path) * self._seconds_per_byte
        return total

    def slices(self, paths: Iterable[str], seconds: float) -> Iterator[list[str]]:
        """Yield the files in order, in groups that take about so long. A longer file is alone."""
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
