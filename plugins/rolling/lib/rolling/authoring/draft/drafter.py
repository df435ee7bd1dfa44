"""Writes a first map from a repository's recording, tree and history, or what a map lacks."""

from __future__ import annotations

import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from rolling.authoring.draft import fitting, fixes, lessons, outline, regions
from rolling.authoring.draft.commands import guesses
from rolling.authoring.draft.fitting import Keeping
from rolling.authoring.draft.lessons import SETUP, DraftLesson, is_sealed
from rolling.authoring.draft.regions import Region
from rolling.authoring.draft.syllabus import Syllabus
from rolling.authoring.draft.tree import Tree
from rolling.authoring.draft.trials import samples
from rolling.authoring.draft.writing import MapWriter
from rolling.errors import Refusal
from rolling.exercises.running import checks
from rolling.languages import running
from rolling.languages.codebase import Codebase
from rolling.languages.project import Guess, Purpose
from rolling.languages.results import Command
from rolling.languages.suites import choice, risks
from rolling.maps import reader, redraft
from rolling.maps.amend import MapText
from rolling.maps.model import Map
from rolling.maps.pointers import Locator
from rolling.shell.globs import covers
from rolling.system import files

_MOST_ERRORS_SHOWN = 20


@dataclass(frozen=True)
class DraftOrder:
    """What is asked of a draft."""

    # A personal map gets its checks from `drafted_checks`, and has no setup lesson.
    personal: bool = False
    # With this, the draft replaces the rest of what earlier drafts wrote. Without it, it only adds.
    keeping: Keeping | None = None
    goal: str = ""
    dropped: Collection[str] = ()  # ways in to flows, and files, that are to have no lesson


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

    def followed_by(self, later: DraftAdditions, before: Map) -> DraftAdditions:
        """Return what this draft and one that has replaced its lessons added to a map."""
        regions = [region for region in later.regions if region.name not in before.regions]
        lessons = [lesson for lesson in later.lessons if lesson.slug not in before.lessons]
        return replace(self, regions=regions, lessons=lessons)


def draft(repo: Codebase, folder: Path, order: DraftOrder) -> DraftAdditions:
    """Add what the map lacks, from whatever has been recorded. Nothing is run."""
    old = _existing(folder)
    syllabus = Syllabus(Codebase(repo, lambda: old.tests), old.never_run)
    tree = syllabus.tree
    require_code(tree)

    suites = _test_commands(tree, old)
    commands, operations = guesses(tree, suites)
    tests = [guess for guess in commands if guess.purpose is Purpose.TEST]
    if order.personal:
        commands = tests
    # This comes before the setup lesson, so that the lesson calls commands by the author's keys.
    new_commands = _new_entries(commands, old)
    new_operations = _new_entries(operations, old)
    never_run = risks.never_run(tree) if old.never_run is None else []

    locator = Locator(repo.root, list(tree.files))
    drafts = syllabus.lessons(order.goal, order.dropped)
    drafted_regions, staying = _laid_out(syllabus, drafts, old, order, locator)
    if not order.personal:  # A personal map's exercises are mined when they are wanted.
        runnable = {guess.key: guess.command for guess in tests} | checks.commands_of(old)
        fixes.share_out(tree, syllabus.history, runnable, drafts)
        to_check = _for_setup(tree, commands, old.never_run or never_run)
        drafts.insert(0, lessons.setup(tree, to_check, operations, drafted_regions[0].name))
    new_lessons = _new_lessons(drafts, old, staying, order)
    new_regions = _new_regions(drafted_regions, new_lessons, staying)

    file = folder / "map.md"
    text = MapText(file.read_bytes().decode() if file.exists() else outline.opening(tree))
    for key, lines in outline.keys(new_commands, new_operations).items():
        text.add_under_key(key, lines)
    if order.personal and file.exists():
        never_run = []  # `rolling draft` keeps these up to date, and knows which were taken out.
    redraft.add_never_run(text, never_run)
    writer = MapWriter(old, staying, text, files.PRIVATE if order.personal else None)
    renews_course = bool(order.keeping) and outline.has_drafted_course(old)
    sections = writer.write(tree, new_regions, new_lessons, renews_course=renews_course)

    unused_drafts = [lesson for lesson in drafts if lesson not in new_lessons]
    return DraftAdditions(
        commands=new_commands,
        operations=new_operations,
        regions=new_regions,
        lessons=new_lessons,
        sections=sections,
        tested=bool(old.commands or tests),
        fixed=fixes.add_to_earlier(unused_drafts, staying, locator),
        tree=tree,
        withheld=[guess for guess in suites if guess.withheld],
        never_run=never_run,
    )


def _laid_out(
    syllabus: Syllabus, drafts: list[DraftLesson], old: Map, order: DraftOrder, locator: Locator
) -> tuple[list[Region], Map]:
    """Give the drafted lessons their regions. Return those, and what stays of the old map."""
    staying = fitting.what_stays(old, order.keeping) if order.keeping else old
    picked = order.keeping.regions if order.keeping else ()
    # On a personal map, a region that is left only for a finished lesson takes in no new ones.
    homes = picked if order.personal else staying.regions
    found = regions.grouped(syllabus.tree, drafts, syllabus.commits)
    found = fitting.rehomed(found, old, homes, locator)
    found = fitting.bring_in_goal(found, old, picked)
    for region in found:
        region.set_depths()
    # A region that was picked keeps its old lessons if no new one would take their place.
    emptied = set(picked).difference(region.name for region in found)
    spared = {slug: lesson for slug, lesson in old.lessons.items() if lesson.region in emptied}
    return found, replace(staying, lessons=staying.lessons | spared)


def _new_lessons(
    drafts: list[DraftLesson], old: Map, staying: Map, order: DraftOrder
) -> list[DraftLesson]:
    """Return the drafts that no lesson stands for yet, each with a slug that is free."""
    new = [
        draft
        for draft in drafts
        if not fitting.is_taught(draft, staying, at_any_depth=order.personal)
    ]
    present = {file.stem for file in old.folder.glob("lessons/*")}
    replaced = old.lessons.keys() - staying.lessons.keys()
    if not old.regions:  # A first draft may have been killed before it wrote map.md.
        replaced = {file.stem for file in old.folder.glob("lessons/*.md") if is_sealed(file)}
    taken = {*(present - replaced), *(order.keeping.lessons if order.keeping else ())}
    fitting.give_slugs([draft for draft in new if draft.slug != SETUP], taken)
    return new


def _new_regions(drafted: list[Region], new: list[DraftLesson], staying: Map) -> list[Region]:
    used = {lesson.region for lesson in new}
    return [each for each in drafted if each.name in used and each.name not in staying.regions]


def test_commands(tree: Tree, map_: Map) -> dict[str, Command]:
    """Return those of a map's commands that run some of the project's tests."""
    commands = checks.commands_of(map_)
    keys = running.assign(tree.root, commands, {path: tree.text(path) for path in tree.tests})
    return {key: commands[key] for key in keys}


def withheld(tree: Tree, map_: Map) -> list[Guess]:
    """Return the project's test commands that may not be run, for suites that the map lacks."""
    return [guess for guess in _test_commands(tree, map_) if guess.withheld]


def _test_commands(tree: Tree, old: Map) -> list[Guess]:
    """Return a command for each suite. Where the map has one already, no other is offered."""
    found = choice.test_commands(tree)
    for key, command in redraft.commands_in(old).items():
        same_shell = [guess for guess in found if guess.shell == command.shell]
        guess = choice.for_same_suite(tree, command, same_shell or found)
        if not guess and same_shell:
            guess = same_shell[0]
        if guess and (same_shell or guess.shell not in old.commands.values()):
            guess.key = key
            guess.shell = command.shell
            guess.withheld = ""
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


def _existing(folder: Path) -> Map:
    if not (folder / "map.md").exists():
        return Map(folder, "")
    found = reader.read(folder)
    errors = [str(problem) for problem in found.problems if problem.error]
    # Having no lessons is one error, and just what a draft is for. An unread map has no name.
    only_begun = not found.lessons and found.name != folder.name
    tolerated = 1 if only_begun else 0
    if len(errors) > tolerated:
        raise Refusal(
            "The map that is here has errors, so nothing was added to it.\n"
            + "\n".join(errors[:_MOST_ERRORS_SHOWN]),
            "Put them right, or move the map away to draft a new one.",
        )
    return found


def _new_entries(entries: list[Guess], old: Map) -> list[Guess]:
    """Return the entries whose key and shell are new, and give the rest the author's keys."""
    existing = {**old.operations, **old.commands}
    keys = {shell: key for key, shell in existing.items()}
    for entry in entries:
        entry.key = keys.get(entry.shell, entry.key)
    return [entry for entry in entries if entry.key not in existing]
