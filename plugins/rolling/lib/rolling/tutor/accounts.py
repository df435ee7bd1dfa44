"""Lessons that the tutor writes from the code. One whose citations do not resolve is refused."""

from __future__ import annotations

from pathlib import Path

from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps import frontmatter, reader
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Map, Source
from rolling.maps.pointers import Locator, pointers
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined
from rolling.tutor import citations
from rolling.tutor.catalog import Catalog
from rolling.tutor.stack import LessonStack

_WRITTEN = "guessed: a model wrote this from the code. Delete this line once you have checked it."
_POINTERS = "Where to look"


def is_unwritten(map_: Map, lesson: Lesson) -> bool:
    return _is_personal(map_, lesson) and is_guessed(lesson)


def save(repo: Repo, catalog: Catalog, stack: LessonStack, title: str | None, body: str) -> Lesson:
    """For the open lesson. The draft's pointers stay, since its exercises are found by them."""
    old = catalog.lesson(stack.require_lesson().slug)
    if not _is_personal(catalog.map, old):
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
    new = checked(repo, catalog.map, head, mask(body), old.file, "account")
    drafted = joined(f"### {_POINTERS}", old.account.rpartition(f"### {_POINTERS}")[2].strip())
    parts = {"Rubric": new.rubric, "Talk through": new.talk_through, "For the tutor": new.for_tutor}
    sections = (f"## {name}\n\n{text}" for name, text in parts.items() if text)
    text = frontmatter.render(head, joined(new.account, drafted, *sections) + "\n", _WRITTEN)
    files.write(old.file, text)
    stack.require_lesson().title = new.title
    stack.save()
    return reader.read_lesson(text, old.file, catalog.map)[0]


def checked(
    repo: Repo, map_: Map, head: frontmatter.Values, body: str, file: Path, what: str
) -> Lesson:
    text = frontmatter.render(head, body.strip() + "\n")
    lesson, problems = reader.read_lesson(text, file, map_)
    faults = [problem.message for problem in problems if problem.error]
    faults = faults or _ungrounded(repo, body)
    if faults or not lesson.rubric:
        raise Refusal(
            f"The {what} was not saved. {' '.join(faults) or 'It has no `## Rubric`.'}",
            "Give an account with pointers such as `path#symbol`, then `## Rubric`.",
        )
    return lesson


def _is_personal(map_: Map, lesson: Lesson) -> bool:
    return map_.source is Source.PERSONAL and lesson.slug in map_.lessons


def _ungrounded(repo: Repo, body: str) -> list[str]:
    root, paths, found = repo.root, repo.files(), pointers(body)
    locator = Locator(root, paths)
    if not any(map(locator.paths, found)):
        return ["It points at no file of this repository."]
    faults = [fault for pointer in found if (fault := locator.fault(pointer))]
    return faults or [f"{x}." for x in citations.faults(body, str(root), "\0".join(paths), [])]
