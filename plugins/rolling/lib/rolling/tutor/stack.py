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
    """The open and paused lessons of a worktree.

    Callers change the lessons in place, and then call `save` or give `pending` to a switch.
    """

    def __init__(self, repo: Repo, state: State) -> None:
        self._repo = repo
        self._state = state

    @cached_property
    def lessons(self) -> list[OpenLesson]:
        """The lessons, newest last. All but the last are paused."""
        return read_lessons(self._state.stack)

    def discard_changes(self) -> None:
        """Go back to the lessons as they are stored."""
        del self.lessons

    @property
    def current(self) -> OpenLesson | None:
        """The lesson that is open, and not paused."""
        if self.lessons and not self.lessons[-1].paused:
            return self.lessons[-1]
        return None

    def has(self, slug: str | None) -> bool:
        """Return whether a lesson is open or paused."""
        return any(entry.slug == slug for entry in self.lessons)

    def make_current(self, opened: OpenLesson) -> None:
        """Put a lesson on top of the stack, unpaused, whether or not it was on it before."""
        self.lessons[:] = [entry for entry in self.lessons if entry is not opened]
        self.lessons.append(opened)
        opened.paused = False

    def require_lesson(self) -> OpenLesson:
        """Return the open lesson, or refuse if there is none."""
        if self.current:
            return self.current
        if self.lessons:
            raise Refusal(
                f"The lesson `{self.lessons[-1].slug}` is paused.",
                "Resume it with /rolling:next, or `rolling resume`.",
            )
        raise Refusal("No lesson is open.", "Open one with /rolling:next, or `rolling open SLUG`.")

    def require_exercise(self) -> tuple[OpenLesson, Exercise]:
        """Return the open lesson and its exercise, or refuse if it has none."""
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

    def snapshot(self, exercise: Exercise, status: TreeStatus | None = None) -> Snapshot:
        """Return the learner's work on an exercise.

        The branch that each new file was made on is stored at once, since a swap changes ctimes.
        """
        before = dict(exercise.made_here)
        work = branch.work(self._repo, exercise, status)
        if exercise.made_here != before:
            self.save()
        return work

    @property
    def ticket(self) -> Ticket | None:
        """The newest ticket that is open or paused."""
        for entry in reversed(self.lessons):
            if entry.ticket:
                return entry.ticket
        return None

    def pending(self, closed: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the stack as data for the journal to store. Storing it twice is harmless.

        `closed` holds the arguments of `Profile.close`, for a lesson that ends in the same step.
        """
        return {"lessons": [entry.dump() for entry in self.lessons], "closed": closed}

    def save(self) -> None:
        self.store(self.pending())

    def store(self, pending: dict[str, Any]) -> None:
        """Write out pending data: the profile, the tickets, the stack and the hooks' file."""
        if pending["closed"]:
            learner_profile = profile.load(self._state.profile)
            learner_profile.close(**pending["closed"])
            profile.save(self._state.profile, learner_profile)
        lessons = pending["lessons"]
        for entry in lessons:
            ticket = entry.get("ticket")
            if ticket:
                files.write(self._state.tickets / f"{ticket['slug']}.json", json.dumps(ticket))
        files.write(self._state.stack, json.dumps({"format": FORMAT, "lessons": lessons}))
        hooks_file = self._state.worktree / hook_state.FILE
        if lessons:
            newest = OpenLesson.load(lessons[-1])
            files.write(hooks_file, json.dumps(newest.for_hooks(self._repo.root)))
        else:
            files.remove(hooks_file)


def read_lessons(file: Path) -> list[OpenLesson]:
    """Read a stored stack. A missing file is an empty one, and a damaged one is refused."""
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
