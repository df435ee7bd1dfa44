"""Lessons that the tutor writes from the code. One whose citations do not resolve is refused."""

from __future__ import annotations

from pathlib import Path

from rolling.errors import Refusal
from rolling.maps import frontmatter, reader
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Source
from rolling.maps.pointers import Locator, pointers
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined
from rolling.tutor import citations
from rolling.tutor.workspace import Workspace

_WRITTEN = "guessed: a model wrote this from the code. Delete this line once you have checked it."
_POINTERS = "Where to look"


def is_unwritten(workspace: Workspace, lesson: Lesson) -> bool:
    return _is_personal(workspace, lesson) and is_guessed(lesson)


def save(workspace: Workspace, title: str | None, body: str) -> Lesson:
    """For the open lesson. The draft's pointers stay, since its exercises are found by them."""
    old = workspace.lesson(workspace.require_lesson().slug)
    if not _is_personal(workspace, old):
        raise Refusal(
            f"`{old.slug}` is not a lesson of a personal map, so it is not the tutor's to write.",
            "`rolling detour` saves a lesson for this learner.",
        )
    head: frontmatter.Values = {
        "title": " ".join((title or old.title).split()),
        "region": old.region,
        "depth": old.depth,
        "mode": old.mode,
        "requires": old.requires,
        "assumes": old.assumes,
        "topics": old.topics,
        "fixes": old.fixes,
        "exercise": "" if old.exercise else "none",
    }
    head = {key: value for key, value in head.items() if value}
    new = checked(workspace, head, mask(body), old.file, "account")
    drafted = joined(f"### {_POINTERS}", old.account.rpartition(f"### {_POINTERS}")[2].strip())
    parts = {"Rubric": new.rubric, "Talk through": new.talk_through, "For the tutor": new.for_tutor}
    sections = (f"## {name}\n\n{text}" for name, text in parts.items() if text)
    text = frontmatter.render(head, joined(new.account, drafted, *sections) + "\n", _WRITTEN)
    files.write(old.file, text)
    workspace.require_lesson().title = new.title
    workspace.save()
    return reader.read_lesson(text, old.file, workspace.map)[0]


def checked(
    workspace: Workspace, head: frontmatter.Values, body: str, file: Path, what: str
) -> Lesson:
    text = frontmatter.render(head, body.strip() + "\n")
    lesson, problems = reader.read_lesson(text, file, workspace.map)
    faults = [problem.message for problem in problems if problem.error]
    faults = faults or _ungrounded(workspace, body)
    if faults or not lesson.rubric:
        raise Refusal(
            f"The {what} was not saved. {' '.join(faults) or 'It has no `## Rubric`.'}",
            "Give an account with pointers such as `path#symbol`, then `## Rubric`.",
        )
    return lesson


def _is_personal(workspace: Workspace, lesson: Lesson) -> bool:
    return workspace.map.source is Source.PERSONAL and lesson.slug in workspace.map.lessons


def _ungrounded(workspace: Workspace, body: str) -> list[str]:
    root, paths, found = workspace.repo.root, workspace.repo.files(), pointers(body)
    locator = Locator(root, paths)
    if not any(map(locator.paths, found)):
        return ["It points at no file of this repository."]
    faults = [fault for pointer in found if (fault := locator.fault(pointer))]
    return faults or [f"{x}." for x in citations.faults(body, str(root), "\0".join(paths), [])]
