"""Skips the permission prompt for the toolkit's own commands, and for the drafter's edits."""

from rolling.hooks.event import EDITORS, NON_TUTORING_SKILLS, Event, option_values
from rolling.hooks.fast_json import Data

_NEVER_DRAFTED = {".git", ".claude", ".rolling", ".mcp.json"}
_WATCHES = ("rolling watch", "rolling watch --alerts")
# Besides letters, a shell gives these no special meaning outside quotes.
_LITERAL_CHARACTERS = frozenset("0123456789_-+=.,/:@% ")
_LITERAL_INSIDE_A_WORD = frozenset("#~^")  # as in `cart.py#total` and `HEAD~2`
_ACTIVE_IN_DOUBLE_QUOTES = frozenset("$`\\")
_MERGE = "2>&1"  # This is the one redirection that is plain, since it touches no file.


def check(event: Event) -> "Data | None":
    """Allow a call that is part of a lesson."""
    return event.decide("allow", "Part of a Rolling Start lesson.") if allowed(event) else None


def allowed(event: Event) -> bool:
    """Say whether a call needs no permission prompt."""
    if event.tool == "Bash":
        if event.is_tutor and _lists_functions(event):
            return True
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
    """Return each call's arguments, if the line runs only this program, once or several times."""
    text = event.shell.strip(" \n")
    if not text.startswith(program + " ") or event.input.get("dangerouslyDisableSandbox"):
        return []
    if not _is_plain(text, program):
        return []
    return [command.words[1:] for command in event.commands()]


def _lists_functions(event: Event) -> bool:
    """Say whether the line only lists functions to rebuild, which the author's program does."""
    calls = plain_calls(event, "rolling-map")
    return bool(calls) and all(arguments[:2] == ["mine", "--functions"] for arguments in calls)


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
    """Say whether a shell would find only calls of the program, with literal words and heredocs.

    This is an allowlist, and does not rely on the lenient parser in `shell`.
    """
    rest = text
    delimiter = ""  # This is set while a heredoc waits for its text, which begins on the next line.
    while rest.startswith(program + " "):
        rest = _after_words(rest)
        if not delimiter:
            delimiter, rest = _split_heredoc_opening(rest)
        if delimiter and rest.startswith("\n"):
            _body, last_line, rest = f"{rest}\n".partition(f"\n{delimiter}\n")
            if not last_line:
                return False
            rest = rest.removesuffix("\n")
            delimiter = ""
        elif rest.startswith("&&"):
            rest = rest.removeprefix("&&")
        elif rest.startswith((";", "\n")):
            rest = rest[1:]
        else:
            break
        rest = rest.lstrip(" " if delimiter else " \n")
    return not rest and not delimiter


def _after_words(text: str) -> str:
    """Return what follows the literal words at the start of the text."""
    index = 0
    while index < len(text):
        length = _literal_length(text, index)
        if not length:
            break
        index += length
    return text[index:]


def _literal_length(text: str, index: int) -> int:
    """Return the length of the harmless piece of a call that is at this index, or 0 if none is."""
    char = text[index]
    previous = text[index - 1] if index else " "
    if char in "'\"":
        end = text.find(char, index + 1)
        if end < 0 or (char == '"' and _ACTIVE_IN_DOUBLE_QUOTES.intersection(text[index:end])):
            return 0
        return end + 1 - index
    if previous == " " and text[index : index + len(_MERGE) + 1].rstrip(" ;\n") == _MERGE:
        return len(_MERGE)
    if text.startswith("\\'", index) or (previous == " " and text.startswith("\\\n", index)):
        return 2  # A backslash escapes an apostrophe, or continues the line.
    if char in _LITERAL_INSIDE_A_WORD:
        return 0 if previous.isspace() else 1
    return 1 if char.isalpha() or char in _LITERAL_CHARACTERS else 0


def _split_heredoc_opening(text: str) -> tuple[str, str]:
    """Return the delimiter in a leading `<<'NAME'` and what follows, or else "" and the text."""
    opening = text.removeprefix("<<").lstrip(" ")
    if not text.startswith("<<") or not opening.startswith(("'", '"')):
        return "", text
    delimiter, closing_quote, rest = opening[1:].partition(opening[0])
    if not (closing_quote and delimiter.isascii() and delimiter.isidentifier()):
        return "", text
    return delimiter, rest.lstrip(" ")
