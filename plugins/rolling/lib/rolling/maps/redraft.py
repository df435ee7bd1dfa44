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
from rolling.maps.yaml_values import quote
from rolling.system import files


def redraft(project: Project, folder: Path) -> list[str]:
    """Replace each drafted command that drafting would no longer produce, and report the changes.

    A command that no draft guessed was written by the learner, and stays. Replaced commands remain
    in the preflight's `guesses`, so that we can recognise one in an open exercise.
    """
    map_ = reader.read(folder)
    preflight = Preflight.read(folder)
    todays_guesses = choice.test_commands(project)
    still_drafted = {guess.shell for guess in todays_guesses if not guess.withheld}
    text = MapText((folder / "map.md").read_bytes().decode())
    notices = []
    added = []
    for key, command in commands_in(map_).items():
        if command.shell not in preflight.guesses:
            continue
        if command.shell.removesuffix(" --") in still_drafted:
            continue
        guess = choice.for_same_suite(project, command, todays_guesses)
        if guess is None and not risks.objection(project, command.shell):
            continue  # The project has no command to replace this one with.
        if guess and not guess.withheld:
            set_command(text, replace(guess, key=key))
            added.append(guess.shell)
        else:
            _drop_command(text, key)
            text.drop_item("also-verify", key)
        notices.append(_notice(command.shell, guess))

    if map_.commands and not preflight.commands_are_current and map_.never_run is None:
        preflight.never_run = risks.never_run(project)
        add_never_run(text, preflight.never_run)
    preflight.guesses = list(dict.fromkeys([*preflight.guesses, *added]))
    if notices:
        preflight.tried = []
    preflight.write(folder)
    files.write(folder / "map.md", str(text))
    # This comes last, so that if we are killed earlier, the next command repeats everything.
    replace(preflight, commands_are_current=True).write(folder)
    return notices


def commands_in(map_: Map) -> dict[str, Command]:
    """Return each of the map's commands with its runner and its root."""
    return {
        key: Command(shell, map_.runners.get(key), map_.roots.get(key, ""))
        for key, shell in map_.commands.items()
    }


def as_guesses(map_: Map) -> list[Guess]:
    """Return the map's test commands in the form in which a draft gives them."""
    return [
        Guess(Purpose.TEST, key, command.shell, "", command.runner or "", command.root)
        for key, command in commands_in(map_).items()
        if command.runner or key not in map_.also_verify
    ]


def set_command(text: MapText, guess: Guess) -> None:
    """Put a test command under its key, in place of what is there."""
    _drop_command(text, guess.key)
    comment = [f"# guessed from {guess.origin}"] if guess.origin else []
    text.add_under_key("commands", [*comment, frontmatter.pair(guess.key, guess.shell)])
    if guess.runner in RUNNERS:
        text.add_under_key("runners", [f"{guess.key}: {guess.runner}"])
    if guess.root:
        text.add_under_key("roots", [frontmatter.pair(guess.key, guess.root)])


def add_never_run(text: MapText, patterns: list[str]) -> None:
    """Add patterns to `never-run`.

    With no patterns the key stays absent, so that unsafe tests are still guessed by name.
    """
    if patterns:
        lines = [f"- {quote(pattern)}" for pattern in patterns]
        text.add_under_key("never-run", ["# guessed from the tests' names and imports", *lines])


def _drop_command(text: MapText, command_key: str) -> None:
    for setting in ("commands", "runners", "roots"):
        text.drop_under_key(setting, command_key)


def _notice(old: str, new: Guess | None) -> str:
    """Tell the learner that a command was dropped, and what has taken its place."""
    start = f"The drafted test command `{old}` is not the project's own, and will not be run again."
    advice = "Give one that is safe with `rolling draft --test COMMAND`."
    if not new:
        return f"{start} {advice}"
    if new.withheld:
        return f"{start} Nor is `{new.shell}` run, since {new.withheld}. {advice}"
    return f"{start} Your personal map now has `{new.shell}`."
