"""Picks the points of a lesson's rubric that suit the exercise that was served."""

from __future__ import annotations

import re

from rolling.exercises.model import Exercise
from rolling.exercises.places import Place
from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Source

_BEFORE_POINT = re.compile(r"(?m)^(?=[-*] |\d+\. )")
# This captures `total` in `a/b.py#Cart.total` or in `total(cart)`, and `a/b.py` in `a/b.py:12`.
_NAME_IN_BACKTICKS = re.compile(r"`(?:[^`#]*#)?(?:\w+\.)*([\w/.-]+)[^`]*`")


def for_review(repo: Codebase, map_: Map, lesson: Lesson, exercise: Exercise) -> str:
    """Return the rubric to judge an exercise by."""
    return "".join(_fitting_points(repo, map_, lesson, exercise))


def for_learner(repo: Codebase, map_: Map, lesson: Lesson, exercise: Exercise) -> str:
    """Return the rubric to present an exercise with, which must not tell a hidden place."""
    points = _fitting_points(repo, map_, lesson, exercise)
    if exercise.hides_place:
        place = Place(repo, exercise.require_proof())
        points = [point for point in points if not place.named_in(point)]
    return "".join(points)


def _fitting_points(repo: Codebase, map_: Map, lesson: Lesson, exercise: Exercise) -> list[str]:
    """Return the rubric's points, less those of a personal map that are about other code.

    An author writes a rubric with its tasks in view. The tutor writes one before any is proven.
    """
    points = _BEFORE_POINT.split(lesson.rubric)
    proof = exercise.proof
    if map_.source is not Source.PERSONAL or not proof or not proof.reference:
        return points
    solution = _paths_and_code(repo, proof)
    fitting = []
    for point in points:
        names = _NAME_IN_BACKTICKS.findall(point)
        if not names or any(name in solution for name in names):
            fitting.append(point)
    return fitting


def _paths_and_code(repo: Codebase, proof: Proof) -> str:
    """Return the paths of the reference and its tests, and the text of the reference's files."""
    code = [trees.text(repo, entry) for entry in proof.reference.values()]
    return "\n".join([*proof.reference, *proof.held, *code])
