"""The base class of activities. Its defaults suit an exercise in which code is written."""

from __future__ import annotations

from typing import Protocol

from rolling.exercises import starts
from rolling.exercises.proof import Draft, NoProof, Proof, Verdict
from rolling.exercises.starts.protocol import StartSource
from rolling.languages.codebase import Codebase
from rolling.maps.model import Rung, Task
from rolling.shell.globs import covers


class Activity(Protocol):
    """What the learner does in an exercise."""

    rungs: tuple[Rung, ...]
    changes_code: bool = True  # if not, the learner only gives an opinion, as in a review
    has_checks: bool = True  # whether the task's checks and starter files are used
    watched: bool = False  # an agent writes the change, and the tutor follows its turns

    def sources(self, task: Task) -> list[StartSource]:
        """Return the `StartSource`s to try for a task, in order."""
        return [source for source in starts.FOR_CHANGES if source.fits(task)]

    def without_reference(self, repo: Codebase, task: Task, tree: str) -> tuple[Verdict, str]:
        """Return the verdict and its reason, for a start that has no solution to prove it by."""
        return Verdict.OPEN_ENDED, "it has no reference solution, so only its start was checked"

    def commits(self, repo: Codebase, basis: Proof | Draft, message: str) -> list[tuple[str, str]]:
        """Return the tree and message of each commit that the exercise's branch begins with."""
        return [(basis.tree, message)]


def require_scope(repo: Codebase, task: Task, *candidate_trees: str) -> None:
    """Raise `NoProof` if a pattern of the task's scope matches no file in any of the trees."""
    paths: list[str] = []
    for tree in candidate_trees:
        paths += repo.files(tree)
    for pattern in task.scope:
        if not any(covers([pattern], path) for path in paths):
            raise NoProof(Verdict.DOES_NOT_APPLY, f"Nothing matches its scope `{pattern}`.")
