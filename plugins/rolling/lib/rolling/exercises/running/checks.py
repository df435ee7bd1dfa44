"""Turns a task's calls, or just its test files, into checks that run the map's commands."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.git import trees
from rolling.languages import Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Call, Map
from rolling.shell.commands import includes

_MOST_NAMED = 400  # tests in one call
_MOST_IN_ONE_PROCESS = 50
_METACHARACTER = re.compile(r"""[;&|<>$`(){}\[\]*?!\\'"\n]""")


def commands_of(map_: Map) -> dict[str, Command]:
    """Return the map's commands that may run unattended."""
    commands = {}
    for key, shell in map_.commands.items():
        if not destroys(map_, shell):
            commands[key] = Command(shell, map_.runners.get(key), map_.roots.get(key, ""))
    return commands


def destroys(map_: Map, shell: str) -> bool:
    """Say whether a command includes every step of a destructive operation, however written.

    One step is not enough: a reset that ends in a migration does not make migrating destructive.
    """
    return any(includes(shell, operation) for operation in map_.destructive_shells)


def line_of(map_: Map, call: Call) -> str:
    """Return the command line that a call stands for."""
    return Check(map_.commands[call.key], list(call.words)).line


def from_call(
    repo: Codebase, map_: Map, call: Call, candidate_trees: Sequence[str], moved: Mapping[str, str]
) -> Check:
    """Return the check for a task's call, or refuse if it is destructive or has shell syntax.

    An argument may be a path in any of `candidate_trees`. `moved` gives the new names of paths.
    """
    command = commands_of(map_).get(call.key)
    line = line_of(map_, call)
    if command is None or destroys(map_, line):
        raise Refusal(
            f"The command `{line}` is destructive, so it is never run for you.",
            "The map needs a check here that destroys nothing.",
        )
    words = [_resolve_word(repo, command, word, candidate_trees, moved) for word in call.words]
    return Check.of(command, *words)


def _resolve_word(
    repo: Codebase,
    command: Command,
    word: str,
    candidate_trees: Sequence[str],
    moved: Mapping[str, str],
) -> str:
    """Return an argument with any renamed path updated, or refuse if it has shell syntax."""
    file, separator, test = word.partition("::")
    path = posixpath.normpath(posixpath.join(command.root, file))
    if path in moved:
        path = moved[path]
        word = posixpath.relpath(path, command.root or ".") + separator + test
    if not _METACHARACTER.search(word):
        return word
    if not separator and any(repo.object_of(f"{tree}:{path}") for tree in candidate_trees):
        return word
    raise Refusal(
        f"The word {word!r} has a shell metacharacter and is not a path in the repository.",
        "A task's words are plain arguments. Put shell syntax in the map's `commands`.",
    )


def for_tests(repo: Codebase, commands: Mapping[str, Command], files: trees.Files) -> list[Check]:
    """Return checks that run the test files among `files`, and nothing else."""
    texts = {}
    for path, entry in files.items():
        has_tests = repo.kinds.of(path) is Kind.TEST or inline.tests(repo, path, entry)
        if has_tests and entry:
            texts[path] = trees.text(repo, entry)
    selected = running.select(repo.root, commands, texts)
    return [Check.of(commands[key], *words) for key, words in selected]


def narrowed(repo: Codebase, check: Check, tests: Sequence[str]) -> Check | None:
    """Return a check that runs only these tests, where its runner can do that."""
    if not tests or not all(tests) or len(tests) > _MOST_NAMED:
        return None
    whole_words = whole(check).words
    words = list(running.only(repo.root, check.command, whole_words, tests))
    if words == whole_words:
        return None
    return replace(Check.of(check.command, *words), whole_words=whole_words)


def few(repo: Codebase, check: Check, tests: Sequence[str]) -> Check | None:
    """Return a check that runs a handful of a check's tests in one process, where that can be."""
    narrow = narrowed(repo, check, tests) if len(tests) <= _MOST_IN_ONE_PROCESS else None
    return with_workers(repo, narrow, 1) if narrow else None


def whole(check: Check) -> Check:
    """Return a check that runs the whole files of a check's tests."""
    return Check.of(
        check.command, *(check.words if check.whole_words is None else check.whole_words)
    )


def uses_workers(repo: Codebase, check: Check, workers: int | None) -> bool:
    """Say whether a check's tests are shared out, by its command or by our own `workers`."""
    launch = running.launch_of(repo.root, check.command)
    one_process = launch.runner.workers(launch, 1)
    if one_process:  # The command uses workers unless it is given these words.
        return not set(one_process).issubset(check.words)
    many = launch.runner.workers(launch, workers) if workers else ()
    return bool(many) and set(many).issubset(check.words)


def with_workers(repo: Codebase, check: Check, count: int | None) -> Check:
    """Return a check that uses `count` processes. With None, the command decides."""
    if count is None:
        return check
    words = running.with_workers(repo.root, check.command, check.words, count)
    return replace(check, words=list(words))
