"""Lessons written for one learner's gap."""

from __future__ import annotations

from rolling.errors import Refusal
from rolling.learner import profile
from rolling.maps import frontmatter, reader
from rolling.maps.fields import name_of, slug_of
from rolling.maps.model import Depth, Mode
from rolling.maps.pointers import Locator, pointers
from rolling.system import files
from rolling.text import unique
from rolling.tutor import lessons
from rolling.tutor.workspace import Workspace

_DEEPEST = 2


def take(
    desk: Workspace, title: str, topics: list[str], region: str | None, body: str
) -> list[str]:
    left = desk.current.slug if desk.current else None
    if _depth(desk, left) >= _DEEPEST:
        raise Refusal(
            "This is a detour off a detour already, and that is as deep as they go.",
            "Suggest a few minutes with a teammate. /rolling:escalate writes them a note.",
        )
    region = region or (left and desk.lesson(left).region)
    if not region:
        raise Refusal("No lesson is open to take a region from.", "Give one with `--region`.")
    stem = "detour-" + (slug_of(title)[:50].strip("-") or "topic")
    slug = unique(stem, {*desk.detours, *desk.map.lessons})
    values: frontmatter.Values = {
        "title": " ".join(title.split()),
        "region": name_of(region),
        "depth": Depth.ORIENTATION,
        "mode": Mode.WRITE,
        "topics": [profile.topic(each) for each in topics],
    }
    text = frontmatter.render(values, body.strip() + "\n")
    file = desk.state.detours / f"{slug}.md"
    lesson, problems = reader.read_lesson(text, file, desk.map)
    faults = [problem.message for problem in problems if problem.error] or _ungrounded(desk, body)
    if faults or not lesson.rubric:
        raise Refusal(
            f"The detour was not saved. {' '.join(faults) or 'It has no `## Rubric`.'}",
            "Give an account with pointers such as `path#symbol`, then `## Rubric`.",
        )
    said = lessons.pause(desk) if left else []
    files.write(file, text)
    if left:
        desk.record(left, f"left for the detour {slug}")
    return said + lessons.open_lesson(desk, lesson, f"A detour on {', '.join(topics)}.", left)


def _depth(desk: Workspace, slug: str | None) -> int:
    parents = {entry.slug: entry.detour_of for entry in desk.stack}
    depth = 0
    while slug in desk.detours and depth < _DEEPEST:
        depth, slug = depth + 1, parents.get(slug)
    return depth


def _ungrounded(desk: Workspace, body: str) -> list[str]:
    locator = Locator(desk.repo.root, desk.repo.files())
    found = pointers(body)
    if not any(locator.paths(pointer) for pointer in found):
        return ["It points at no file of this repository."]
    return [fault for pointer in found if (fault := locator.fault(pointer))]
