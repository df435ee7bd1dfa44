"""Generates a hunt's brief from a failing test, without saying where the bug is."""

from __future__ import annotations

import re
import textwrap
from typing import NamedTuple

from rolling import languages
from rolling.exercises.places import HIDDEN, Place
from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.masking import mask
from rolling.recording.model import name_of
from rolling.text import clip, fenced, joined, words

WARNING = (
    "The toolkit made this bug on purpose, and the project does not have it. Stop any server that "
    "reloads this code until the exercise is over, since it would run the bug on real data."
)
_WHAT_IS_HIDDEN = f"`{HIDDEN}` stands for a name that would tell where the bug is."
_ROOM_FOR_TEST = 1500  # characters
_MOST_FAILURE_LINES = 8
_STACK_FRAME = re.compile(r'\s*(at |File "|Traceback|# )')
# This matches a line that names a test, as `def test_tax(self):` and `it("adds tax", ...` do.
_TITLE_LINE = re.compile(
    r"""(?mx) ^[ \t]* (
        (async\ )? (def|func) \ .* [Tt]est
        | [\w.]* \b (it|test|specify|scenario|describe|context|Run) \b [\w.]* [ (]+ ['"`]
    ) .*"""
)


class _Symptom(NamedTuple):
    test: str  # its source
    failure: str


def brief(repo: Codebase, proof: Proof) -> str:
    """Describe the bug by the one failing test that has the least to hide."""
    symptom = min(_symptoms(repo, proof), key=_unsuitability, default=_Symptom("", ""))
    parts = ["One small thing is wrong, somewhere in the code that this lesson is about."]
    if symptom.test:
        parts += ["The input, and what is expected:", fenced(clip(symptom.test, _ROOM_FOR_TEST))]
    if symptom.failure:
        parts += ["What it got, in a real run:", fenced(symptom.failure)]
    if _count_hidden(symptom):
        parts.append(_WHAT_IS_HIDDEN)
    parts.append(
        "The tests that were seen to catch it have been taken out of the tree. Reproduce it, find "
        "the cause, and mend it there."
    )
    return joined(*parts)


def _unsuitability(symptom: _Symptom) -> tuple[bool, int, int]:
    return not symptom.test, _count_hidden(symptom), len(symptom.test)


def _count_hidden(symptom: _Symptom) -> int:
    return symptom.test.count(HIDDEN) + symptom.failure.count(HIDDEN)


def _symptoms(repo: Codebase, proof: Proof) -> list[_Symptom]:
    """Return the source and the failure of some deciding tests, with the place taken out."""
    place = Place(repo, proof)
    symptoms = []
    for test in proof.deciding:
        for symptom in proof.symptoms:
            if symptom.startswith(f"{test}: "):
                source = place.without_code_names(_source(repo, proof, test))
                source = _without_name_in_titles(source, name_of(proof.function))
                failure = _before_stack(symptom.removeprefix(f"{test}: "))
                symptoms.append(_Symptom(source, place.without_names(failure)))
    return symptoms


def _without_name_in_titles(source: str, name: str) -> str:
    """Hide a function's name in a test's title, whose other words say what is expected."""
    spelling = "[_ ]?".join(map(re.escape, words(name) or [name]))
    # In `TestAddTag`, a capital letter begins the name.
    pattern = re.compile(rf"((?<![A-Za-z])|(?=[A-Z]))(?i:{spelling})(?![a-z])")
    return _TITLE_LINE.sub(lambda title: pattern.sub(HIDDEN, title[0]), source)


def _source(repo: Codebase, proof: Proof, test: str) -> str:
    """Return a test's source, or "" unless exactly one held file has a test of its name."""
    sources = []
    for path, entry in proof.held.items():
        source = languages.source_of(path, trees.text(repo, entry), [test])
        if source:
            sources.append(source)
    return mask(textwrap.dedent(sources[0])) if len(sources) == 1 else ""


def _before_stack(message: str) -> str:
    lines = []
    for line in message.splitlines()[:_MOST_FAILURE_LINES]:
        if _STACK_FRAME.match(line):
            break
        lines.append(line)
    return "\n".join(lines).strip()
