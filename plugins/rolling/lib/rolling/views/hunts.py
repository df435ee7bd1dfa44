"""Generates a hunt's brief from a failing test, without saying where the bug is."""

from __future__ import annotations

import posixpath
import re
import textwrap
from typing import NamedTuple

from rolling import languages
from rolling.exercises.places import Place
from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.masking import mask
from rolling.recording.model import name_of, path_of
from rolling.text import clip, fenced, joined

WARNING = (
    "The toolkit made this bug on purpose, and the project does not have it. Stop any server that "
    "reloads this code until the exercise is over, since it would run the bug on real data."
)
_HIDDEN = "…"
_ROOM_FOR_TEST = 1500  # characters
_MOST_FAILURE_LINES = 8
_STACK_FRAME = re.compile(r'\s*(at |File "|Traceback|# )')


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
    parts.append(
        "The tests that catch it have been taken out of the tree. Reproduce it, find the cause, "
        "and mend it there."
    )
    return joined(*parts)


def _unsuitability(symptom: _Symptom) -> tuple[bool, int, int]:
    return not symptom.test, "".join(symptom).count(_HIDDEN), len(symptom.test)


def _symptoms(repo: Codebase, proof: Proof) -> list[_Symptom]:
    """Return the source and the failure of some deciding tests, with the place taken out."""
    place = Place(repo, proof)
    file_stem, _ = posixpath.splitext(posixpath.basename(path_of(proof.function)))
    # This is stricter than `Place`, which lets a person's brief use the name as an everyday word.
    name = rf"(?i:{re.escape(name_of(proof.function))})(?![a-z])"
    module = rf"{re.escape(file_stem)}(?=\.\w)"
    own_words = re.compile(rf"(?<![A-Za-z])(?:{name}|{module})")

    def hidden(text: str) -> str:
        return own_words.sub(_HIDDEN, place.without_names(text))

    symptoms = []
    for test in proof.deciding:
        for symptom in proof.symptoms:
            if symptom.startswith(f"{test}: "):
                failure = _before_stack(symptom.removeprefix(f"{test}: "))
                symptoms.append(_Symptom(hidden(_source(repo, proof, test)), hidden(failure)))
    return symptoms


def _source(repo: Codebase, proof: Proof, test: str) -> str:
    for path, entry in proof.held.items():
        source = languages.source_of(path, trees.text(repo, entry), [test])
        if source:
            return mask(textwrap.dedent(source))
    return ""


def _before_stack(message: str) -> str:
    lines = []
    for line in message.splitlines()[:_MOST_FAILURE_LINES]:
        if _STACK_FRAME.match(line):
            break
        lines.append(line)
    return "\n".join(lines).strip()
