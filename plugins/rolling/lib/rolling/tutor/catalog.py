"""All that can be opened as a lesson: those of the map, detours and tickets."""

from __future__ import annotations

from functools import cached_property

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.learner import evidence
from rolling.learner.state import State
from rolling.maps import personal, reader, resolver
from rolling.maps.model import Depth, Lesson, Map
from rolling.system import files
from rolling.text import nearest
from rolling.tickets.model import Ticket
from rolling.tutor.stack import LessonStack


class Catalog:
    """Each part is read when it is first asked for, so a broken map stops only what needs it."""

    def __init__(self, repo: Repo, state: State, stack: LessonStack, *, needs_map: bool) -> None:
        """Without `needs_map`, a clone that has no map gets a blank one."""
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
        """The personal map, where an authored one has taken its place."""
        folder = resolver.personal(self._repo)
        superseded = (folder / "map.md").exists() and self.map.folder != folder
        return reader.read(folder) if superseded else None

    def leave_earlier_map(self) -> None:
        if self.earlier_map:
            files.write(self.earlier_map.folder / personal.LEFT_MARKER, "")

    @cached_property
    def tickets(self) -> dict[str, Ticket]:
        """Those of every worktree, ended ones too."""
        found = map(json_objects.read, sorted(self._state.tickets.glob("*.json")))
        return {data["slug"]: Ticket.load(data) for data in found if data}

    @cached_property
    def detours(self) -> dict[str, Lesson]:
        return {
            file.stem: reader.read_lesson(evidence.read(file), file, self.map)[0]
            for file in sorted(self._state.detours.glob("*.md"))
        }

    def lesson(self, slug: str) -> Lesson:
        known = {**self.detours, **self.map.lessons}
        if slug not in known and (ticket := self.tickets.get(slug)):
            return Lesson(slug, self._state.tickets, ticket.title, "", Depth.WORKING, ticket.mode)
        if slug not in known and any(entry.slug == slug for entry in self._stack.lessons):
            known |= self.earlier_map.lessons if self.earlier_map else {}
        if slug not in known:
            raise Refusal(
                f"There is no lesson `{slug}`.{nearest(slug, known)}",
                "`rolling lessons` lists them all.",
            )
        return known[slug]
