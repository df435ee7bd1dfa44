"""Remembers the checks that timed out, so that nobody waits for the same timeout twice."""

from __future__ import annotations

import json
import time
from pathlib import Path

from rolling import json_objects
from rolling.exercises.proof import Check
from rolling.system import files

_KEPT_SECONDS = 24 * 3600  # Entries expire, since the machine may only have been busy.
MORE_TIME = 1.2  # A check is retried once the time limit is this many times longer.


class TimeOuts:
    """How long each check had run when it timed out on code that is known not to hang."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def would_be_stopped(self, check: Check, seconds: float) -> bool:
        """Say whether a check is known to need more than about `seconds`."""
        stopped_after, _ = self._recent().get(check.line, (0, 0))
        return bool(seconds <= MORE_TIME * stopped_after)

    def note(self, check: Check, seconds: float) -> None:
        """Record that a check timed out after `seconds`."""
        known = {**self._recent(), check.line: [seconds, time.time()]}
        files.write(self._file, json.dumps(known))

    def _recent(self) -> dict[str, list[float]]:
        earliest = time.time() - _KEPT_SECONDS
        stored = json_objects.read(self._file)
        return {line: entry for line, entry in stored.items() if entry[1] > earliest}
