"""Says whether a coding session's command ran the checks, and what the hook saw of their result."""

import re

from rolling.hooks.event import Event
from rolling.shell.commands import steps
from rolling.shell.exit_status import must_have_succeeded
from rolling.shell.invocation import ShellCommand

_RUNNERS = ("pytest", "unittest", "tox", "nox", "vitest", "jest", "mocha", "rspec", "phpunit")
# These programs have subcommands, so their first operand is part of what identifies them.
_HAVE_VERBS = ("make", "just", "go", "cargo", "git", "docker", "turbo", "manage.py", "artisan")
# With one of these options, a runner exits with 0 without running tests, or even if they fail.
_NO_VERDICT_OPTION = r"""(?x)
    --(co|collect-only|list|list-?[tT]ests|no-run|fixtures|ignore-errors|exit-zero|fail-never)
  | -list(=.*)?                                               # go test
  | -D(skipTests|maven\.test\.(skip|failure\.ignore))(=true)?  # Maven
"""
_FAILURE_IN_OUTPUT = r"""(?mx)
    ^(FAILED|FAILURES!|ERRORS!|[ ]?FAIL|---[ ]FAIL:|not[ ]ok[ ]\d)(?!\w)  # --- FAIL: TestTax
  | BUILD[ ]FAIL(ED|URE)
  | (?<![\w.])[1-9]\d{0,6}[ ](failed|failing|failures?|tests?[ ]failed)\b  # 2 failed
  | (?<![\w.])[1-9]\d{0,6}[ ]errors?[ ]in[ ]\d                             # 1 error in 0.12s
  | Failures:[ ][1-9]                                                      # Failures: 1
  | ^\W{1,3}fail[ ][1-9]                                                   # node's "# fail 1"
  | ^make(\[\d+\])?:[ ]\*\*\*                                              # make: *** [test]
"""
_NO_TESTS_IN_OUTPUT = r"(?i)\bRan 0 tests|no tests (ran|found|to run|executed)|no test files found"
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_TAIL_LENGTH = 100_000  # Only this many characters are read, from the end of each stream.


def ran_checks(event: Event) -> bool:
    """Say whether the call ran something like the exercise's checks.

    This errs towards yes, so that a learner is never wrongly told that the checks did not run.
    """
    known = []
    for check in event.exercise.checks:
        known += [_program_and_verb(step) for step in steps(check)]
    for command in event.commands():
        resembles_a_check = _program_and_verb(command) in known or _is_test_command(command)
        if resembles_a_check and not command.is_dry_run():
            return True
    return False


def succeeded(event: Event) -> "bool | None":
    """Say whether the line as a whole succeeded, or return None if it was not seen to end."""
    response = _response(event)
    in_background = event.input.get("run_in_background") or response.get("backgroundTaskId")
    interrupted = response.get("interrupted") or event.payload.get("is_interrupt")
    if in_background or interrupted:
        return None
    return event.name == "PostToolUse"


def passed(event: Event) -> "bool | None":
    """Say whether the checks passed, or return None if that is not known.

    It is known if the line's exit status is the checks' own, or if the output shows a failure.
    """
    line_succeeded = succeeded(event)
    output = _output(event)
    shows_failure = bool(re.search(_FAILURE_IN_OUTPUT, output))
    final_steps = _final_steps(event.exercise.checks)
    checks = [command for command in event.commands() if _is_check(command, final_steps)]
    deciding = must_have_succeeded(event.shell)
    deciding_checks = [command for command in deciding if _is_check(command, final_steps)]

    if line_succeeded and checks and len(deciding_checks) == len(checks):
        if shows_failure or _success_is_doubtful(event, checks, output):
            return None
        return True
    ends_in_a_check = bool(deciding) and deciding[-1] in deciding_checks
    if shows_failure or (line_succeeded is False and ends_in_a_check):
        return False
    return None


def _final_steps(checks: list[str]) -> list[ShellCommand]:
    """Return the last step of each check. The steps before it are only setup."""
    final_steps = []
    for check in checks:
        check_steps = steps(check)
        if check_steps:
            final_steps.append(check_steps[-1])
    return final_steps


def _success_is_doubtful(event: Event, checks: list[ShellCommand], output: str) -> bool:
    # Claude Code takes a status of 1 for success when a line ends in a program such as grep.
    if _response(event).get("returnCodeInterpretation"):
        return True
    if any(_gives_no_verdict(check) for check in checks):
        return True
    return bool(re.search(_NO_TESTS_IN_OUTPUT, output))


def _program_and_verb(command: ShellCommand) -> list[str]:
    """Return `["go", "test"]` for `go test ./...`, and `["pytest"]` for `pytest tests`."""
    if command.name in _HAVE_VERBS and command.operands():
        return [command.name, command.verb()]
    return [command.name]


def _is_test_command(command: ShellCommand) -> bool:
    if command.name in _RUNNERS:
        return True
    task = _program_and_verb(command)[-1]  # It may be a package's script, such as `test:unit`.
    return task.partition(":")[0] in ("test", "check")


def _is_check(command: ShellCommand, final_steps: list[ShellCommand]) -> bool:
    """Say whether a command is one of the checks, or a test runner.

    This is strict: `mvn compile` is not the map's `mvn test`, nor is a step that prepares it.
    """
    if command.is_dry_run():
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
    return any(re.fullmatch(_NO_VERDICT_OPTION, word) for word in command.words)


def _response(event: Event) -> "dict[str, object]":
    response = event.payload.get("tool_response")
    return response if isinstance(response, dict) else {"stdout": response}


def _output(event: Event) -> str:
    response = _response(event)
    streams = (response.get("stdout"), response.get("stderr"), event.payload.get("error"))
    text = "\n".join(stream[-_TAIL_LENGTH:] for stream in streams if isinstance(stream, str))
    return re.sub(_COLOUR_CODE, "", text)
