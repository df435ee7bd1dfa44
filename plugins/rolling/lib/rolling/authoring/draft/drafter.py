"""Writing a first map from a repository's tree and history, or what an existing map lacks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from rolling.authoring.draft import outline
from rolling.authoring.draft.amend import MapText
from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.lessons import SETUP, Sketch, lessons
from rolling.authoring.draft.survey import Survey
from rolling.authoring.writing import put
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.languages.project import Guess
from rolling.maps import reader
from rolling.maps.model import Map
from rolling.maps.pointers import Locator, pointers

_GUESSED = "<!-- guessed: {} -->\n"


@dataclass
class Added:
    commands: list[Guess]
    operations: list[Guess]
    regions: list[Region]
    sections: list[str]
    lessons: list[Sketch]
    tested: bool  # the map now has some way to run tests


def draft(repo: Repo, folder: Path) -> Added:
    old = _existing(folder)
    survey = Survey(repo)
    locator = Locator(repo.root, sorted(survey.tree.files))
    homes = {region.name: _home(region, old, locator) for region in survey.regions}
    added = Added(
        commands=_new_entries(survey.commands, old),
        operations=_new_entries(survey.operations, old),
        regions=[region for region in survey.regions if homes[region.name] not in old.regions],
        sections=[],
        lessons=_new_lessons(lessons(survey), old, homes, locator),
        tested=bool(old.commands or survey.test_commands),
    )
    slugs = {*old.lessons, *(lesson.slug for lesson in added.lessons)}
    _amend(folder / "map.md", survey, added, homes, slugs)
    for lesson in added.lessons:
        lesson.requires = [slug for slug in lesson.requires if slug in slugs]
        content = lesson.text().encode(errors="replace")
        put(folder / "lessons" / f"{lesson.slug}.md", content)
    return added


def _amend(
    file: Path, survey: Survey, added: Added, homes: dict[str, str], slugs: set[str]
) -> None:
    """Add to map.md, and note in `added` the sections that grew."""
    before = file.read_bytes().decode() if file.exists() else ""
    text = MapText(before or outline.opening(survey.tree))
    for key, lines in outline.keys(added.commands, added.operations).items():
        text.add_under_key(key, lines)
    for heading, body in _sections(survey, added, homes, SETUP in slugs).items():
        if heading == "Regions" or not text.has_section(heading):
            text.add_to_section(heading, body)
            added.sections.append(heading)
    if str(text) != before:
        put(file, str(text).encode(errors="replace"))


def _existing(folder: Path) -> Map:
    if not (folder / "map.md").exists():
        return Map(folder, "")
    found = reader.read(folder)
    errors = [str(problem) for problem in found.problems if problem.error]
    # Having no lessons is one error, and just what a draft is for. An unread map has no name.
    only_begun = not found.lessons and found.name != folder.name
    if len(errors) > only_begun:
        raise Refusal(
            "The map that is here has errors, so nothing was added to it.\n"
            + "\n".join(errors[:20]),
            "Put them right, or move the map away to draft a new one.",
        )
    return found


def _sections(survey: Survey, added: Added, homes: dict[str, str], setup: bool) -> dict[str, str]:
    drafted = {
        "Regions": ("from folders and from what changes together", outline.regions(added.regions)),
        "Suggested courses": ("from where the work is", outline.course([*homes.values()], setup)),
        "Environment": ("from files' names", outline.environment(survey.tree)),
        "Corpus": ("from imports and files' names", outline.corpus(survey.tree)),
    }
    return {name: _GUESSED.format(how) + body for name, (how, body) in drafted.items() if body}


def _new_entries(entries: list[Guess], old: Map) -> list[Guess]:
    """Neither the key nor the shell is in the map. The others take the author's key."""
    theirs = {**old.operations, **old.commands}
    keys = {shell: key for key, shell in theirs.items()}
    for entry in entries:
        entry.key = keys.get(entry.shell, entry.key)
    return [entry for entry in entries if entry.key not in theirs]


def _home(region: Region, old: Map, locator: Locator) -> str:
    """The author's region for this code, whatever it is called, or else the drafted name."""
    if region.name in old.regions or not old.regions:
        return region.name

    def claim(name: str) -> tuple[int, int]:
        accounts = [lesson.account for lesson in old.lessons.values() if lesson.region == name]
        described, taught = _pointed([old.regions[name]], locator), _pointed(accounts, locator)
        return len(described.intersection(region.files)), len(taught.intersection(region.files))

    best = max(old.regions, key=claim)
    return best if any(claim(best)) else region.name


def _new_lessons(
    sketches: list[Sketch], old: Map, homes: dict[str, str], locator: Locator
) -> list[Sketch]:
    """Those whose code no lesson of the same depth points at yet."""
    taught = {
        (lesson.depth, path)
        for lesson in old.lessons.values()
        for path in _pointed([lesson.account], locator)
    }
    has_setup = any(lesson.check for lesson in old.lessons.values())
    found = []
    for sketch in sketches:
        sketch.region = homes[sketch.region]
        covered = (sketch.depth, sketch.files[0]) in taught if sketch.files else has_setup
        if not covered and not os.path.lexists(old.folder / "lessons" / f"{sketch.slug}.md"):
            found.append(sketch)
    return found


def _pointed(texts: list[str], locator: Locator) -> set[str]:
    return {path for text in texts for one in pointers(text) for path in locator.paths(one)}
