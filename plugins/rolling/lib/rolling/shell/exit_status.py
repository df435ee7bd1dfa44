"""Works out which commands of a line its exit status speaks for."""

from rolling.shell.commands import ShellCommand
from rolling.shell.lexer import Lexer, Simple

_SHELLS = ("sh", "bash", "zsh", "dash")


class _Step:
    """A simple command, with the subshells and substitutions that are part of it."""

    def __init__(self, simple: Simple, inner: "list[_Step]") -> None:
        self.simple, self.inner, self.ending = simple, inner, simple.ending
        self.command = ShellCommand(simple, "", {})


def vouched_for(text: str, pipefail: bool = False) -> list[ShellCommand]:
    """Returns the commands that must have run and succeeded if the line exits with 0.

    That is `a` and `b` in `a && b`, only `b` in `a | b` or `a; b`, and neither in `a || b`.
    """
    return _vouched_for(_nested(Lexer(text).found), pipefail)


def _nested(simples: list[Simple]) -> list[_Step]:
    """The lexer lists what is inside a command first, one level deeper."""
    steps: list[_Step] = []
    for simple in simples:
        inner = []
        while steps and steps[-1].simple.depth > simple.depth:
            inner.append(steps.pop())
        if simple.words or simple.outputs or inner:
            steps.append(_Step(simple, inner[::-1]))
    return steps


def _vouched_for(steps: list[_Step], pipefail: bool) -> list[ShellCommand]:
    if not steps or steps[-1].ending == "&" or any(map(_can_exit_with_zero, steps)):
        return []
    pipelines: list[list[_Step]] = [[]]
    for step in steps:
        if step.command.name == "set" and "pipefail" in step.command.words:
            pipefail = not step.command.words[1].startswith("+")
        pipelines[-1].append(step)
        if step.ending not in ("|", "|&") and step is not steps[-1]:
            pipelines.append([])
    found: list[ShellCommand] = []
    while pipelines:
        pipeline = pipelines.pop()
        joined_by = pipelines[-1][-1].ending if pipelines else ""
        if joined_by == "||":
            break
        if pipeline[0].simple.words[:1] != ["!"]:
            for step in reversed(pipeline if pipefail else pipeline[-1:]):
                found += reversed(_within(step, pipefail))
        if joined_by != "&&":
            break
    return found[::-1]


def _within(step: _Step, pipefail: bool) -> list[ShellCommand]:
    command = step.command
    if not step.simple.words:
        return _vouched_for(step.inner, pipefail)
    if "xargs" in command.wrappers:  # it may have been given nothing to run
        return []
    if command.name in _SHELLS:
        for option, script in zip(command.words, command.words[1:]):
            if option.startswith("-") and not option.startswith("--") and "c" in option:
                return vouched_for(script, "pipefail" in command.words)
    return [command]


def _can_exit_with_zero(step: _Step) -> bool:
    return step.command.name == "trap" or step.command.words == ["exit", "0"]
