"""What a source file defines, and what its comments say of each definition.

Source is read by patterns that most languages share, not parsed: a wrong guess costs the author
one edit, and no language is left with nothing.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

_DEFINITION = re.compile(
    r"(?P<indent>\t?| {0,4})(?:(?:export|default|pub\S*|async|public|private|static|abstract) )*"
    r"(?:(?:def|class|fn|fun|function\*?|struct|enum|trait|interface|type|func(?: \(.*?\))?) (\w+)"
    r"|(?<!\s\s)(?<!\t)const (\w+)\b.*=|[\w.]+\.(\w+) = (?:async )?function"
    r"|(?:[\w<>\[\]]+ )?(?!(?:if|for|while|switch|catch|function|func)\b)(\w+)\([^()]*\)[^()]*\{$)"
)
_FUNCTION = re.compile(r"(\w+ )*(def|func|function|const) ")
_COMMENT = re.compile(r"\s*(?:/\*+|\*+/|\*|//[/!]?|#(?![\[!]):?) ?(.*?)(?:\*/)?$")


@dataclass
class Definition:
    name: str
    line: int  # counted from 0
    end: int
    top: bool
    summary: str


def definitions(lines: list[str]) -> list[Definition]:
    """Top-level definitions and their methods. Of a function's overloads, only the last."""
    found: dict[tuple[str, int], Definition] = {}
    unfinished: list[Definition] = []
    for number, line in enumerate(lines):
        if line.startswith("mod tests {"):
            break
        match = _DEFINITION.match(line) if len(line) < 300 else None
        if not match:
            continue
        top, name = not match["indent"], match[match.lastindex or 0]
        if not top and unfinished and _FUNCTION.match(lines[unfinished[0].line]):
            continue
        while unfinished and (top or not unfinished[-1].top):
            unfinished.pop().end = number
        unfinished.append(Definition(name, number, len(lines), top, _summary(lines, number)))
        found[name, 0 if top and "func (" not in line else number] = unfinished[-1]
    return list(found.values())


def sentence(text: str) -> str:
    """The first sentence of someone's prose, with nothing that a map would read as a pointer."""
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)|:\w+:(?=`)", r"\1", " ".join(text.split()))
    text = re.split(r"(?<=\w\w[.!?])\s|(?<=[)`][.!?])\s", text)[0]
    text = re.sub(r"[`*~\[\]\\]|<!--|-->", "", text).rstrip(".: ")
    return text + "." if 10 < len(text) < 220 and text[0].isalpha() else ""


def _summary(lines: list[str], at: int) -> str:
    """What a definition's docstring, or else the comment above it, says first."""
    below = "\n".join(lines[at : at + 30])
    docstring = re.match(r'(?s)(?:(?!:\n).)*:\n\s*r?"""(.*?)(?:"""|\n\n)', below)
    if docstring:
        return sentence(docstring[1])
    above: list[str] = []
    for line in reversed(lines[max(0, at - 60) : at]):
        comment = _COMMENT.match(line)
        if comment:
            above.insert(0, comment[1].strip())
        elif not line.lstrip().startswith(("@", "#[")):
            break
    return sentence(re.split(r"\n\n|(?:^|\n)@", "\n".join(above).strip())[0])
