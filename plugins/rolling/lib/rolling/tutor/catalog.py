"""All that can be opened as a lesson: those of the map, detours and tickets."""

from __future__ import annotations

from functools import cached_property

from rolling import json_objects
from rolling.errors import Refusal
from rolling.languages.codebase import Codebase
from rolling.learner import evidence
from rolling.learner.state import State
from rolling.maps import personal, reader, resolver
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Depth, Lesson, Map
from rolling.system import files
from rolling.text import nearest
from rolling.tickets.model import Ticket
from rolling.tutor import goals
from rolling.tutor.stack import LessonStack


class Catalog:
    """The lessons of one clone.

    Each part is read when it is first asked for, so a broken map stops only what needs it.
    """

    def __init__(
        self, repo: Codebase, state: State, stack: LessonStack, *, needs_map: bool
    ) -> None:
        """Make a catalog. Without `needs_map`, a clone that has no map gets a blank one."""
        self._repo = repo
        self._state = state
        self._stack = stack
        self._needs_map = needs_map

    @cached_property
    def map(self) -> Map:
        if not self._needs_map and not resolver.locate(self._repo):
            return Map(self._repo.root, self._repo.root.name)
        return resolver.resolve(self._repo)

    @cached_property
    def earlier_map(self) -> Map | None:
        """The personal map, if an authored map has since replaced it."""
        folder = resolver.personal(self._repo)
        superseded = (folder / "map.md").exists() and self.map.folder != folder
        return reader.read(folder) if superseded else None

    def record_switch_to_authored_map(self) -> None:
        """Record that the learner has switched from the personal map to the authored one."""
        if self.earlier_map:
            files.write(self.earlier_map.folder / personal.LEFT_MARKER, "")

    @cached_property
    def tickets(self) -> dict[str, Ticket]:
        """The tickets of every worktree by slug, including those that have ended."""
        tickets = {}
        for file in sorted(self._state.tickets.glob("*.json")):
            data = json_objects.read(file)
            if data:
                tickets[data["slug"]] = Ticket.load(data)
        return tickets

    @cached_property
    def detours(self) -> dict[str, Lesson]:
        """The lessons that were written for this learner, by slug."""
        detours = {}
        for file in sorted(self._state.detours.glob("*.md")):
            lesson, _ = reader.read_lesson(evidence.read(file), file, self.map)
            detours[file.stem] = lesson
        return detours

    def for_goal(self, goal: str) -> list[Lesson]:
        """Return the lessons that fit a goal, the best first, with any detour drafted for it."""
        if not goal:
            return []
        detours = list(filter(is_guessed, self.detours.values()))
        kept = self._state.folder / "goal.json"
        slugs = goals.fitting(self._repo, self.map, goal, kept)
        return [*detours, *(self.map.lessons[slug] for slug in slugs)]

    def is_written_detour(self, lesson: Lesson) -> bool:
        """Say whether the tutor wrote a lesson for a gap, so that its exercise is drafted too."""
        return lesson.slug in self.detours and not is_guessed(lesson)

    def lesson(self, slug: str) -> Lesson:
        """Return the lesson, detour or ticket with this slug, or refuse if there is none."""
        known = {**self.detours, **self.map.lessons}
        if slug in known:
            return known[slug]
        ticket = self.tickets.get(slug)
        if ticket:
            return Lesson(slug, self._state.tickets, ticket.title, "", Depth.WORKING, ticket.mode)
        # A lesson that was opened from the personal map can still be finished.
        if self._stack.has(slug) and self.earlier_map:
            known.update(self.earlier_map.lessons)
        if slug not in known:
            raise Refusal(
                f"There is no lesson `{slug}`.{nearest(slug, known)}",
                "`rolling lessons` lists them all.",
            )
        return known[slug]
