"""Replacing drafted test commands that are not the project's own, wherever they are stored.

Earlier releases drafted a bare runner, without the wrapper that keeps tests off real data. Such a
command may be in a personal map, an open exercise or a ticket, and must not run from any of them.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Check, Proof
from rolling.exercises.running import checks
from rolling.git.history import Contents
from rolling.languages import Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.languages.project import Project
from rolling.languages.results import Command
from rolling.languages.suites import choice
from rolling.languages.tracked import TrackedProject
from rolling.learner.state import State
from rolling.maps import reader, redraft, resolver
from rolling.maps.model import Map
from rolling.maps.personal import Preflight
from rolling.system import files
from rolling.tutor.open_lesson import OpenLesson

_TICKETS_CHECKED = "tickets-checked"  # a mark in the worktree's state folder
_MAY_DEFINE_A_COMMAND = re.compile(
    r"(^|/)[^./]*$|\.(sh|bash|mk|make|py|json|toml|ini|cfg|txt|ya?ml|xml|md|rst)$"
)


@dataclass
class Replacements:
    notices: list[str] = field(default_factory=list)
    irreplaceable: set[str] = field(default_factory=set)  # stale, and nothing can take their place


def replace_all(repo: Codebase, state: State, stack: list[OpenLesson]) -> Replacements:
    """Put right the personal map and the open lessons. The caller stores the lessons."""
    done = Replacements()
    personal = resolver.personal(repo)
    if (personal / "map.md").exists():
        in_use = personal
        with suppress(Refusal):
            in_use = resolver.locate(repo) or personal
        if in_use == personal and not Preflight.read(personal).whole:
            with _todays_project(repo, stack) as project:
                done.notices += redraft.redraft(project, personal)
        _in_exercises(repo, stack, Preflight.read(personal).guesses, in_use, done)
    _in_tickets(repo, state, stack, done)
    return done


def _in_exercises(
    repo: Codebase, stack: list[OpenLesson], drafted: list[str], folder: Path, done: Replacements
) -> None:
    exercises = [opened.exercise for opened in stack if opened.exercise]
    if not exercises:
        return
    map_ = reader.read(folder)
    stale = set(drafted) - set(map_.commands.values())
    for exercise in exercises:
        for key, old in list(exercise.commands.items()):
            if old.shell in stale:
                _replace(repo, exercise, key, _successor(repo, map_, key, old), done)


def _successor(repo: Codebase, map_: Map, key: str, old: Command) -> Command | None:
    """Return the map's command for the same suite, or else the one under the same key."""
    project = Project(repo.root, set(), [], [])
    same = choice.for_same_suite(project, old, redraft.as_guesses(map_))
    return checks.commands_of(map_).get(same.key if same else key)


def _replace(
    repo: Codebase, exercise: Exercise, key: str, new: Command | None, done: Replacements
) -> None:
    old = exercise.commands[key]
    if proof := exercise.proof:
        replaced = []
        for check in proof.checks:
            same = _with_command(repo, proof, check, new) if check.shell == old.shell else [check]
            if not same:
                done.irreplaceable.add(old.shell)
                return
            replaced += same
        exercise.basis = replace(proof, checks=replaced)
    if new:
        exercise.commands[key] = new
        done.notices.append(f"The open exercise now runs `{new.shell}` in place of `{old.shell}`.")
    else:
        del exercise.commands[key]
        done.notices.append(f"The open exercise no longer runs `{old.shell}`.")


def _with_command(repo: Codebase, proof: Proof, check: Check, new: Command | None) -> list[Check]:
    """Return checks of the same tests by the new command, or none if it cannot name them."""
    runner = running.detect(repo.root, new) if new else None
    if not new or not runner:
        return []
    if (runner, new.root) == (running.detect(repo.root, check.command), check.root):
        return [replace(check, shell=new.shell, runner=new.runner)]
    # Another runner has other names for the tests, so now all in the held files must pass.
    found = checks.for_tests(repo, {"test": new}, proof.held)
    return [replace(one, held=check.held, must_fail=check.must_fail) for one in found if one.words]


def _in_tickets(repo: Codebase, state: State, stack: list[OpenLesson], done: Replacements) -> None:
    """A ticket with no map has commands of its own, and does not say which release guessed them."""
    tickets = [opened.ticket for opened in stack if opened.ticket and opened.ticket.commands]
    mark = state.worktree / _TICKETS_CHECKED
    if not tickets or mark.exists():
        return
    with _todays_project(repo, stack) as project:
        guesses = choice.test_commands(project)
    commands = {guess.key: guess.command for guess in guesses if not guess.withheld}
    shells = {command.shell for command in commands.values()}
    changed = False
    for ticket in tickets:
        if {command.shell for command in ticket.commands.values()} != shells:
            ticket.commands, changed = dict(commands), True
            now = ", ".join(f"`{shell}`" for shell in sorted(shells))
            done.notices.append(
                f"The test commands guessed for `{ticket.slug}` were not the project's own. It now "
                f"runs {now or 'none: give one with `rolling draft --test COMMAND`'}."
            )
    if not changed:  # otherwise the mark waits until the tickets are seen to have been stored
        files.write(mark, "")


@contextmanager
def _todays_project(repo: Codebase, stack: list[OpenLesson]) -> Iterator[Project]:
    """An exercise's branch may hold old scripts, so there they are read from the home commit."""
    homes = [opened.exercise.home_commit for opened in stack if opened.exercise]
    if not (homes and branch.is_ours(repo.branch() or "") and repo.commit_of(homes[-1])):
        yield TrackedProject(repo.root, FileKinds(repo.root), repo.files())
        return
    contents = Contents(repo, homes[-1])
    modes = {path: entry.mode for path, entry in contents.files.items() if entry.mode[:3] == "100"}
    wanted = [p for p in modes if _MAY_DEFINE_A_COMMAND.search(p) or repo.kinds.of(p) is Kind.TEST]
    texts = contents.texts(wanted)
    with tempfile.TemporaryDirectory(prefix="rolling-") as folder:
        for path, mode in modes.items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(texts.get(path, ""), "utf-8")
            file.chmod(int(mode[3:], 8))
        yield TrackedProject(Path(folder), FileKinds(Path(folder)), modes)
