"""Skips the permission prompt for the toolkit's own commands, and for the drafter's edits."""

from rolling.hooks.event import EDITORS, NON_TUTORING_SKILLS, Event, option_values
from rolling.hooks.fast_json import Data

_NEVER_DRAFTED = {".git", ".claude", ".rolling", ".mcp.json"}
_WATCHES = ("rolling watch", "rolling watch --alerts")
# Besides letters, a shell gives these no special meaning outside quotes.
_LITERAL_CHARACTERS = frozenset("0123456789_-+=.,/:@% ")
_ACTIVE_IN_DOUBLE_QUOTES = frozenset("$`\\")


def check(event: Event) -> "Data | None":
    """Allow a call that is part of a lesson."""
    return event.decide("allow", "Part of a Rolling Start lesson.") if allowed(event) else None


def allowed(event: Event) -> bool:
    """Say whether a call needs no permission prompt."""
    if event.tool == "Bash":
        calls = plain_calls(event, "rolling")
        return bool(calls) and all(_is_allowed_call(event, arguments) for arguments in calls)
    if not event.is_tutor:
        return False
    if event.tool in EDITORS and event.is_drafter:  # A prompt would show the learner the solution.
        path = event.edited()
        return path is not None and _NEVER_DRAFTED.isdisjoint(path.lower().split("/"))
    if event.tool == "Skill":
        return event.input.get("skill") in ("rolling:lesson", "rolling:task", "rolling:ticket")
    return event.tool == "Monitor" and event.shell.strip() in _WATCHES


def plain_calls(event: Event, program: str) -> list[list[str]]:
    """Return each call's arguments, if the line runs only this program, once or joined by `&&`."""
    text = event.shell.strip(" \n")
    if not text.startswith(program + " ") or event.input.get("dangerouslyDisableSandbox"):
        return []
    if not _is_plain(text, program):
        return []
    return [command.words[1:] for command in event.commands()]


def _is_allowed_call(event: Event, arguments: list[str]) -> bool:
    verb = _verb(arguments)
    if not verb or _reaches_outside(verb, arguments):
        return False
    if verb == "notebook" and any(skill in event.notes for skill in ("status", "trace")):
        return True
    # Outside the tutor's session, a verb is allowed once the skill of its name was typed.
    return event.is_tutor or (verb in NON_TUTORING_SKILLS and verb in event.notes)


def _verb(arguments: list[str]) -> str:
    """Return the first operand, or else the first option, such as `--help`."""
    for word in arguments:
        if not word.startswith("-"):
            return word
    return arguments[0] if arguments else ""


def _reaches_outside(verb: str, arguments: list[str]) -> bool:
    """Say whether the arguments include an arbitrary file, command or URL."""
    if verb in ("export", "import"):
        return True
    if any(word.startswith(("--html", "--example")) for word in arguments):
        return True
    return any("://" in issue for issue in option_values(arguments, "--issue"))


def _is_plain(text: str, program: str) -> bool:
    """Say whether a shell would find only literal words here, and at most one quoted heredoc.

    This is an allowlist, and does not rely on the lenient parser in `shell`.
    """
    index = 0
    while index < len(text):
        char = text[index]
        follows_a_space = index > 0 and text[index - 1] == " "
        if char in "'\"":
            end = text.find(char, index + 1)
            if end < 0:
                return False
            if char == '"' and _ACTIVE_IN_DOUBLE_QUOTES.intersection(text[index:end]):
                return False
            index = end + 1
        elif char.isalpha() or char in _LITERAL_CHARACTERS:
            index += 1
        elif follows_a_space and text.startswith("\\\n", index):
            index += len("\\\n")
        elif follows_a_space and text.startswith(f"&& {program} ", index):
            index += len("&&")
        else:
            return _is_quoted_heredoc(text[index:])
    return True


def _is_quoted_heredoc(text: str) -> bool:
    """Say whether the text is one heredoc with a quoted delimiter, and nothing after that."""
    if not text.startswith("<<"):
        return False
    first_line, *lines = text.removeprefix("<<").split("\n")
    quoted = first_line.strip(" ")
    delimiter = quoted[1:-1]
    if not (delimiter.isascii() and delimiter.isidentifier()):
        return False
    if quoted not in (f"'{delimiter}'", f'"{delimiter}"') or not lines:
        return False
    *body, last_line = lines
    return last_line == delimiter and delimiter not in body
