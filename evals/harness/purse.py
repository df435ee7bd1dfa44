"""The spending cap, shared among sessions that run at once."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.driver import Host, Session, Turn
from evals.driver.session import Approver
from evals.harness.record import Broken, Run

_MOST = 5.0  # dollars for one session, so that one that loops cannot starve the others


class Purse:
    def __init__(self, cap: float, jobs: int) -> None:
        self.spent = 0.0
        self._left = cap
        self._idle = jobs
        self._lock = threading.Lock()

    @contextmanager
    def session(
        self, host: Host, run: Run, cwd: Path, *flags: str, approve: Approver = lambda _: False
    ) -> Iterator[Session]:
        """Open a session that is charged to `run`, and stops at its share of what is left."""
        with self._lock:
            share = min(_MOST, self._left / self._idle)
            if share <= 0:
                raise Broken("not run: the spending cap was reached")
            self._left -= share
            self._idle -= 1
        seen = Turn([], [])
        try:
            session = host.start(cwd, *flags, f"--max-budget-usd={share:.9f}", approve=approve)
            seen = session.whole
            yield session
        finally:
            cost = max((end["total_cost_usd"] for end in seen.of("result")), default=0.0)
            # A turn that never ended reports no cost, and may have used its whole share.
            unended = len(seen.of("init")) > len(seen.of("result"))
            with self._lock:
                if not unended:
                    self._left += share - cost
                self._idle += 1
                self.spent += cost
            run.cost += cost


def require_ended_well(turn: Turn) -> None:
    for end in turn.of("result"):
        if end["is_error"]:
            raise Broken("; ".join(end.get("errors") or [str(end.get("result"))]))
