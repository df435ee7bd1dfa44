"""Spares the learner the permission prompts for the toolkit's own calls, and for a draft."""

from rolling.hooks.event import EDITORS, VISITING, Event
from rolling.hooks.fast_json import Data

_NOT_DRAFTS = {".git", ".claude", ".rolling", ".mcp.json"}
_BARE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@% ")


def check(event: Event) -> "Data | None":
    return event.decide("allow", "Part of a Rolling Start lesson.") if allowed(event) else None


def allowed(event: Event) -> bool:
    if event.tool == "Bash":
        verbs = [_verb(event, words) for words in plain_calls(event, "rolling")]
        # Outside the tutor's session, a verb is allowed once the skill of its name was typed.
        visiting = all(verb in VISITING and verb in event.notes for verb in verbs)
        return bool(verbs) and all(verbs) and (event.is_tutor or visiting)
    if not event.is_tutor:
        return False
    if event.tool in EDITORS and event.is_drafter:  # a prompt would show the learner the solution
        path = event.edited()
        return path is not None and _NOT_DRAFTS.isdisjoint(path.lower().split("/"))
    if event.tool == "Skill":
        return event.input.get("skill") in ("rolling:lesson", "rolling:task", "rolling:ticket")
    return event.tool == "Monitor" and event.shell.strip() == "rolling watch"


def plain_calls(event: Event, program: str) -> list[list[str]]:
    """The arguments in a command that runs only this program, once or joined by `&&`."""
    text = event.shell.strip(" \n")
    if not text.startswith(program + " ") or event.input.get("dangerouslyDisableSandbox"):
        return []
    return [one.words[1:] for one in event.commands()] if _is_plain(text, program) else []


def _verb(event: Event, words: list[str]) -> str:
    """Empty where it is given a file or a command of the caller's own."""
    verb = next((word for word in words if not word.startswith("-")), "".join(words[:1]))
    reaches_out = any(word.startswith(("--html", "--example")) for word in words)
    reaches_out |= any("://" in issue for issue in event.values(words, "--issue"))
    return "" if reaches_out or verb in ("export", "import") else verb


def _is_plain(text: str, program: str) -> bool:
    """Whether a shell would find only literal words here, and at most one quoted heredoc.

    Whatever is not known to be harmless fails, so this does not rest on the lenient parser.
    """
    at = 0
    while at < len(text):
        if text[at] in "'\"":
            end = text.find(text[at], at + 1)
            if end < 0 or (text[at] == '"' and any(c in text[at:end] for c in "$`\\")):
                return False
            at = end + 1
        elif text[at] in _BARE or text[at].isalpha():
            at += 1
        elif text.startswith((" \\\n", f" && {program} "), at - 1):
            at += 2
        else:
            return text.startswith("<<", at) and _is_quoted_heredoc(text[at + 2 :])
    return True


def _is_quoted_heredoc(text: str) -> bool:
    head, *lines = text.split("\n")
    quoted = head.strip(" ")
    name = quoted[1:-1]
    if not (name.isascii() and name.isidentifier() and quoted in (f"'{name}'", f'"{name}"')):
        return False
    return lines[-1:] == [name] and name not in lines[:-1]
