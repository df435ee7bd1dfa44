"""What the page says of a lesson, wherever it appears."""

from __future__ import annotations

from collections.abc import Collection
from graphlib import TopologicalSorter

from rolling.maps.model import Mode
from rolling.tutor.progress import LessonStatus, Progress, Stage
from rolling.views.lessons import with_catches
from rolling.views.page.markup import code, copyable, element_id, escape, prose, tag

STAGE_LABELS = {
    Stage.DONE: "Done",
    Stage.OPEN: "In progress",
    Stage.PAUSED: "Paused",
    Stage.NEXT: "Next",
    Stage.READY: "Ready",
    Stage.WAITING: "Best taken later",
    Stage.OUTSIDE: "Off your route",
}
_AVAILABLE = (Stage.NEXT, Stage.READY)
_UNDER_WAY = (Stage.OPEN, Stage.PAUSED)


class ShownLessons:
    """A learner's lessons in the page's order, with the markup that describes each."""

    def __init__(self, progress: Progress, with_flows: Collection[str]) -> None:
        self.progress = progress
        self.by_slug = {lesson.slug: lesson for lesson in progress.lessons}
        self._with_flows = with_flows
        available = [slug for slug in progress.route if self.by_slug[slug].state in _AVAILABLE]
        self._ranks = {slug: rank for rank, slug in enumerate(available, 1)}

        # Lessons are sorted by stage, and then in the order in which they will be taken.
        stages = list(STAGE_LABELS)
        positions = {slug: index for index, slug in enumerate(progress.stack + available)}
        self.ordered = sorted(
            progress.lessons,
            key=lambda lesson: (stages.index(lesson.state), positions.get(lesson.slug, 0)),
        )
        self.queue = [lesson for lesson in self.ordered if lesson.state in _UNDER_WAY + _AVAILABLE]
        self.first = self.queue[0] if self.queue else None

    def waiting(self) -> list[LessonStatus]:
        """Return the lessons that wait on others, each after those that it waits on."""
        waiting = [lesson for lesson in self.ordered if lesson.state is Stage.WAITING]
        waits_on = {lesson.slug: lesson.waits_on for lesson in waiting}
        slugs = TopologicalSorter(waits_on).static_order()
        return [self.by_slug[slug] for slug in slugs if slug in waits_on]

    def css_class(self, lesson: LessonStatus) -> str:
        """Return the class that gives a lesson the look of its stage."""
        return "unrouted" if self._is_unrouted(lesson) else lesson.state

    def stage(self, lesson: LessonStatus) -> str:
        """Return the words for where a lesson stands."""
        return "Not started" if self._is_unrouted(lesson) else STAGE_LABELS[lesson.state]

    def explanation(self, lesson: LessonStatus) -> str:
        """Say where the lesson stands, or why it is on the route."""
        if lesson.state is Stage.OPEN:
            effect = "has your work checked" if _has_work(lesson) else "carries on with the lesson"
            text = f"Where you are: {self.progress.doing}. This command {effect}."
        elif lesson.state is Stage.PAUSED:
            text = "Paused, with your work kept."
        elif lesson.state is Stage.WAITING:
            titles = [f'"{self.by_slug[slug].title}"' for slug in lesson.waits_on]
            text = f"It is easier after {' and '.join(titles)}, but you can open it now."
        else:
            text = lesson.reason
        return tag("p", prose(text))

    def actions(self, lesson: LessonStatus) -> str:
        """Return the command that takes a lesson further, its branch, and the link to its flow."""
        parts = [copyable("/rolling:done" if _has_work(lesson) else f"/rolling:next {lesson.slug}")]
        if lesson.branch:
            parts.append(tag("p", f"Git branch: {code(lesson.branch)}", "branch"))
        if lesson.slug in self._with_flows:
            parts.append(f'<p><a href="#{element_id("flow", lesson.slug)}">See its flow</a></p>')
        return "".join(parts)

    def sign(self, lesson: LessonStatus) -> str:
        """Return the marker beside a lesson, which holds its rank if it can be taken now."""
        return f'<span class="sign" aria-hidden="true">{self._ranks.get(lesson.slug, "")}</span>'

    def title(self, slug: str) -> str:
        """Return a lesson's title, or its slug if the map no longer has it."""
        return prose(self.by_slug[slug].title) if slug in self.by_slug else escape(slug)

    def link(self, slug: str, css_class: str = "to") -> str:
        """Return a lesson's title as a link to its card, if it has one."""
        if slug not in self.by_slug:
            return self.title(slug)
        return f'<a class="{css_class}" href="#{element_id("lesson", slug)}">{self.title(slug)}</a>'

    def _is_unrouted(self, lesson: LessonStatus) -> bool:
        """Say whether a lesson is outside only because there is no destination yet."""
        return lesson.state is Stage.OUTSIDE and not self.progress.profile.destination


def badges(lesson: LessonStatus) -> list[str]:
    """Return the short facts that follow a lesson's stage."""
    found = []
    if lesson.finish:
        suffix = "" if lesson.state is Stage.DONE else " before"
        found.append(with_catches(lesson.finish.capitalize() + suffix, lesson.catches))
    if lesson.extra and lesson.state is not Stage.OUTSIDE:
        found.append(STAGE_LABELS[Stage.OUTSIDE])
    if lesson.detour:
        found.append("Detour")
    if lesson.ticket:
        found.append("Your ticket")
    if lesson.mode == Mode.DIRECT:
        found.append("Direct mode")
    if lesson.size:
        found.append(f"{lesson.size.capitalize()} exercise")
    return found


def _has_work(lesson: LessonStatus) -> bool:
    return lesson.state is Stage.OPEN and (bool(lesson.branch) or lesson.ticket)
