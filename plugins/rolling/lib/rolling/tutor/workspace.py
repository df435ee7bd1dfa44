"""Assembles the objects that a command needs, and locks and recovers the clone for it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Final

from rolling.errors import Refusal
from rolling.exercises.branches import pins
from rolling.exercises.model import Exercise
from rolling.git import parking, refs
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.learner.state import FORMAT, State
from rolling.maps import reader, resolver
from rolling.maps.model import Map
from rolling.system import files
from rolling.tutor import moved_clones, stale_commands
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.stack import LessonStack, read_lessons

_LONG_AGO = 1  # This is a `left_at` before any file was made. Zero would mean never left.


class Workspace:
    """A clone, with its journal, its lessons and its learner.

    Only `cli` and `hooks` use this class. They give each use case and view the parts that it needs.
    """

    def __init__(self, repo: Repo, *, needs_map: bool = True) -> None:
        """Open a clone. Without `needs_map`, or once there has been a ticket, it needs no map."""
        map_folder = (resolver.chosen(repo) or repo.root / ".rolling").resolve()
        map_path_in_clone = None
        if repo.root in map_folder.parents:
            map_path_in_clone = map_folder.relative_to(repo.root).as_posix()
        self.repo = Codebase(repo, self._test_patterns, map_path_in_clone)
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

    def reread_map(self) -> Map:
        """Read the map and the detours again, since this command has changed them."""
        self.catalog = self._new_catalog()
        return self.catalog.map

    def _store(self, pending: dict[str, Any]) -> None:
        """Store the journal's pending state. The state folder may have been renamed since."""
        self.stack.store(pending)

    def _test_patterns(self) -> list[str]:
        """Return the map's test patterns, even if it has errors. With no map there are none."""
        with suppress(Refusal, OSError):
            return self.catalog.map.tests
        with suppress(Refusal, OSError):
            return reader.read(resolver.require(self.repo)).tests
        return []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the clone for a command, after recovering it and bringing its state up to date."""
        with self.journal.locked(self._follow_clone):
            profile.require_readable_format(self.state.profile)
            with suppress(Refusal):  # A damaged stack is reported by the commands that need it.
                self._adopt_from_removed_worktrees()
                self._pin_unpinned_exercises()
            self._replace_stale_commands()
            reported = parking.put_back_due(self.journal, ())
            try:
                yield
            finally:
                parking.put_back_due(self.journal, reported)

    def _follow_clone(self) -> None:
        self.journal.notices += moved_clones.follow_clone(self.repo)
        self._open_state(State(self.repo.git_dir, self.repo.common_dir))

    def _adopt_from_removed_worktrees(self) -> None:
        """Take over the exercises of removed worktrees, as lessons that are paused here."""
        for file in moved_clones.removed_worktrees(self.repo, self.state):
            own_ids = {entry.exercise.id for entry in self.stack.lessons if entry.exercise}
            waiting = []  # Each of these waits for the same lesson to end in this worktree.
            for entry in read_lessons(file):
                if not entry.exercise:
                    continue
                if not self.stack.has(entry.slug):
                    self._adopt(entry, entry.exercise)
                elif entry.exercise.id not in own_ids:
                    waiting.append(entry.dump())
            files.write(file, json.dumps({"format": FORMAT, "lessons": waiting}))
            if not waiting:
                shutil.rmtree(file.parent)

    def _adopt(self, entry: OpenLesson, exercise: Exercise) -> None:
        self.journal.notices.append(
            f"The worktree that had `{entry.slug}` open is gone, so it is paused here. "
            f"What was committed is on {exercise.branch}."
        )
        adopted = replace(exercise, protected=[], made_here={}, left_at=_LONG_AGO)
        self.stack.lessons.insert(0, replace(entry, paused=True, work=adopted))
        self.stack.save()

    def _pin_unpinned_exercises(self) -> None:
        """Pin the exercises that were begun by a release without pins."""
        for entry in self.stack.lessons:
            exercise = entry.exercise
            if exercise and not exercise.pinned:
                refs.put(self.repo, pins.of(self.repo, exercise))
                exercise.pinned = True
                self.stack.save()

    def _replace_stale_commands(self) -> None:
        try:
            stack = self.stack.lessons
        except Refusal:  # A damaged stack runs nothing, but the map's commands can still run.
            stack = []
        self.replacements = stale_commands.replace_all(self.repo, self.state, stack)
        if self.replacements.notices:
            self.journal.notices += self.replacements.notices
            # The map may have been read before its commands were replaced.
            self.catalog = self._new_catalog()
            if stack:
                self.stack.save()
