"""Writing a first map from a repository's tree and history, or what an existing map lacks."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from rolling.authoring.draft import layout, lessons, outline, subjects
from rolling.authoring.draft.commands import guesses
from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.lessons import SETUP, DraftLesson
from rolling.authoring.draft.tree import Tree
from rolling.authoring.draft.trials import samples
from rolling.errors import Refusal
from rolling.exercises.candidates import mining, ranking
from rolling.exercises.candidates.functions import Code
from rolling.exercises.running import checks
from rolling.languages import running
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.languages.project import Guess, Purpose
from rolling.languages.suites import choice, risks
from rolling.maps import reader, redraft
from rolling.maps.amend import MapText, amending
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Map
from rolling.maps.pointers import Locator
from rolling.shell.globs import covers
from rolling.system import files


@dataclass
class DraftAdditions:
    commands: list[Guess]
    operations: list[Guess]
    regions: list[Region]
    lessons: list[DraftLesson]
    sections: list[str]
    tested: bool  # the map now has some way to run tests
    fixed: list[str]  # the earlier lessons that were given fixes
    tree: Tree
    withheld: list[Guess]  # the project's test commands that may not be run, and are left out
    never_run: list[str]


def draft(repo: Codebase, folder: Path, *, personal: bool = False) -> DraftAdditions:
    """Add what the map lacks, running nothing.

    A `personal` map has no command but the tests', and no setup lesson to hold its learner up.
    """
    old = _existing(folder)
    repo = Codebase(repo, lambda: old.tests)
    history = CodeHistory(repo)
    tree = Tree(repo.root, repo.kinds, history.files)
    require_code(tree)
    suites = _test_commands(tree, old)
    commands, operations = guesses(tree, suites)
    tests = [guess for guess in commands if guess.purpose is Purpose.TEST]
    commands = tests if personal else commands
    regions = layout.regions(tree, mining.changed_together(history))
    runs = {one.key: one.command for one in tests}
    runs_it = subjects.can_run(tree, runs | checks.commands_of(old))
    fixes = subjects.runnable(runs_it, mining.ranked(history, (), 150))

    code = Code(repo, repo.head(), [path for region in regions for path in region.files[:20]])

    def to_rebuild(paths: list[str]) -> int:
        """The lines of the best function, if some command runs a test of it."""
        best = ranking.functions(code, ranking.Focus(paths), 1)
        return sum(one.lines for one in best if any(map(runs_it, one.tests)))

    locator = Locator(repo.root, list(tree.files))
    homes = {region.name: _home(region, old, locator) for region in regions}
    # This comes first, so that the setup lesson calls commands by the author's keys.
    new_commands, new_operations = _new_entries(commands, old), _new_entries(operations, old)
    new_regions = [region for region in regions if homes[region.name] not in old.regions]
    never_run = risks.never_run(tree) if old.never_run is None else []
    to_check = _for_setup(tree, commands, old.never_run or never_run)
    setup = lessons.setup(tree, to_check, operations, regions[0].name)
    every = [*[setup] * (not personal), *lessons.lessons(tree, regions, fixes, to_rebuild)]
    sketches = _new_lessons(every, old, homes, locator)
    slugs = {*old.lessons, *(sketch.slug for sketch in sketches)}

    file = folder / "map.md"
    before = file.read_bytes().decode() if file.exists() else ""
    text = MapText(before or outline.opening(tree))
    for key, lines in outline.keys(new_commands, new_operations).items():
        text.add_under_key(key, lines)
    if personal and before:
        never_run = []  # `rolling draft` keeps these up to date, and knows which were taken out
    redraft.add_never_run(text, never_run)
    sections = outline.sections(tree, new_regions, list(homes.values()), SETUP in slugs)
    grown = [name for name in sections if name == "Regions" or not text.has_section(name)]
    for heading in grown:
        text.add_to_section(heading, sections[heading])
    mode = files.PRIVATE if personal else None
    for sketch in sketches:
        files.write(folder / "lessons" / f"{sketch.slug}.md", sketch.text(slugs), mode)
    if str(text) != before:
        files.write(file, str(text), mode)
    tested = bool(old.commands or tests)
    fixed = _add_fixes([sketch for sketch in every if sketch not in sketches], old, locator)
    left_out = [guess for guess in suites if guess.withheld]
    return DraftAdditions(
        new_commands,
        new_operations,
        new_regions,
        sketches,
        grown,
        tested,
        fixed,
        tree,
        left_out,
        never_run,
    )


def withheld(tree: Tree, map_: Map) -> list[Guess]:
    """Return the project's test commands that may not be run, for suites that the map lacks."""
    return [guess for guess in _test_commands(tree, map_) if guess.withheld]


def _test_commands(tree: Tree, old: Map) -> list[Guess]:
    """Return a command for each suite. Where the map has one already, no other is offered."""
    found = choice.test_commands(tree)
    for key, command in redraft.commands_in(old).items():
        same = [guess for guess in found if guess.shell == command.shell]
        guess = choice.for_same_suite(tree, command, same or found) or next(iter(same), None)
        if guess and (same or guess.shell not in old.commands.values()):
            guess.key, guess.shell, guess.withheld = key, command.shell, ""
    return found


def _for_setup(tree: Tree, commands: list[Guess], never_run: list[str]) -> list[Guess]:
    """Return what the setup lesson checks. Of a suite with `never-run` tests, that is one file."""
    left_out = {path: tree.text(path) for path in tree.tests if covers(never_run, path)}
    found = []
    for guess in commands:
        is_test = guess.purpose is Purpose.TEST
        if not is_test or not running.select(tree.root, {guess.key: guess.command}, left_out):
            found.append(guess)
            continue
        words = next(samples(tree, never_run, guess.command), None)
        if words:
            found.append(replace(guess, everything=shlex.join(words)))
    return found


def require_code(tree: Tree) -> None:
    if not tree.code:
        raise Refusal(
            "No source code that a draft can read is committed here, so there is no map.",
            "Commit the project's code first, or write .rolling/map.md yourself.",
        )


def _add_fixes(sketches: list[DraftLesson], old: Map, locator: Locator) -> list[str]:
    """To lessons that are still as drafted, from when no command could run their tests."""
    used = {fix[:7] for lesson in old.lessons.values() for fix in lesson.fixes}
    used |= {task.fix[:7] for task in old.tasks.values() if task.fix}
    grown = []
    for lesson in old.lessons.values():
        paths = locator.pointed_at(lesson.account)
        if (
            lesson.fixes
            or old.tasks_of(lesson.slug)
            or not lesson.exercise
            or not is_guessed(lesson)
        ):
            continue
        level = (one for one in sketches if one.depth == lesson.depth)
        alike = (one for one in level if one.slug == lesson.slug or one.main_file in paths)
        if new := [
            fix for one in alike for fix in one.keys.get("fixes", []) if fix[:7] not in used
        ]:
            with amending(lesson.file) as text:
                text.add_under_key("fixes", [f"- {fix}" for fix in new])
            used.update(fix[:7] for fix in new)
            grown.append(lesson.slug)
    return grown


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
        described, lesson_with_link_titles = (
            locator.pointed_at(old.regions[name]),
            locator.pointed_at(*accounts),
        )
        return len({*described} & {*region.files}), len(
            {*lesson_with_link_titles} & {*region.files}
        )

    best = max(old.regions, key=claim)
    return best if any(claim(best)) else region.name


def _new_lessons(
    sketches: list[DraftLesson], old: Map, homes: dict[str, str], locator: Locator
) -> list[DraftLesson]:
    """Those whose code no lesson of the same depth points at yet."""
    lesson_with_link_titles = {
        (lesson.depth, path)
        for lesson in old.lessons.values()
        for path in locator.pointed_at(lesson.account)
    }
    has_setup = any(lesson.check for lesson in old.lessons.values())
    found = []
    for sketch in sketches:
        sketch.region = homes[sketch.region]
        covered = (
            has_setup
            if sketch.slug == SETUP
            else (sketch.depth, sketch.main_file) in lesson_with_link_titles
        )
        if not covered and not os.path.lexists(old.folder / "lessons" / f"{sketch.slug}.md"):
            found.append(sketch)
    return found
