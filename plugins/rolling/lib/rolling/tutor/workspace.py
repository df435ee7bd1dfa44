"""What every command works in: the clone, its map, the learner and their open lessons."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.errors import Refusal
from rolling.exercises.branches import branch, pins
from rolling.exercises.model import Exercise
from rolling.git import parking, refs
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.git.worktree import Snapshot, TreeStatus
from rolling.languages.codebase import Codebase
from rolling.learner import evidence, hook_state, profile
from rolling.learner.state import FORMAT, State, require_known_format
from rolling.maps import personal, reader, resolver
from rolling.maps.model import Depth, Lesson, Map
from rolling.system import files
from rolling.text import nearest
from rolling.tickets.model import Ticket
from rolling.tutor import moved_clones, stale_commands
from rolling.tutor.open_lesson import OpenLesson


class Workspace:
    def __init__(self, repo: Repo) -> None:
        folder = (resolver.chosen(repo) or repo.root / ".rolling").resolve()
        inside = folder.relative_to(repo.root).as_posix() if repo.root in folder.parents else None
        self.repo = Codebase(repo, self._test_patterns, inside)
        self.state = State(repo.git_dir, repo.common_dir)
        self.journal = Journal(self.repo, self.store)
        self.needs_map = not self.state.tickets.exists()  # for tickets, a blank one will do
        self.replacements = stale_commands.Replacements()

    def _test_patterns(self) -> list[str]:
        """From a map with errors too, and a lesson can be left with no map at all."""
        with suppress(Refusal, OSError):
            return self.map.tests
        with suppress(Refusal, OSError):
            return reader.read(resolver.require(self.repo)).tests
        return []

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self.journal.locked(self._follow_clone):
            profile.require_readable_format(self.state.profile)
            with suppress(Refusal):  # a damaged stack is for the commands that need it to report
                self._take_in_strays()
                self._pin_older()
            self._replace_stale_commands()
            told = parking.put_back_due(self.journal, ())
            try:
                yield
            finally:
                parking.put_back_due(self.journal, told)

    def _follow_clone(self) -> None:
        self.journal.notices += moved_clones.follow_clone(self.repo)
        self.state = State(self.repo.git_dir, self.repo.common_dir)

    def _take_in_strays(self) -> None:
        """An exercise outlives its worktree, as one that is paused here."""
        for file in moved_clones.removed_worktrees(self.repo, self.state):
            left, taken = [], {each.exercise.id for each in self.stack if each.exercise}
            for entry in _read_stack(file):
                own = next((each for each in self.stack if each.slug == entry.slug), None)
                if entry.exercise and not own:
                    self.journal.notices.append(
                        f"The worktree that had `{entry.slug}` open is gone, so it is paused here. "
                        f"What was committed is on {entry.exercise.branch}."
                    )
                    exercise = replace(entry.exercise, protected=[], made_here={}, left_at=1)
                    self.stack.insert(0, replace(entry, paused=True, work=exercise))
                    self.save()
                elif entry.exercise and entry.exercise.id not in taken:
                    left.append(entry.dump())
            files.write(file, json.dumps({"format": FORMAT, "lessons": left}))
            if not left:
                shutil.rmtree(file.parent)

    def _pin_older(self) -> None:
        for exercise in (entry.exercise for entry in self.stack):
            if exercise and not exercise.pinned:
                refs.put(self.repo, pins.of(self.repo, exercise))
                exercise.pinned = True
                self.save()

    def _replace_stale_commands(self) -> None:
        try:
            stack = self.stack
        except Refusal:  # a damaged stack runs nothing, but the map's commands still can
            stack = []
        self.replacements = stale_commands.replace_all(self.repo, self.state, stack)
        if self.replacements.notices:
            self.journal.notices += self.replacements.notices
            vars(self).pop("map", None)  # it may have been read before it was put right
            if stack:
                self.save()

    @cached_property
    def map(self) -> Map:
        if not self.needs_map and not resolver.locate(self.repo):
            return Map(self.repo.root, self.repo.root.name)
        return resolver.resolve(self.repo)

    @cached_property
    def earlier_map(self) -> Map | None:
        """The personal map, where an authored one has taken its place."""
        folder = resolver.personal(self.repo)
        superseded = (folder / "map.md").exists() and self.map.folder != folder
        return reader.read(folder) if superseded else None

    def leave_earlier_map(self) -> None:
        if self.earlier_map:
            files.write(self.earlier_map.folder / personal.LEFT, "")

    @cached_property
    def tickets(self) -> dict[str, Ticket]:
        """Those of every worktree, ended ones too."""
        found = map(json_objects.read, sorted(self.state.tickets.glob("*.json")))
        return {data["slug"]: Ticket.load(data) for data in found if data}

    @property
    def ticket(self) -> Ticket | None:
        """The newest that is open or paused."""
        return next((entry.ticket for entry in reversed(self.stack) if entry.ticket), None)

    @cached_property
    def detours(self) -> dict[str, Lesson]:
        return {
            file.stem: reader.read_lesson(evidence.read(file), file, self.map)[0]
            for file in sorted(self.state.detours.glob("*.md"))
        }

    def lesson(self, slug: str) -> Lesson:
        known = {**self.detours, **self.map.lessons}
        if slug not in known and (ticket := self.tickets.get(slug)):
            return Lesson(slug, self.state.tickets, ticket.title, "", Depth.WORKING, ticket.mode)
        if slug not in known and any(entry.slug == slug for entry in self.stack):
            known |= self.earlier_map.lessons if self.earlier_map else {}
        if slug not in known:
            raise Refusal(
                f"There is no lesson `{slug}`.{nearest(slug, known)}",
                "`rolling lessons` lists them all.",
            )
        return known[slug]

    @property
    def profile(self) -> profile.Profile:
        return profile.load(self.state.profile)

    @cached_property
    def stack(self) -> list[OpenLesson]:
        """Open lessons, newest last. All but the last are paused."""
        return _read_stack(self.state.stack)

    @property
    def current(self) -> OpenLesson | None:
        return self.stack[-1] if self.stack and not self.stack[-1].paused else None

    def require_lesson(self) -> OpenLesson:
        if self.current:
            return self.current
        if self.stack:
            raise Refusal(
                f"The lesson `{self.stack[-1].slug}` is paused.",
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

    def work(self, exercise: Exercise, found: TreeStatus | None = None) -> Snapshot:
        """Whose each new file is gets stored at once: a swap changes the times that tell."""
        seen = dict(exercise.made_here)
        work = branch.work(self.repo, exercise, found)
        if exercise.made_here != seen:
            self.save()
        return work

    def record(self, lesson: str, deed: evidence.Deed, about: str = "", text: str = "") -> None:
        evidence.add(self.state.evidence(lesson), deed, about, text)

    def pending(self, closed: dict[str, Any] | None = None) -> dict[str, Any]:
        """The stack as it is now, as data that the journal can store later, or twice."""
        return {"lessons": [entry.dump() for entry in self.stack], "closed": closed}

    def save(self) -> None:
        self.store(self.pending())

    def store(self, pending: dict[str, Any]) -> None:
        if pending["closed"]:
            learner = self.profile
            learner.close(**pending["closed"])
            profile.save(self.state.profile, learner)
        for ticket in filter(None, (entry.get("ticket") for entry in pending["lessons"])):
            files.write(self.state.tickets / f"{ticket['slug']}.json", json.dumps(ticket))
        stack = {"format": FORMAT, "lessons": pending["lessons"]}
        files.write(self.state.stack, json.dumps(stack))
        if pending["lessons"]:
            top = OpenLesson.load(pending["lessons"][-1]).for_hooks(self.repo.root)
            files.write(self.state.worktree / hook_state.FILE, json.dumps(top))
        else:
            files.remove(self.state.worktree / hook_state.FILE)


def _read_stack(file: Path) -> list[OpenLesson]:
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
