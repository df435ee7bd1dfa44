"""Recognises the heading `For the tutor`, however an author words it or marks it up."""

from __future__ import annotations

import difflib
import re

NAME = "for the tutor"
_LEAST_SIMILARITY = 0.8  # of a misspelling to `tutor`

# This is matched against what `_words` returns, in which an apostrophe has become a space.
_ADDRESSED_TO_TUTOR = re.compile(
    r"^tutor\b|^the tutor($| s\b)"  # Tutor hints; The tutor's part
    r"|\b(for|to|forthe) (\w+ ){0,2}tutor\b"  # Notes for the AI tutor
    r"|\btutor (s )?(only|notes?|eyes|should|must|needs?)\b"  # Answers (tutor only)
    r"|\b(not for|hidden from|(not|never|don t) shown?( to)?) (the )?learners?\b"
)
_HASHES = re.compile(
    r"""
    (?:
        [\s>*_+\u200b-\u200f\ufeff-]  # a quotation's mark, a bullet, or something invisible
        | \x1b\[\d*m                  # a terminal's colour code, which came with pasted text
    )*
    (?P<hashes> [#\uff03]{1,6} )      # plain or full-width
    """,
    re.VERBOSE,
)
# The start of `<h3>`, `<b>`, `<strong>` or `<details><summary>`.
_HTML_HEADING = re.compile(
    r"\s*(?:<details>\s*)?<(?:h(?P<level>[1-6])|summary|b|strong)\b", re.IGNORECASE
)
# A line that is all in bold or italics, but for a remark in brackets: `_For the tutor_ (private):`.
_EMPHASISED_LINE = re.compile(r"[\s>]*([*_]{1,3})[^\s*_][^*_]*\1\s*(\(.*\))?:?\s*")
# The heading with no markup at all: `FOR THE TUTOR` or `Notes for tutors only (private)`.
_UNMARKED_LINE = re.compile(
    r"\s*(For|FOR|Notes for|NOTES FOR)(?i: (the )?tutors?( only)?)( \(.*\))?\s*"
)
_TAG_OR_BACKTICKED_WORD = re.compile(r"</?\w[^>]*>|`[^`\s]*`")
_LETTERS = re.compile(r"[^\W\d_]+")


def matches(heading: str) -> bool:
    """Say whether a heading is addressed to the tutor, and not merely about it."""
    return bool(_ADDRESSED_TO_TUTOR.search(_words(heading)))


def mentions(heading: str) -> bool:
    """Say whether a heading has the word `tutor` at all."""
    return "tutor" in _words(heading).split()


def level_of(text: str, weakest: int) -> int:
    """Return the level of a line that is meant as this heading, but is not a Markdown heading.

    The level is `weakest` if its markup gives none, and 0 if it is not this heading.
    """
    level = _apparent_level(text, weakest)
    if level and matches(text):
        return level
    return 0


def _apparent_level(text: str, weakest: int) -> int:
    hashes = _HASHES.match(text)
    if hashes:
        return len(hashes["hashes"])
    tag = _HTML_HEADING.match(text)
    if tag and tag["level"]:
        return int(tag["level"])
    if tag or _EMPHASISED_LINE.fullmatch(text) or _UNMARKED_LINE.fullmatch(text):
        return weakest
    return 0


def _words(heading: str) -> str:
    """Return a heading's words without tags or quoted paths, correcting misspellings of `tutor`."""
    prose = _TAG_OR_BACKTICKED_WORD.sub(" ", heading.lower())
    return " ".join(_corrected(word) for word in _LETTERS.findall(prose))


def _corrected(word: str) -> str:
    """Return `tutor` for a form or a misspelling of it, and any other word as it is."""
    if not word.startswith("t"):
        return word
    similarity = difflib.SequenceMatcher(None, word, "tutor").ratio()
    if word == "tutoring" or similarity >= _LEAST_SIMILARITY:
        return "tutor"
    return word
