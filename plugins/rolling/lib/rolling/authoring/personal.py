"""A learner's own map, drafted into their state. Nothing is written in the clone."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling import languages
from rolling.authoring.amend import MapText
from rolling.authoring.draft import drafter, outline
from rolling.authoring.draft.commands import suites
from rolling.authoring.draft.tree import Tree
from rolling.authoring.draft.trials import SECONDS, Trials, tidily
from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.checker import Unfinished
from rolling.exercises.proof import Check
from rolling.git import worktree
from rolling.git.repo import Repo
from rolling.languages import running
from rolling.languages.project import Guess, Purpose
from rolling.languages.results import Command, Run
from rolling.maps import reader, resolver
from rolling.maps.model import Map
from rolling.maps.personal import Preflight
from rolling.system import files, flock
from rolling.text import listing


@dataclass
class Drafted:
    map: Map
    preflight: Preflight
    added: list[str]  # lessons
    notices: list[str] = field(default_factory=list)


def sketch(repo: Repo) -> None:
    """The map with its likeliest test commands, running nothing."""
    with _drafting(repo) as folder:
        _add(repo, folder)


def draft(repo: Repo, told: str | None, deadline: float) -> Drafted:
    """Add what is missing, and try each test command. `deadline` is by `time.monotonic`."""
    with _drafting(repo) as folder:
        before, tree, notices = reader.read(folder), _tree(repo), list[str]()

        def run(check: Check) -> Run:
            began, edited = time.monotonic(), worktree.status(repo, "-uno").uncommitted
            if deadline - began < SECONDS / 2:
                raise Unfinished
            with tidily(repo, folder.with_name("kept"), notices):
                seconds = min(SECONDS, deadline - began)
                result = running.run(repo.root, check.command, check.words, seconds)
            if changed := sorted({*worktree.status(repo, "-uno").uncommitted} - {*edited}):
                notices.append(f"{listing(changed)} changed during the run, and is left so.")
            return replace(result, seconds=time.monotonic() - began)

        trials = Trials(tree, before, run)
        if told is not None and (not told.strip() or "\n" in told or trials.destroys(told)):
            raise Refusal(
                f"{told!r} cannot be the test command, and nothing was changed.",
                "Give one line that destroys no data, and to which test files' paths can be added.",
            )
        if not before.lessons or Preflight.read(folder).head != repo.head():
            _add(repo, folder)
        trials.old = reader.read(folder)
        for rivals in _rivals(tree, trials.old, told):
            _set(folder, trials.old, trials.best(rivals))
        if reader.read(folder).commands != trials.old.commands:
            _add(repo, folder)  # the commits whose tests can now be run
        preflight = replace(Preflight.read(folder), tried=trials.made)
        preflight.write(folder)
        map_ = resolver.resolve(repo)
    return Drafted(map_, preflight, [s for s in map_.lessons if s not in before.lessons], notices)


def test_commands(repo: Repo) -> dict[str, Command]:
    """The likeliest, for a ticket in a clone with no map."""
    trials = Trials(tree := _tree(repo), Map(repo.root, ""), None)
    found = (rivals[0] for rivals in suites(tree) if not trials.destroys(rivals[0].shell))
    return {one.key: one.command for one in found}


def _tree(repo: Repo) -> Tree:
    return Tree(repo.root, repo.files(repo.head()))


@contextmanager
def _drafting(repo: Repo) -> Iterator[Path]:
    folder, found = resolver.personal(repo), resolver.locate(repo)
    languages.declare_tests(repo.root, tuple)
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
    files.append(lock := folder.with_name("drafting"), "")
    with flock.exclusive(lock):
        yield folder


def _add(repo: Repo, folder: Path) -> None:
    tree = drafter.draft(repo, folder, personal=True).trials.tree
    guesses = [guess.shell for rivals in suites(tree) for guess in rivals]
    replace(Preflight.read(folder), head=repo.head(), guesses=guesses).write(folder)


def _rivals(tree: Tree, map_: Map, told: str | None) -> Iterator[list[Guess]]:
    """For each of the map's commands. One that no draft would guess is the learner's own."""
    if told:
        key = next(iter(map_.commands)) if len(map_.commands) == 1 else "test"
        yield [Guess(Purpose.TEST, key, told.strip(), "", told=True)]
        return
    guessed = suites(tree)
    for key, shell in map_.commands.items():
        runner, root = map_.runners.get(key, ""), map_.roots.get(key, "")
        own = Guess(Purpose.TEST, key, shell, "", runner, root, told=True)
        rivals = next((each for each in guessed if shell in (g.shell for g in each)), [own])
        yield [replace(one, key=key) for one in sorted(rivals, key=lambda g: g.shell != shell)]


def _set(folder: Path, map_: Map, command: Guess) -> None:
    if map_.commands.get(command.key) != command.shell:
        text = MapText((folder / "map.md").read_bytes().decode())
        for key, lines in outline.keys([command], []).items():
            text.drop_under_key(key, command.key)
            text.add_under_key(key, [line for line in lines if not line.startswith("#")])
        files.write(folder / "map.md", str(text))
