"""Says whether a coding session's command ran the checks, and what the hook saw of their result."""

import re

from rolling.hooks.event import Event
from rolling.shell.commands import ShellCommand, steps
from rolling.shell.exit_status import vouched_for

_RUNNERS = ("pytest", "unittest", "tox", "nox", "vitest", "jest", "mocha", "rspec", "phpunit")
_HAVE_VERBS = ("make", "just", "go", "cargo", "git", "docker", "turbo", "manage.py", "artisan")
# With one of these, a runner succeeds without running the tests, or whatever becomes of them.
_NO_VERDICT = r"""(?x)
    --(co|collect-only|list|list-?[tT]ests|no-run|fixtures|ignore-errors|exit-zero|fail-never)
  | -list(=.*)? | -D(skipTests|maven\.test\.(skip|failure\.ignore))(=true)?
"""
_FAILED = r"""(?mx)
    ^(FAILED|FAILURES!|ERRORS!|[ ]?FAIL|---[ ]FAIL:|not[ ]ok[ ]\d)(?!\w) | BUILD[ ]FAIL(ED|URE)
  | (?<![\w.])[1-9]\d{0,6}[ ](failed|failing|failures?|tests?[ ]failed)\b
  | (?<![\w.])[1-9]\d{0,6}[ ]errors?[ ]in[ ]\d | Failures:[ ][1-9] | ^\W{1,3}fail[ ][1-9]
  | ^make(\[\d+\])?:[ ]\*\*\*
"""
_NONE_RAN = r"(?i)\bRan 0 tests|no tests (ran|found|to run|executed)|no test files found"
_MOST_READ = 100_000  # characters at the end of each stream


def ran_checks(event: Event) -> bool:
    """This is generous, since it is unfair to tell a learner wrongly that the checks never ran."""
    known = [_job(step) for check in event.exercise.checks for step in steps(check)]
    return any(
        (_job(command) in known or _is_test_command(command)) and not command.is_dry()
        for command in event.commands()
    )


def succeeded(event: Event) -> "bool | None":
    """Returns how the line as a whole ended, or None if it was not seen to end."""
    response = _response(event)
    detached = event.input.get("run_in_background") or response.get("backgroundTaskId")
    if detached or response.get("interrupted") or event.payload.get("is_interrupt"):
        return None
    return event.name == "PostToolUse"


def passed(event: Event) -> "bool | None":
    """Returns None unless the exit status is the checks' own, or the output shows a failure."""
    ended_well, output = succeeded(event), _output(event)
    shows_failure = bool(re.search(_FAILED, output))
    final_steps = [step for check in event.exercise.checks for step in steps(check)[-1:]]
    checks = [command for command in event.commands() if _is_check(command, final_steps)]
    vouched = vouched_for(event.shell)
    vouched_checks = [command for command in vouched if _is_check(command, final_steps)]
    if ended_well and checks and len(vouched_checks) == len(checks):
        # Claude Code takes a status of 1 for success when a line ends in a program such as grep.
        excused = _response(event).get("returnCodeInterpretation")
        no_verdict = any(map(_gives_no_verdict, checks))
        if excused or no_verdict or shows_failure or re.search(_NONE_RAN, output):
            return None
        return True
    if shows_failure or (ended_well is False and vouched and vouched[-1] in vouched_checks):
        return False
    return None


def _job(command: ShellCommand) -> list[str]:
    verb = command.operands()[:1] if command.name in _HAVE_VERBS else []
    return [command.name, *verb]


def _is_test_command(command: ShellCommand) -> bool:
    return command.name in _RUNNERS or _job(command)[-1].partition(":")[0] in ("test", "check")


def _is_check(command: ShellCommand, final_steps: list[ShellCommand]) -> bool:
    """This is strict: `mvn compile` is not the map's `mvn test`, nor is a step that prepares it."""
    if command.is_dry():
        return False
    for step in final_steps:
        if step.name == command.name and set(step.operands()) <= set(command.operands()):
            return True
    return _is_test_command(command)


def _gives_no_verdict(command: ShellCommand) -> bool:
    if command.name == "docker" and command.flags() & {"-d", "--detach"}:
        return True
    if command.name == "make" and "-i" in command.flags():
        return True
    return any(re.fullmatch(_NO_VERDICT, word) for word in command.words)


def _response(event: Event) -> "dict[str, object]":
    response = event.payload.get("tool_response")
    return response if isinstance(response, dict) else {"stdout": response}


def _output(event: Event) -> str:
    response = _response(event)
    streams = (response.get("stdout"), response.get("stderr"), event.payload.get("error"))
    text = "\n".join(stream[-_MOST_READ:] for stream in streams if isinstance(stream, str))
    return re.sub(r"\x1b\[[0-9;]*m", "", text)
