"""Putting together what a command works in, and locking and recovering the clone for it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Final

from rolling.errors import Refusal
from rolling.exercises.branches import pins
from rolling.git import parking, refs
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.learner.state import FORMAT, State
from rolling.maps import reader, resolver
from rolling.system import files
from rolling.tutor import moved_clones, stale_commands
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.stack import LessonStack, read_lessons


class Workspace:
    """Only the ways in hold one. They give each use case and view the parts that it needs."""

    def __init__(self, repo: Repo, *, needs_map: bool = True) -> None:
        """Without `needs_map`, or once there has been a ticket, a blank map will do."""
        folder = (resolver.chosen(repo) or repo.root / ".rolling").resolve()
        inside = folder.relative_to(repo.root).as_posix() if repo.root in folder.parents else None
        self.repo = Codebase(repo, self._test_patterns, inside)
        self.journal = Journal(self.repo, self._store)
        self.replacements = stale_commands.Replacements()
        state = State(repo.git_dir, repo.common_dir)
        self.needs_map: Final = needs_map and not state.tickets.exists()
        self._open_state(state)

    def _open_state(self, state: State) -> None:
        self.state = state
        self.stack = LessonStack(self.repo, state)
        self.learner = Learner(state, self.stack)
        self.catalog = self._new_catalog()

    def _new_catalog(self) -> Catalog:
        return Catalog(self.repo, self.state, self.stack, needs_map=self.needs_map)

    def _store(self, pending: dict[str, Any]) -> None:
        """Store for the journal, in whichever folder the state is by now."""
        self.stack.store(pending)

    def _test_patterns(self) -> list[str]:
        """From a map with errors too, and a lesson can be left with no map at all."""
        with suppress(Refusal, OSError):
            return self.catalog.map.tests
        with suppress(Refusal, OSError):
            return reader.read(resolver.require(self.repo)).tests
        return []

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self.journal.locked(self._follow_clone):
            profile.require_readable_format(self.state.profile)
            with suppress(Refusal):  # a damaged stack is for the commands that need it to report
                self._adopt_from_removed_worktrees()
                self._pin_unpinned_exercises()
            self._replace_stale_commands()
            told = parking.put_back_due(self.journal, ())
            try:
                yield
            finally:
                parking.put_back_due(self.journal, told)

    def _follow_clone(self) -> None:
        self.journal.notices += moved_clones.follow_clone(self.repo)
        self._open_state(State(self.repo.git_dir, self.repo.common_dir))

    def _adopt_from_removed_worktrees(self) -> None:
        """An exercise outlives its worktree, as one that is paused here."""
        for file in moved_clones.removed_worktrees(self.repo, self.state):
            left, taken = [], {each.exercise.id for each in self.stack.lessons if each.exercise}
            for entry in read_lessons(file):
                own = next((each for each in self.stack.lessons if each.slug == entry.slug), None)
                if entry.exercise and not own:
                    self.journal.notices.append(
                        f"The worktree that had `{entry.slug}` open is gone, so it is paused here. "
                        f"What was committed is on {entry.exercise.branch}."
                    )
                    exercise = replace(entry.exercise, protected=[], made_here={}, left_at=1)
                    self.stack.lessons.insert(0, replace(entry, paused=True, work=exercise))
                    self.stack.save()
                elif entry.exercise and entry.exercise.id not in taken:
                    left.append(entry.dump())
            files.write(file, json.dumps({"format": FORMAT, "lessons": left}))
            if not left:
                shutil.rmtree(file.parent)

    def _pin_unpinned_exercises(self) -> None:
        for exercise in (entry.exercise for entry in self.stack.lessons):
            if exercise and not exercise.pinned:
                refs.put(self.repo, pins.of(self.repo, exercise))
                exercise.pinned = True
                self.stack.save()

    def _replace_stale_commands(self) -> None:
        try:
            stack = self.stack.lessons
        except Refusal:  # a damaged stack runs nothing, but the map's commands still can
            stack = []
        self.replacements = stale_commands.replace_all(self.repo, self.state, stack)
        if self.replacements.notices:
            self.journal.notices += self.replacements.notices
            self.catalog = self._new_catalog()  # the map may have been read before it was put right
            if stack:
                self.stack.save()
