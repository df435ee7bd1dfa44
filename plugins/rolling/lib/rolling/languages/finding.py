"""Finding the test runner among the steps of a command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from rolling.languages import RUNNERS
from rolling.languages.generic import EXIT_CODE
from rolling.languages.launch import TAKES_A_VALUE, Launch
from rolling.languages.protocols import Runner
from rolling.languages.results import Command
from rolling.paths import join_path
from rolling.shell.scripts import ARGUMENTS, Step

# The variable that gives a command its test files, without their folders or suffixes.
STEMS_VARIABLE = "ROLLING_STEMS"
# A step with one of these words only mentions a runner, as `pip install pytest` does.
_ONLY_MENTIONS = {"echo", "install", "which", "command"}


def find_runner(root: Path, command: Command, steps: Sequence[Step]) -> Launch:
    """Return how a command with these steps starts its runner. The launch has no route yet."""
    started = _runners_started(steps)
    # If the map names the runner, consider only that one.
    eligible = [runner for runner in started if command.runner in (None, runner.name)]
    named_runner = RUNNERS.get(command.runner or "", EXIT_CODE)
    runner = eligible[0] if eligible else named_runner
    runner_steps = steps_starting(runner, steps)
    step = runner_steps[0] if runner_steps else _as_one_step(command, steps)

    operands = []
    for runner_step in runner_steps:
        operands += _operands(runner_step, runner)
    texts = [command.shell, *(any_step.text for any_step in steps)]
    # If no runner is visible in the command, it may start any.
    possible = started or list(RUNNERS.values())
    return Launch(
        runner=runner,
        words=step.words,
        root=root,
        folder=join_path(command.root or step.folder),
        passes_arguments=step.gets_arguments,
        dashes=step.dashes,
        seen=bool(runner_steps),
        call_chain=step.call_chain,
        direct=step.script is None and list(step.call_chain) == step.words,
        stems=any(STEMS_VARIABLE in text for text in texts),
        operands=operands,
        calls=len(runner_steps),
        others=[other for other in possible if other is not runner],
    )


def start_pattern(runner: Runner) -> str:
    """Return a pattern for the words, joined by spaces, of a command that starts the runner."""
    return rf"(^|[ /])({runner.starts})( |$)"


def steps_starting(runner: Runner, steps: Sequence[Step]) -> list[Step]:
    """Return those of the steps that start the runner."""
    return [step for step in steps if _starts(step, runner)]


def _runners_started(steps: Sequence[Step]) -> list[Runner]:
    """Return each known runner that the steps start, in the order in which they first do."""
    runners = []
    for step in steps:
        for runner in RUNNERS.values():
            if runner not in runners and _starts(step, runner):
                runners.append(runner)
    return runners


def _starts(step: Step, runner: Runner) -> bool:
    if _ONLY_MENTIONS.intersection(step.words):
        return False
    return bool(re.search(start_pattern(runner), " ".join(step.words)))


def _as_one_step(command: Command, steps: Sequence[Step]) -> Step:
    """Return the whole command as one step, for a runner that cannot be found in it."""
    words = command.shell.split()
    call_chain: list[str] = []
    dashes: tuple[str, ...] = ()
    for step in steps:
        call_chain += step.words
        if step.gets_arguments:
            dashes = step.dashes
    passes_arguments = "make" not in words  # make would take them for targets
    return Step(words, "", passes_arguments, dashes, call_chain=tuple(call_chain))


def _operands(step: Step, runner: Runner) -> list[str]:
    """Return the arguments after the runner's name that may select tests."""
    after_name = 1
    while not re.search(start_pattern(runner), " ".join(step.words[:after_name])):
        after_name += 1
    operands = []
    for previous, word in zip(step.words[after_name - 1 :], step.words[after_name:]):
        belongs_to_option = word.startswith("-") or TAKES_A_VALUE.match(previous)
        if not belongs_to_option and not ARGUMENTS.fullmatch(word):
            operands.append(word)
    return operands
