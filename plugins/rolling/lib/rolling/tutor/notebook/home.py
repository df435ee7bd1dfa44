"""Picks the version of the code that the notebook cites: home's, never an exercise branch's."""

from __future__ import annotations

from rolling.exercises.branches import branch
from rolling.git.repo import Repo
from rolling.tutor.notebook.versions import CodeVersion
from rolling.tutor.stack import LessonStack


def code(repo: Repo, stack: LessonStack) -> CodeVersion | None:
    """Return the learner's own code, or None on the branch of an exercise that is over."""
    current_branch = repo.branch() or ""
    for opened in stack.lessons:
        exercise = opened.exercise
        if exercise and exercise.ref == current_branch:
            return CodeVersion(repo, repo.commit_of(exercise.home) or exercise.home_commit)
    return None if branch.is_ours(current_branch) else CodeVersion(repo)
