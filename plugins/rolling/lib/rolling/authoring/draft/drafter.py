"""Writes a first map from a repository's tree and history, or what an existing map lacks."""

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
from rolling.languages.results import Command
from rolling.languages.suites import choice, risks
from rolling.maps import reader, redraft
from rolling.maps.amend import MapText, amending
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Map
from rolling.maps.pointers import Locator
from rolling.recording.reach import Reach
from rolling.shell.globs import covers
from rolling.system import files

_MOST_FIXES = 150
_MOST_FILES_READ = 20  # in each region, to find functions to rebuild
_MOST_ERRORS_SHOWN = 20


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
    if personal:
        commands = tests
    regions = layout.regions(tree, mining.changed_together(history))
    test_commands = {guess.key: guess.command for guess in tests} | checks.commands_of(old)
    drafts = _code_lessons(repo, history, tree, regions, test_commands)

    # This comes before the setup lesson, so that the lesson calls commands by the author's keys.
    new_commands = _new_entries(commands, old)
    new_operations = _new_entries(operations, old)
    never_run = risks.never_run(tree) if old.never_run is None else []
    if not personal:
        to_check = _for_setup(tree, commands, old.never_run or never_run)
        drafts.insert(0, lessons.setup(tree, to_check, operations, regions[0].name))

    locator = Locator(repo.root, list(tree.files))
    region_names = {region.name: _name_in_map(region, old, locator) for region in regions}
    new_regions = [region for region in regions if region_names[region.name] not in old.regions]
    new_lessons = _new_lessons(drafts, old, region_names, locator)
    slugs = set(old.lessons) | {lesson.slug for lesson in new_lessons}

    file = folder / "map.md"
    before = file.read_bytes().decode() if file.exists() else ""
    text = MapText(before or outline.opening(tree))
    for key, lines in outline.keys(new_commands, new_operations).items():
        text.add_under_key(key, lines)
    if personal and before:
        never_run = []  # `rolling draft` keeps these up to date, and knows which were taken out.
    redraft.add_never_run(text, never_run)
    sections = outline.sections(tree, new_regions, list(region_names.values()), SETUP in slugs)
    new_headings = _add_sections(text, sections)

    mode = files.PRIVATE if personal else None
    for lesson in new_lessons:
        files.write(folder / "lessons" / f"{lesson.slug}.md", lesson.text(slugs), mode)
    if str(text) != before:
        files.write(file, str(text), mode)
    unused_drafts = [lesson for lesson in drafts if lesson not in new_lessons]
    given_fixes = _add_fixes(unused_drafts, old, locator)
    return DraftAdditions(
        commands=new_commands,
        operations=new_operations,
        regions=new_regions,
        lessons=new_lessons,
        sections=new_headings,
        tested=bool(old.commands or tests),
        fixed=given_fixes,
        tree=tree,
        withheld=[guess for guess in suites if guess.withheld],
        never_run=never_run,
    )


def _code_lessons(
    repo: Codebase,
    history: CodeHistory,
    tree: Tree,
    regions: list[Region],
    commands: dict[str, Command],
) -> list[DraftLesson]:
    """Draft the lessons of every region, with the exercises whose tests the commands can run."""
    can_run = subjects.can_run(tree, commands)
    fixes = subjects.runnable(can_run, mining.ranked(history, (), _MOST_FIXES))
    main_files = []
    for region in regions:
        main_files += region.files[:_MOST_FILES_READ]
    code = Code(repo, repo.head(), main_files)
    reach = Reach(repo, never_run=None)
    reach.prepare(code.paths)

    def lines_to_rebuild(paths: list[str]) -> int:
        """Return the length of the best function, or 0 if no command runs a test of it."""
        for function in ranking.functions(code, reach, ranking.Focus(paths), 1):
            if any(can_run(test) for test in function.tests):
                return function.lines
        return 0

    return list(lessons.lessons(tree, regions, fixes, lines_to_rebuild))


def _add_sections(text: MapText, sections: dict[str, str]) -> list[str]:
    """Add the new regions and each section that the map lacks, and return their headings."""
    headings = [name for name in sections if name == "Regions" or not text.has_section(name)]
    for heading in headings:
        text.add_to_section(heading, sections[heading])
    return headings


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


def _add_fixes(sketches: list[DraftLesson], old: Map, locator: Locator) -> list[str]:
    """Give fixes to the drafted lessons that have none yet, and return those lessons' slugs."""
    used = {task.fix[:7] for task in old.tasks.values() if task.fix}
    for lesson in old.lessons.values():
        used.update(fix[:7] for fix in lesson.fixes)
    slugs = []
    for lesson in old.lessons.values():
        has_exercise = lesson.fixes or old.tasks_of(lesson.slug)
        if has_exercise or not lesson.exercise or not is_guessed(lesson):
            continue
        new = [fix for fix in _fixes_for(lesson, sketches, locator) if fix[:7] not in used]
        if new:
            with amending(lesson.file) as text:
                text.add_under_key("fixes", [f"- {fix}" for fix in new])
            used.update(fix[:7] for fix in new)
            slugs.append(lesson.slug)
    return slugs


def _fixes_for(lesson: Lesson, sketches: list[DraftLesson], locator: Locator) -> list[str]:
    """Return the fixes of the drafts at a lesson's depth that share its slug or its code."""
    paths = locator.pointed_at(lesson.account)
    fixes: list[str] = []
    for sketch in sketches:
        is_alike = sketch.slug == lesson.slug or sketch.main_file in paths
        if is_alike and sketch.depth == lesson.depth:
            fixes += sketch.keys.get("fixes", [])
    return fixes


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


def _name_in_map(region: Region, old: Map, locator: Locator) -> str:
    """Return the author's name for the region that has this code, or else the drafted name."""
    if region.name in old.regions or not old.regions:
        return region.name
    region_files = set(region.files)

    def overlap(name: str) -> tuple[int, int]:
        accounts = [lesson.account for lesson in old.lessons.values() if lesson.region == name]
        in_description = region_files.intersection(locator.pointed_at(old.regions[name]))
        in_lessons = region_files.intersection(locator.pointed_at(*accounts))
        return len(in_description), len(in_lessons)

    best = max(old.regions, key=overlap)
    return best if any(overlap(best)) else region.name


def _new_lessons(
    sketches: list[DraftLesson], old: Map, region_names: dict[str, str], locator: Locator
) -> list[DraftLesson]:
    """Return the drafts whose code no lesson of the same depth points at yet."""
    taught = set()
    for lesson in old.lessons.values():
        for path in locator.pointed_at(lesson.account):
            taught.add((lesson.depth, path))
    has_setup = any(lesson.check for lesson in old.lessons.values())
    found = []
    for sketch in sketches:
        sketch.region = region_names[sketch.region]
        covered = has_setup if sketch.slug == SETUP else (sketch.depth, sketch.main_file) in taught
        if not covered and not os.path.lexists(old.folder / "lessons" / f"{sketch.slug}.md"):
            found.append(sketch)
    return found
