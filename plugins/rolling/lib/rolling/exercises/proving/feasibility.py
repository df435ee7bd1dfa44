"""Tells, without running anything, whether a fix has a start that a proof could try."""

from __future__ import annotations

from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.old_code import TestSetup
from rolling.exercises.proof import NoProof
from rolling.languages.codebase import Codebase
from rolling.maps.model import Map, Task


def has_start(repo: Codebase, map_: Map, task: Task) -> bool:
    """Say whether some start can be built for a fix, and would be safe to run."""
    head = repo.head()
    setup = TestSetup(repo, map_.commands.values())
    for source in activities.of(task.rung).sources(task):
        with suppress(NoProof, Refusal):
            start = source.build(repo, task, head)
            if start.has_reference:
                setup.make_safe(start, head, held_by_author=task.held)
            return True
    return False
