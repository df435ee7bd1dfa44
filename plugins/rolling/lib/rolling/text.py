"""Shaping text for a person or a model.

Whatever cuts a text masks it first, since half a secret can no longer be recognised.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Container, Iterable
from itertools import count

from rolling.masking import mask

_FILLERS = {"the", "and", "how", "for", "with", "when", "that", "this", "from", "should", "not"}


def clip(text: str, limit: int, rest: str = "") -> str:
    """The head of `text` within `limit` characters, saying what was cut and where the rest is."""
    if len(text) > limit:
        text = mask(text)
    if len(text) <= limit:
        return text
    keep = max(0, limit - len(rest) - 40)
    return f"{text[:keep]}\n[cut: {len(text) - keep:,} more characters{rest and '. ' + rest}]"


def short(line: str, limit: int) -> str:
    if len(line) > limit:
        line = mask(line)
    return line if len(line) <= limit else line[:limit] + "..."


def tail(text: str, limit: int) -> str:
    """The end of `text`, where a runner says how it went."""
    if len(text) > limit:
        text = mask(text)
    if len(text) <= limit:
        return text
    return f"[cut: {len(text) - limit:,} earlier characters]\n{text[-limit:]}"


def telling_line(output: str) -> str:
    """The line of a failed command's output that most likely says why."""
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    telling = [line for line in lines if re.search(r"(?i)error|not found|no module|cannot", line)]
    raised = [line for line in reversed(lines) if re.match(r"(E +)?[\w.]*(Error|Exception):", line)]
    return short((raised or telling or lines or [""])[0], 300)


def listing(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def as_code(items: Iterable[str]) -> str:
    return listing(f"`{item}`" for item in items)


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def words(text: str) -> list[str]:
    """The words of a name or a sentence, in lower case, however they are joined."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z][a-z\d]*", text)]


def stems(text: str) -> set[str]:
    """Enough of each word that `parser` is `parsing`, and `cache` is `caches`."""
    return {word[:4] for word in words(text) if len(word) > 2 and word not in _FILLERS}


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests what a mistyped word meant, or nothing."""
    names = list(known)
    within = [name for name in names if len(word) > 2 and word in name.split("-")]
    close = difflib.get_close_matches(word, names, n=1) or within
    return f" Did you mean `{close[0]}`?" if close else ""


def unique(name: str, taken: Container[str]) -> str:
    """The first of `name`, `name-2`, `name-3` and so on that is free."""
    options = (name if n == 1 else f"{name}-{n}" for n in count(1))
    return next(option for option in options if option not in taken)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def section(title: str, body: str) -> str:
    return f"## {title}\n{body.strip()}" if body.strip() else ""


def joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def fitted(room: int, *groups: dict[str, str]) -> list[str]:
    """A section for each title. A group has what room the earlier ones leave.

    Within a group the longest texts are cut first, and each keeps at least its opening.
    """
    sections: list[str] = []
    for texts in groups:
        lengths, left = sorted(map(len, texts.values())), room - sum(map(len, sections))
        while len(lengths) > 1 and lengths[0] <= left // len(lengths):
            left -= lengths.pop(0)
        most = max(100, left // len(lengths))
        sections += [section(title, clip(text, most)) for title, text in texts.items()]
    return sections
