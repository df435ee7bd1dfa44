"""Lessons written for one learner's gap."""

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


def take(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    title: str,
    topics: list[str],
    region: str | None,
    body: str,
) -> list[lessons.LessonEvent]:
    title, body = mask(title), mask(body)
    left = learner.stack.current.slug if learner.stack.current else None
    if _depth(catalog, learner.stack, left) >= _DEEPEST:
        raise Refusal(
            "This is a detour off a detour already, and that is as deep as they go.",
            "Suggest a few minutes with a teammate. /rolling:escalate writes them a note.",
        )
    near = learner.stack.ticket.lessons[:1] if learner.stack.ticket else []
    regions = (catalog.lesson(slug).region for slug in [left, *near] if slug)
    region = region or next(filter(None, regions), left and next(iter(catalog.map.regions), ""))
    if not region:
        raise Refusal("No lesson is open to take a region from.", "Give one with `--region`.")
    stem = "detour-" + (slug_of(title)[:50].strip("-") or "topic")
    slug = unique(stem, {*catalog.detours, *catalog.map.lessons})
    values: frontmatter.Values = {
        "title": " ".join(title.split()),
        "region": name_of(region),
        "depth": Depth.ORIENTATION,
        "mode": Mode.WRITE,
        "topics": [profile.topic(each) for each in topics],
    }
    file = learner.state.detours / f"{slug}.md"
    lesson = accounts.checked(journal.repo, catalog.map, values, body, file, "detour")
    paused = lessons.pause(journal, learner) if left else []
    files.write(file, frontmatter.render(values, body.strip() + "\n"))
    if left:
        learner.record(left, EntryKind.DETOURED, slug)
    return paused + lessons.open_lesson(
        journal, catalog, learner, lesson, f"A detour on {', '.join(topics)}.", left
    )


def _depth(catalog: Catalog, stack: LessonStack, slug: str | None) -> int:
    parents = {entry.slug: entry.detour_of for entry in stack.lessons}
    depth = 0
    while slug in catalog.detours and depth < _DEEPEST:
        depth, slug = depth + 1, parents.get(slug)
    return depth
