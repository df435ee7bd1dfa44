"""Drafts a learner's own map into their state. Nothing is written in the clone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rolling.authoring.draft import drafter
from rolling.authoring.draft.drafter import DraftOrder
from rolling.authoring.draft.fitting import Keeping
from rolling.authoring.draft.tree import Tree
from rolling.authoring.draft.trials import Trials, as_trials
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.running import checks
from rolling.languages import running
from rolling.languages.checkers import finding
from rolling.languages.checkers.finding import UnrunCheck
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.languages.project import Guess, Purpose
from rolling.languages.results import Command
from rolling.languages.suites import choice, risks
from rolling.maps import drafted_checks, reader, redraft, resolver
from rolling.maps.amend import MapText
from rolling.maps.model import Map
from rolling.maps.personal import Preflight
from rolling.shell.globs import covers
from rolling.system import files, flock
from rolling.text import unique


@dataclass
class PersonalDraft:
    map: Map
    preflight: Preflight
    added: list[str]  # lessons
    withheld: list[Guess]
    waiting: list[str]  # commands that were not tried, since the user has yet to be asked
    notices: list[str]
    unrun_checks: list[UnrunCheck]


@dataclass(frozen=True)
class Wishes:
    """What the learner brings to a draft."""

    goal: str
    keeping: Keeping


def sketch(repo: Codebase) -> None:
    """Draft the map, running nothing."""
    with _drafting(repo) as folder:
        _extend_map(repo, folder, Wishes("", Keeping()))
        drafted_checks.update(_tree(repo), folder)


def renew(repo: Codebase, wishes: Wishes) -> None:
    """Draft the lessons again from what is recorded, running nothing."""
    with _drafting(repo) as folder:
        _extend_map(repo, folder, wishes)


def as_it_stands(repo: Codebase) -> Map:
    """Return the personal map, which is empty if none has been drafted."""
    return reader.read(resolver.personal(repo))


def draft(
    repo: Codebase, test_command: str | None, trials: Trials, wishes: Wishes, *, prompted: bool
) -> PersonalDraft:
    """Try each test command, or only the given one, and draft from that run.

    `prompted` means that the user agreed through a hook's prompt, which showed only the commands
    already in the map. New commands then wait for the next call.
    """
    with _drafting(repo) as folder:
        before = reader.read(folder)
        tree = _tree(repo)
        if test_command is not None:
            _require_safe_line(tree, before, test_command)
        notices = redraft.redraft(tree, folder) if (folder / "map.md").exists() else []
        if not before.lessons or Preflight.read(folder).head != repo.head():
            _extend_map(repo, folder, wishes)
        _add_never_run(tree, folder)
        if test_command:
            _set_test_command(tree, folder, test_command.strip())
        notices_of_checks = drafted_checks.update(tree, folder)

        map_ = resolver.resolve(repo)
        commands = checks.commands_of(map_)
        withheld = drafter.withheld(tree, map_)
        waiting = []
        if test_command:
            commands = {
                key: command
                for key, command in commands.items()
                if command.shell == test_command.strip()
            }
        elif prompted or notices:
            earlier = before.commands.values()
            waiting = [
                command.shell for command in commands.values() if command.shell not in earlier
            ]
        tried = []
        if not waiting:
            tests = _without_checks(map_, commands)
            tried = trials.run(tree, map_, tests, wishes.goal) + as_trials(withheld)
        _extend_map(repo, folder, wishes)
        unrecorded = None if waiting else trials.unrecorded
        preflight = replace(Preflight.read(folder), tried=tried, unrecorded=unrecorded)
        preflight.write(folder)
        map_ = resolver.resolve(repo)
    added = [slug for slug in map_.lessons if slug not in before.lessons]
    notices += notices_of_checks + trials.notices
    unrun = finding.unrun(tree, map_.also_verify_shells)
    return PersonalDraft(map_, preflight, added, withheld, waiting, notices, unrun)


def _without_checks(map_: Map, commands: dict[str, Command]) -> dict[str, Command]:
    """Leave out the linters and the like, which have no test to try."""
    tests = {guess.key for guess in redraft.as_guesses(map_)}
    return {key: command for key, command in commands.items() if key in tests}


def _require_safe_line(tree: Tree, map_: Map, test_command: str) -> None:
    destroys = checks.destroys(map_, test_command) or risks.may_destroy(tree, test_command)
    if not test_command.strip() or "\n" in test_command or destroys:
        raise Refusal(
            f"{test_command!r} cannot be the test command, and nothing was changed.",
            "Give one line that destroys no data, with any variables that point it at test data.",
        )


def _tree(repo: Codebase) -> Tree:
    return Tree(repo.root, FileKinds(repo.root), repo.files(repo.head()))


@contextmanager
def _drafting(repo: Codebase) -> Iterator[Path]:
    """Lock the personal map's folder and yield it, or refuse if no map should be drafted."""
    folder = resolver.personal(repo)
    found = resolver.locate(repo)
    if found not in (None, folder):
        raise Refusal(
            f"This clone has a map already, in {found}, so a personal one would not be used.",
            "`rolling-map draft` adds to a map that you keep.",
        )
    if branch.is_ours(repo.branch() or ""):
        raise Refusal(
            "This is an exercise's branch, which does not hold today's code.",
            "Go home with `rolling pause`, then try again.",
        )
    if not found:
        drafter.require_code(_tree(repo))
    lock = folder.with_name("drafting")
    files.append(lock, "")
    with flock.exclusive(lock):
        yield folder


def _extend_map(repo: Codebase, folder: Path, wishes: Wishes) -> None:
    preflight = Preflight.read(folder)
    order = DraftOrder(
        personal=True, keeping=wishes.keeping, goal=wishes.goal, dropped=preflight.dropped
    )
    added = drafter.draft(repo, folder, order)
    preflight.head = repo.head()
    preflight.commands_are_current = True
    shells = [guess.shell for guess in added.commands]
    preflight.guesses += [shell for shell in shells if shell not in preflight.guesses]
    preflight.never_run += added.never_run
    preflight.write(folder)


def _add_never_run(tree: Tree, folder: Path) -> None:
    """Add newly found unsafe tests to `never-run`, unless the learner has set it to `[]`."""
    preflight = Preflight.read(folder)
    listed = reader.read(folder).never_run
    known = preflight.never_run + (listed or [])
    new = [pattern for pattern in risks.never_run(tree) if not covers(known, pattern)]
    if new and listed != []:
        text = MapText((folder / "map.md").read_bytes().decode())
        redraft.add_never_run(text, new)
        files.write(folder / "map.md", str(text))
        replace(preflight, never_run=preflight.never_run + new).write(folder)


def _set_test_command(tree: Tree, folder: Path, test_command: str) -> None:
    """Put the learner's command in place of the one for its suite. No later draft replaces it."""
    map_ = reader.read(folder)
    preflight = Preflight.read(folder)
    preflight.guesses = [shell for shell in preflight.guesses if shell != test_command]
    preflight.write(folder)
    if test_command in map_.commands.values():
        return
    key = _key_for(tree, map_, Command(test_command))
    text = MapText((folder / "map.md").read_bytes().decode())
    redraft.set_command(text, Guess(Purpose.TEST, key, test_command, ""))
    files.write(folder / "map.md", str(text))


def _key_for(tree: Tree, map_: Map, command: Command) -> str:
    """Return the key of the command that this one replaces, or a new key for a new suite."""
    present = redraft.as_guesses(map_)
    same_suite = choice.for_same_suite(tree, command, present)
    if same_suite:
        return same_suite.key
    if running.detect(tree.root, command) and all(guess.runner for guess in present):
        return unique("test", map_.commands)
    if len(present) == 1:
        return present[0].key
    return "test"
