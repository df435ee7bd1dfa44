"""Keeping a personal map's drafted test commands the same as the project's own."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from rolling.languages import RUNNERS
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.results import Command
from rolling.languages.suites import choice, risks
from rolling.maps import frontmatter, reader
from rolling.maps.amend import MapText
from rolling.maps.model import Map
from rolling.maps.personal import Preflight
from rolling.system import files


def redraft(project: Project, folder: Path) -> list[str]:
    """Replace each drafted command that a draft would no longer give, and say what changed.

    A command that no draft guessed is the learner's own, and stays. The replaced ones stay among
    the preflight's `guesses`, which is how an open exercise is seen to hold one.
    """
    map_, preflight = reader.read(folder), Preflight.read(folder)
    today = choice.test_commands(project)
    text = MapText((folder / "map.md").read_bytes().decode())
    notices, added = [], []
    for key, command in commands_in(map_).items():
        if command.shell not in preflight.guesses:
            continue
        if any(
            one.shell == command.shell.removesuffix(" --") and not one.withheld for one in today
        ):
            continue
        guess = choice.for_same_suite(project, command, today)
        if guess is None and not risks.objection(project, command.shell):
            continue  # the project has no command that this one could be standing in for
        if guess and not guess.withheld:
            set_command(text, replace(guess, key=key))
            added.append(guess.shell)
        else:
            _drop_command(text, key)
            text.drop_item("also-verify", key)
        notices.append(_notice(command.shell, guess))

    if map_.commands and not preflight.whole and map_.never_run is None:
        preflight.never_run = risks.never_run(project)
        add_never_run(text, preflight.never_run)
    preflight.guesses = list(dict.fromkeys([*preflight.guesses, *added]))
    if notices:
        preflight.tried = []
    preflight.write(folder)
    files.write(folder / "map.md", str(text))
    # Last, so that a command that is killed before now leaves it all to be done again.
    replace(preflight, whole=True).write(folder)
    return notices


def commands_in(map_: Map) -> dict[str, Command]:
    return {
        key: Command(shell, map_.runners.get(key), map_.roots.get(key, ""))
        for key, shell in map_.commands.items()
    }


def as_guesses(map_: Map) -> list[Guess]:
    return [
        Guess(Purpose.TEST, key, command.shell, "", command.runner or "", command.root)
        for key, command in commands_in(map_).items()
    ]


def set_command(text: MapText, guess: Guess) -> None:
    """Put a test command under its key, in place of what is there."""
    _drop_command(text, guess.key)
    mark = [f"# guessed from {guess.origin}"] if guess.origin else []
    text.add_under_key("commands", [*mark, frontmatter.pair(guess.key, guess.shell)])
    if guess.runner in RUNNERS:
        text.add_under_key("runners", [f"{guess.key}: {guess.runner}"])
    if guess.root:
        text.add_under_key("roots", [frontmatter.pair(guess.key, guess.root)])


def add_never_run(text: MapText, patterns: list[str]) -> None:
    """Add to the key. With nothing to add it stays absent, so that later tests are guessed at."""
    if patterns:
        lines = [f"- {frontmatter.quote(pattern)}" for pattern in patterns]
        text.add_under_key("never-run", ["# guessed from the tests' names and imports", *lines])


def _drop_command(text: MapText, key: str) -> None:
    for name in ("commands", "runners", "roots"):
        text.drop_under_key(name, key)


def _notice(old: str, new: Guess | None) -> str:
    start = f"The drafted test command `{old}` is not the project's own, and will not be run again."
    if new and not new.withheld:
        return f"{start} Your personal map now has `{new.shell}`."
    reason = f" Nor is `{new.shell}` run, since {new.withheld}." if new else ""
    return f"{start}{reason} Give one that is safe with `rolling draft --test COMMAND`."
