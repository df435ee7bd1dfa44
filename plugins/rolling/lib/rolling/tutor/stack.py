"""The lessons that are open or paused in one worktree, and how they are stored."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.git.repo import Repo
from rolling.git.worktree import Snapshot, TreeStatus
from rolling.learner import hook_state, profile
from rolling.learner.state import FORMAT, State, require_known_format
from rolling.system import files
from rolling.tickets.model import Ticket
from rolling.tutor.open_lesson import OpenLesson


class LessonStack:
    """Callers change the lessons in place, and then call `save` or give `pending` to a switch."""

    def __init__(self, repo: Repo, state: State) -> None:
        self._repo = repo
        self._state = state

    @cached_property
    def lessons(self) -> list[OpenLesson]:
        """Return the lessons, newest last. All but the last are paused."""
        return read_lessons(self._state.stack)

    def discard_changes(self) -> None:
        """Go back to the lessons as they are stored."""
        del self.lessons

    @property
    def current(self) -> OpenLesson | None:
        return self.lessons[-1] if self.lessons and not self.lessons[-1].paused else None

    def require_lesson(self) -> OpenLesson:
        if self.current:
            return self.current
        if self.lessons:
            raise Refusal(
                f"The lesson `{self.lessons[-1].slug}` is paused.",
                "Resume it with /rolling:next, or `rolling resume`.",
            )
        raise Refusal("No lesson is open.", "Open one with /rolling:next, or `rolling open SLUG`.")

    def require_exercise(self) -> tuple[OpenLesson, Exercise]:
        opened = self.require_lesson()
        if opened.ticket:
            raise Refusal(
                f"`{opened.slug}` is a ticket, which has no reference and no branch of ours.",
                "`rolling ticket --mode MODE` changes who writes it. Lessons have exercises.",
            )
        if not opened.exercise:
            raise Refusal(
                f"The lesson `{opened.slug}` has no exercise under way.",
                "Start one with /rolling:task, or `rolling begin`.",
            )
        return opened, opened.exercise

    def snapshot(self, exercise: Exercise, found: TreeStatus | None = None) -> Snapshot:
        """Return the learner's work on an exercise.

        Whose each new file is gets stored at once, since a swap changes the times that tell.
        """
        seen = dict(exercise.made_here)
        work = branch.work(self._repo, exercise, found)
        if exercise.made_here != seen:
            self.save()
        return work

    @property
    def ticket(self) -> Ticket | None:
        """The newest that is open or paused."""
        return next((entry.ticket for entry in reversed(self.lessons) if entry.ticket), None)

    def pending(self, closed: dict[str, Any] | None = None) -> dict[str, Any]:
        """The stack as it is now, as data that the journal can store later, or twice."""
        return {"lessons": [entry.dump() for entry in self.lessons], "closed": closed}

    def save(self) -> None:
        self.store(self.pending())

    def store(self, pending: dict[str, Any]) -> None:
        if pending["closed"]:
            learner = profile.load(self._state.profile)
            learner.close(**pending["closed"])
            profile.save(self._state.profile, learner)
        for ticket in filter(None, (entry.get("ticket") for entry in pending["lessons"])):
            files.write(self._state.tickets / f"{ticket['slug']}.json", json.dumps(ticket))
        stack = {"format": FORMAT, "lessons": pending["lessons"]}
        files.write(self._state.stack, json.dumps(stack))
        if pending["lessons"]:
            top = OpenLesson.load(pending["lessons"][-1]).for_hooks(self._repo.root)
            files.write(self._state.worktree / hook_state.FILE, json.dumps(top))
        else:
            files.remove(self._state.worktree / hook_state.FILE)


def read_lessons(file: Path) -> list[OpenLesson]:
    if not file.exists():
        return []
    try:
        data = json.loads(file.read_text())
        require_known_format(data["format"], file)
        return [OpenLesson.load(entry) for entry in data["lessons"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal(
            f"The list of open lessons, {file}, is damaged.",
            "Progress and work are safe. Delete that file; if you are on an exercise's branch, "
            "commit there and `git switch` to your own. Then open the lesson again.",
        ) from None
