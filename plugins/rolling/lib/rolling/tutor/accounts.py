"""Saves lesson text (an account) that the tutor wrote, refusing citations that do not resolve."""

from __future__ import annotations

from pathlib import Path

from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps import frontmatter, reader
from rolling.maps.lessons import is_guessed, written_steps
from rolling.maps.model import Lesson, Map, Source
from rolling.maps.pointers import Locator, pointers
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined
from rolling.tutor import citations
from rolling.tutor.catalog import Catalog
from rolling.tutor.stack import LessonStack

_GUESSED_COMMENT = (
    "guessed: a model wrote this from the code. Delete this line once you have checked it."
)
_POINTERS_HEADING = "### Where to look"


def is_unwritten(map_: Map, lesson: Lesson) -> bool:
    """Return whether a lesson is only a draft in a personal map, for the tutor to write."""
    return _is_personal(map_, lesson) and is_guessed(lesson)


def save(repo: Repo, catalog: Catalog, stack: LessonStack, title: str | None, body: str) -> Lesson:
    """Save the tutor's text as the open lesson, and return that lesson as it now reads."""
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
        "flow": old.flow,
        "steps": written_steps(old.steps),
        "exercise": "" if old.exercise else "none",
    }
    head = {key: value for key, value in head.items() if value}
    new = checked(repo, catalog.map, head, mask(body), old.file, "account")
    text = frontmatter.render(head, _merged_body(old, new), _GUESSED_COMMENT)
    files.write(old.file, text)
    stack.require_lesson().title = new.title
    stack.save()
    saved, _ = reader.read_lesson(text, old.file, catalog.map)
    return saved


def checked(
    repo: Repo, map_: Map, head: frontmatter.Values, body: str, file: Path, what: str
) -> Lesson:
    """Read a lesson from its parts, and refuse a faulty one. `what` names it in the refusal."""
    text = frontmatter.render(head, body.strip() + "\n")
    lesson, problems = reader.read_lesson(text, file, map_)
    faults = [problem.message for problem in problems if problem.error]
    if not faults:
        faults = _citation_faults(repo, body)
    if faults or not lesson.rubric:
        raise Refusal(
            f"The {what} was not saved. {' '.join(faults) or 'It has no `## Rubric`.'}",
            "Give an account with pointers such as `path#symbol`, then `## Rubric`.",
        )
    return lesson


def _is_personal(map_: Map, lesson: Lesson) -> bool:
    return map_.source is Source.PERSONAL and lesson.slug in map_.lessons


def _merged_body(old: Lesson, new: Lesson) -> str:
    """Return the new text plus the draft's pointers, which are needed to find exercises."""
    _, _, old_pointers = old.account.rpartition(_POINTERS_HEADING)
    parts = [new.account, joined(_POINTERS_HEADING, old_pointers.strip())]
    sections = {
        "Rubric": new.rubric,
        "Talk through": new.talk_through,
        "For the tutor": new.for_tutor,
    }
    parts += [f"## {name}\n\n{text}" for name, text in sections.items() if text]
    return joined(*parts) + "\n"


def _citation_faults(repo: Repo, body: str) -> list[str]:
    """Return what is wrong with the pointers or, if they are sound, with the cited lines."""
    paths = repo.files()
    body_pointers = pointers(body)
    locator = Locator(repo.root, paths)
    if not any(locator.paths(pointer) for pointer in body_pointers):
        return ["It points at no file of this repository."]
    faults = []
    for pointer in body_pointers:
        fault = locator.fault(pointer)
        if fault:
            faults.append(fault)
    if faults:
        return faults
    return [f"{fault}." for fault in citations.faults(body, str(repo.root), "\0".join(paths), [])]
