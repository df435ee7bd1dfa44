"""Turning a task's calls, or just its test files, into checks that run the map's commands."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence

from rolling.errors import Refusal
from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.git import trees
from rolling.languages import Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Call, Map
from rolling.shell.commands import includes

_METACHARACTER = re.compile(r"""[;&|<>$`(){}\[\]*?!\\'"\n]""")


def commands_of(map_: Map) -> dict[str, Command]:
    """The commands that may run unattended."""
    return {
        key: Command(shell, map_.runners.get(key), map_.roots.get(key, ""))
        for key, shell in map_.commands.items()
        if not destroys(map_, shell)
    }


def destroys(map_: Map, shell: str) -> bool:
    """Whether a command does, in any spelling, all that a destructive operation does.

    One step is not enough: a reset that ends in a migration does not make migrating destructive.
    """
    return any(includes(shell, operation) for operation in map_.destructive_shells)


def line_of(map_: Map, call: Call) -> str:
    return Check(map_.commands[call.key], [*call.words]).line


def from_call(
    repo: Codebase, map_: Map, call: Call, candidate_trees: Sequence[str], moved: Mapping[str, str]
) -> Check:
    """A word may be a path in any of `candidate_trees`. `moved` gives paths' new names."""
    command, line = commands_of(map_).get(call.key), line_of(map_, call)
    if command is None or destroys(map_, line):
        raise Refusal(
            f"The command `{line}` is destructive, so it is never run for you.",
            "The map needs a check here that destroys nothing.",
        )
    words = []
    for word in call.words:
        name, colons, test = word.partition("::")
        path = posixpath.normpath(posixpath.join(command.root, name))
        if path in moved:
            path = moved[path]
            word = posixpath.relpath(path, command.root or ".") + colons + test
        found = (repo.object_of(f"{tree}:{path}") for tree in candidate_trees)
        if _METACHARACTER.search(word) and (colons or not any(found)):
            raise Refusal(
                f"The word {word!r} has a shell metacharacter and is not a path in the repository.",
                "A task's words are plain arguments. Put shell syntax in the map's `commands`.",
            )
        words.append(word)
    return Check.of(command, *words)


def for_tests(repo: Codebase, commands: Mapping[str, Command], files: trees.Files) -> list[Check]:
    """Checks that run the test files among `files`, and nothing else."""
    paths = [
        p for p, e in files.items() if repo.kinds.of(p) is Kind.TEST or inline.tests(repo, p, e)
    ]
    tests = {path: trees.text(repo, files[path]) for path in paths if files[path]}
    selected = running.select(repo.root, commands, tests)
    return [Check.of(commands[key], *words) for key, words in selected]
