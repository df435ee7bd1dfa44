"""A drafted lesson, which is a list of pointers. The prose is left to someone who has read them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from rolling.authoring.draft.commands import STAGES
from rolling.authoring.draft.tree import Tree
from rolling.languages.project import Guess, Purpose
from rolling.maps import frontmatter
from rolling.maps.lessons import GUESSED, is_guessed, written_steps
from rolling.maps.model import Depth, Lesson
from rolling.masking import mask
from rolling.recording.model import path_of

SETUP = "setup"  # the slug of the lesson that all others build on
GUIDES = r"(\.github/|docs/)?(contributing|hacking|develop\w*)\.\w+"
_SET_UP = "- The tests pass on your machine, and you can run a single file of them."
_CHANGED = """- It uses what the project already has, and reads like the code around it.
- It handles the edges that callers can reach, and a test shows each."""
# The mark of a draft ends with a digest of the rest of the file, which shows any edit.
_SEALED_MARK = re.compile(rf"{re.escape(GUESSED)} \((\w+)\)")
# The whole account of a lesson that was drafted before marks had digests.
_ONLY_POINTERS = re.compile(r"The code:(\s+(- `[^`]+`|Its tests:))+")

_Keys = dict[str, "str | list[str]"]


@dataclass(eq=False)
class DraftLesson:
    slug: str
    title: str
    code: list[str]  # the ways in to what it teaches, as pointers, the main one first
    account: dict[str, list[str]]  # things to put in backticks, by their heading
    basis: str = ""  # a sentence on whether its code was seen to run
    flow: str = ""
    steps: dict[str, int] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)  # files
    is_for_goal: bool = False
    is_near_goal: bool = False  # It has some code that fits the goal, so a course must hold it.
    region: str = ""
    depth: Depth = Depth.ORIENTATION
    keys: _Keys = field(default_factory=dict)  # the rest of its frontmatter
    rubric: str = _CHANGED

    @property
    def main_file(self) -> str:
        return path_of(self.code[0]) if self.code else ""

    def text(self, known: Container[str]) -> str:
        """Return the lesson's file, which a later draft may replace until someone edits it."""
        text = self.unsealed_text(known)
        return text.replace(GUESSED, f"{GUESSED} ({_digest(text)})", 1)

    def unsealed_text(self, known: Container[str]) -> str:
        """Return a file that stays. It requires the setup lesson if that is among those `known`."""
        head: _Keys = {"title": mask(self.title), "region": self.region, "depth": self.depth}
        head.update(self.keys, flow=self.flow, steps=written_steps(self.steps))
        if SETUP in known and self.slug != SETUP:
            head["requires"] = [SETUP]
        lines = ["", self.basis, ""] if self.basis else [""]
        for heading, items in self.account.items():
            if items:
                bullets = [f"- `{item}`" for item in items]
                lines += [f"{heading}:", "", *bullets, ""]
        body = "\n".join([*lines, "## Rubric", "", self.rubric, ""])
        return frontmatter.render({key: head[key] for key in head if head[key]}, body, GUESSED)


def is_as_drafted(lesson: Lesson) -> bool:
    """Say whether nobody has edited a drafted lesson, so that another draft may replace it."""
    is_of_earlier_release = is_guessed(lesson) and _ONLY_POINTERS.fullmatch(lesson.account)
    return is_sealed(lesson.file) or bool(is_of_earlier_release)


def is_sealed(file: Path) -> bool:
    """Say whether a lesson's file has a draft's mark, and the digest in that is right."""
    text = file.read_bytes().decode(errors="replace")
    mark = _SEALED_MARK.search(text)
    return mark is not None and mark[1] == _digest(text.replace(mark[0], GUESSED, 1))


def no_exercise(because: str) -> _Keys:
    return {"exercise": "none", "no-exercise-because": because}


def setup(tree: Tree, commands: list[Guess], operations: list[Guess], region: str) -> DraftLesson:
    """Return the lesson in which a learner gets the tests to pass."""
    safe = [guess for guess in operations if guess.purpose is Purpose.OPERATION]
    steps = []
    for stage in STAGES:
        steps += [guess.shell for guess in safe if stage in guess.key.split("-")]
    account = {
        "Read first": tree.matching(GUIDES) or tree.matching(r"readme\.\w+"),
        "What sets it up": list(dict.fromkeys(steps)),
        "What checks a change": [guess.shell for guess in commands],
    }
    tests = [guess for guess in commands if guess.purpose is Purpose.TEST]
    calls = [f"{guess.key} {guess.everything}".strip() for guess in tests]
    keys: _Keys = {"check": calls} if calls else no_exercise("No test command was found.")
    title = "Set up and run the tests"
    return DraftLesson(SETUP, title, [], account, region=region, keys=keys, rubric=_SET_UP)


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()[:8]
