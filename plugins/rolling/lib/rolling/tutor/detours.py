"""Detours: short lessons that the tutor writes to fill a gap in one learner's knowledge."""

from __future__ import annotations

from rolling.errors import Refusal
from rolling.git.journal import Journal
from rolling.learner import profile
from rolling.learner.evidence import EntryKind
from rolling.maps import frontmatter
from rolling.maps.fields import name_of, slug_of
from rolling.maps.model import Depth, Mode
from rolling.masking import mask
from rolling.system import files
from rolling.text import unique
from rolling.tutor import accounts, lessons
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.stack import LessonStack

_DEEPEST = 2
_LONGEST_SLUG = 50  # characters taken from the title


def take(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    title: str,
    topics: list[str],
    region: str | None,
    body: str,
) -> list[lessons.LessonEvent]:
    """Save a detour and open it. The open lesson is paused until the detour ends."""
    title = mask(title)
    body = mask(body)
    parent = learner.stack.current.slug if learner.stack.current else None
    if _depth(catalog, learner.stack, parent) >= _DEEPEST:
        raise Refusal(
            "This is a detour off a detour already, and that is as deep as they go.",
            "Suggest a few minutes with a teammate. /rolling:escalate writes them a note.",
        )
    region = region or _default_region(catalog, learner.stack, parent)
    if not region:
        raise Refusal("No lesson is open to take a region from.", "Give one with `--region`.")
    name = slug_of(title)[:_LONGEST_SLUG].strip("-") or "topic"
    slug = unique(f"detour-{name}", {*catalog.detours, *catalog.map.lessons})
    values: frontmatter.Values = {
        "title": " ".join(title.split()),
        "region": name_of(region),
        "depth": Depth.ORIENTATION,
        "mode": Mode.WRITE,
        "topics": [profile.topic(topic) for topic in topics],
    }
    file = learner.state.detours / f"{slug}.md"
    lesson = accounts.checked(journal.repo, catalog.map, values, body, file, "detour")

    events = lessons.pause(journal, learner) if parent else []
    files.write(file, frontmatter.render(values, body.strip() + "\n"))
    if parent:
        learner.record(parent, EntryKind.DETOURED, slug)
    reason = f"A detour on {', '.join(topics)}."
    return events + lessons.open_lesson(journal, catalog, learner, lesson, reason, parent)


def _default_region(catalog: Catalog, stack: LessonStack, parent: str | None) -> str | None:
    """Return the region of the open lesson, or of the ticket's first lesson, or the map's first."""
    slugs = [parent] if parent else []
    if stack.ticket:
        slugs += stack.ticket.lessons[:1]
    for slug in slugs:
        region = catalog.lesson(slug).region
        if region:
            return region
    regions = list(catalog.map.regions) if parent else []
    return regions[0] if regions else None


def _depth(catalog: Catalog, stack: LessonStack, slug: str | None) -> int:
    """Count the detours that lead to a lesson, itself included."""
    parents = {entry.slug: entry.detour_of for entry in stack.lessons}
    depth = 0
    while slug in catalog.detours and depth < _DEEPEST:
        depth += 1
        slug = parents.get(slug)
    return depth
