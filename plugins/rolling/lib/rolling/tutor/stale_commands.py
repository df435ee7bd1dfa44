"""Replacing drafted test commands that are not the project's own, wherever they are stored.

Earlier releases drafted a bare runner, without the wrapper that keeps tests off real data. Such a
command may be in a personal map, an open exercise or a ticket, and must not run from any of them.
"""

from __future__ import annotations

import re
import stat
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

_TICKETS_CHECKED = "tickets-checked"  # a marker file in the worktree's state folder
# A file with no extension, such as a Makefile, or a script, a manifest or a guide.
_MAY_DEFINE_A_COMMAND = re.compile(
    r"(^|/)[^./]*$|\.(sh|bash|mk|make|py|json|toml|ini|cfg|txt|ya?ml|xml|md|rst)$"
)


@dataclass
class Replacements:
    """What the user is to be told, and the stale commands that nothing could replace."""

    notices: list[str] = field(default_factory=list)
    irreplaceable: set[str] = field(default_factory=set)


def replace_all(repo: Codebase, state: State, stack: list[OpenLesson]) -> Replacements:
    """Update the personal map and the open lessons. The caller stores the lessons."""
    replacements = Replacements()
    personal = resolver.personal(repo)
    if (personal / "map.md").exists():
        in_use = personal
        with suppress(Refusal):
            in_use = resolver.locate(repo) or personal
        if in_use == personal and not Preflight.read(personal).commands_are_current:
            with _todays_project(repo, stack) as project:
                replacements.notices += redraft.redraft(project, personal)
        _replace_in_exercises(repo, stack, Preflight.read(personal).guesses, in_use, replacements)
    _replace_in_tickets(repo, state, stack, replacements)
    return replacements


def _replace_in_exercises(
    repo: Codebase,
    stack: list[OpenLesson],
    drafted: list[str],
    folder: Path,
    replacements: Replacements,
) -> None:
    exercises = [opened.exercise for opened in stack if opened.exercise]
    if not exercises:
        return
    map_ = reader.read(folder)
    stale = set(drafted) - set(map_.commands.values())
    for exercise in exercises:
        for key, old in list(exercise.commands.items()):
            if old.shell in stale:
                _replace(repo, exercise, key, _successor(repo, map_, key, old), replacements)


def _successor(repo: Codebase, map_: Map, key: str, old: Command) -> Command | None:
    """Return the map's command for the same suite, or else the one under the same key."""
    project = Project(repo.root, set(), [], [])
    equivalent = choice.for_same_suite(project, old, redraft.as_guesses(map_))
    return checks.commands_of(map_).get(equivalent.key if equivalent else key)


def _replace(
    repo: Codebase, exercise: Exercise, key: str, new: Command | None, replacements: Replacements
) -> None:
    """Give an exercise a new command in place of an old one, if its checks can all use that."""
    old = exercise.commands[key]
    proof = exercise.proof
    if proof:
        replaced = []
        for check in proof.checks:
            if check.shell != old.shell:
                replaced.append(check)
                continue
            equivalent = _with_command(repo, proof, check, new)
            if not equivalent:
                replacements.irreplaceable.add(old.shell)
                return
            replaced += equivalent
        exercise.basis = replace(proof, checks=replaced)
    if new:
        exercise.commands[key] = new
        replacements.notices.append(
            f"The open exercise now runs `{new.shell}` in place of `{old.shell}`."
        )
    else:
        del exercise.commands[key]
        replacements.notices.append(f"The open exercise no longer runs `{old.shell}`.")


def _with_command(repo: Codebase, proof: Proof, check: Check, new: Command | None) -> list[Check]:
    """Return checks of the same tests by the new command, or none if it cannot name them."""
    if not new:
        return []
    runner = running.detect(repo.root, new)
    if not runner:
        return []
    if runner == running.detect(repo.root, check.command) and new.root == check.root:
        return [replace(check, shell=new.shell, runner=new.runner)]
    # Another runner has other names for the tests, so now all in the held files must pass.
    new_checks = []
    for new_check in checks.for_tests(repo, {"test": new}, proof.held):
        if new_check.words:
            new_checks.append(replace(new_check, held=check.held, must_fail=check.must_fail))
    return new_checks


def _replace_in_tickets(
    repo: Codebase, state: State, stack: list[OpenLesson], replacements: Replacements
) -> None:
    """Guess tickets' commands again, once, since we cannot tell which release guessed them."""
    tickets = [opened.ticket for opened in stack if opened.ticket and opened.ticket.commands]
    mark = state.worktree / _TICKETS_CHECKED
    if not tickets or mark.exists():
        return
    with _todays_project(repo, stack) as project:
        guesses = choice.test_commands(project)
    commands = {guess.key: guess.command for guess in guesses if not guess.withheld}
    shells = _shells(commands)
    stale_tickets = [ticket for ticket in tickets if _shells(ticket.commands) != shells]
    listed = ", ".join(f"`{shell}`" for shell in sorted(shells))
    for ticket in stale_tickets:
        ticket.commands = dict(commands)
        replacements.notices.append(
            f"The test commands guessed for `{ticket.slug}` were not the project's own. It now "
            f"runs {listed or 'none: give one with `rolling draft --test COMMAND`'}."
        )
    # If a ticket changed, leave the marker to a later command, which sees that it was stored.
    if not stale_tickets:
        files.write(mark, "")


def _shells(commands: dict[str, Command]) -> set[str]:
    return {command.shell for command in commands.values()}


@contextmanager
def _todays_project(repo: Codebase, stack: list[OpenLesson]) -> Iterator[Project]:
    """Give the project as it is at home, since an exercise's branch may hold old scripts."""
    homes = [opened.exercise.home_commit for opened in stack if opened.exercise]
    on_exercise = homes and branch.is_ours(repo.branch() or "")
    if not on_exercise or not repo.commit_of(homes[-1]):
        yield TrackedProject(repo.root, FileKinds(repo.root), repo.files())
        return
    contents = Contents(repo, homes[-1])
    regular = {path: entry for path, entry in contents.files.items() if entry.is_regular}
    wanted = []
    for path in regular:
        if _MAY_DEFINE_A_COMMAND.search(path) or repo.kinds.of(path) is Kind.TEST:
            wanted.append(path)
    texts = contents.texts(wanted)
    with tempfile.TemporaryDirectory(prefix="rolling-") as folder:
        root = Path(folder)
        for path, entry in regular.items():
            file = root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(texts.get(path, ""), "utf-8")  # Of other files, only the name matters.
            file.chmod(stat.S_IMODE(int(entry.mode, 8)))
        yield TrackedProject(root, FileKinds(root), regular)
