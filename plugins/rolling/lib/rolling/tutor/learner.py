"""The learner's data in one clone's state folder."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.learner import evidence, profile
from rolling.learner.state import State
from rolling.tutor.stack import LessonStack


@dataclass(frozen=True)
class Learner:
    """The learner's profile, the evidence of what they did, and the lessons that they have open."""

    state: State
    stack: LessonStack

    @property
    def profile(self) -> profile.Profile:
        """Read the profile again, since closing a lesson changes it."""
        return profile.load(self.state.profile)

    def record(
        self, lesson: str, kind: evidence.EntryKind, about: str = "", text: str = ""
    ) -> None:
        """Add an entry to a lesson's evidence."""
        evidence.add(self.state.evidence(lesson), kind, about, text)
