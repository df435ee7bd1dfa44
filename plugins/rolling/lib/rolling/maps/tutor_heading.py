"""Recognises the heading `For the tutor`, however an author words it or marks it up."""

from __future__ import annotations

import difflib
import re

NAME = "for the tutor"
_ADDRESSED = re.compile(
    r"^tutor\b|^the tutor($| s\b)"
    r"|\b(for|to|forthe) (\w+ ){0,2}tutor\b"
    r"|\btutor (s )?(only|notes?|eyes|should|must|needs?)\b"
    r"|\b(not for|hidden from|(not|never|don t) shown?( to)?) (the )?learners?\b"
)
# Before the hashes may come a quotation mark, a bullet, or something invisible that was pasted.
_HASHES = re.compile(r"(?:[\s>*_+\u200b-\u200f\ufeff-]|\x1b\[\d*m)*([#\uff03]{1,6})")
_HTML = re.compile(r"\s*(?:<details>\s*)?<(?:h([1-6])|summary|b|strong)\b", re.IGNORECASE)
_EMPHASISED = re.compile(r"[\s>]*([*_]{1,3})[^\s*_][^*_]*\1\s*(\(.*\))?:?\s*")
_BARE = re.compile(r"\s*(For|FOR|Notes for|NOTES FOR)(?i: (the )?tutors?( only)?)( \(.*\))?\s*")


def matches(heading: str) -> bool:
    """Tell whether a heading is addressed to the tutor, and not merely about it."""
    return bool(_ADDRESSED.search(_words(heading)))


def mentions(heading: str) -> bool:
    return "tutor" in _words(heading).split()


def level_of(text: str, weakest: int) -> int:
    """Return the level of a line that is meant as this heading though Markdown has it as prose."""
    hashes, html = _HASHES.match(text), _HTML.match(text)
    if hashes:
        level = len(hashes[1])
    elif html:
        level = int(html[1] or weakest)
    elif _EMPHASISED.fullmatch(text) or _BARE.fullmatch(text):
        level = weakest
    else:
        return 0
    return level if matches(text) else 0


def _words(heading: str) -> str:
    """Return its words without tags or quoted paths, with each misspelling of `tutor` put right."""
    prose = re.sub(r"</?\w[^>]*>|`[^`\s]*`", " ", heading.lower())
    words = re.findall(r"[^\W\d_]+", prose)
    return " ".join("tutor" if _is_tutor(word) else word for word in words)


def _is_tutor(word: str) -> bool:
    if not word.startswith("t"):
        return False
    return word == "tutoring" or difflib.SequenceMatcher(None, word, "tutor").ratio() >= 0.8
