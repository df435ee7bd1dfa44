"""What the learner and the tutor are told of each activity."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rolling.exercises import mining, reviews
from rolling.exercises.activities import Architect, Review, Steer, Write
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.text import clip, fenced, joined, quoted, section

_MOST_FOLLOWUPS = 4


class Wording(NamedTuple):
    work: str  # for the learner
    coaching: str = ""  # for the tutor, while they work
    history: Callable[[Repo, Exercise], str] = lambda *_: ""  # to read their work against


def wording(exercise: Exercise) -> Wording:
    opinion = (
        "Start no watch. When they give their view, record it word for word with `rolling note`, "
        "and hold your feedback for /rolling:done."
    )
    return {
        Write: Wording("The learner writes the change, and their own test, in any editor."),
        Steer: Wording(
            "The learner directs a coding agent until they would merge.",
            "Start the watch: it first delivers any turns that no tutor has seen.",
        ),
        Review: Wording(
            "Nobody need write code. The learner reads a real merged change, the branch's last "
            "commit (`git show HEAD`), and gives their review in this conversation.",
            opinion,
            _after_review,
        ),
        Architect: Wording(
            "Nobody need write code. The learner says, in this conversation, what should change "
            "in how this region is built.",
            opinion,
            _region_history,
        ),
    }[type(exercise.activity)]


def _after_review(repo: Repo, exercise: Exercise, limit: int = 4000) -> str:
    """What became of the reviewed change."""
    fix = exercise.proof.fix or ""
    later = mining.followups(repo, fix, exercise.home_commit)
    shown = sorted(later, key=lambda followup: not followup.reverts)[:_MOST_FOLLOWUPS]
    parts = [] if later else ["No later commit reverts this change or rewrites its lines."]
    for each in shown:
        verb = "reverted it" if each.reverts else "rewrote some of its lines"
        room = limit * 2 // 3 // len(shown)
        patch, cut = trees.patch(repo, each.commit + "^", each.commit, room, each.paths)
        parts.append(
            f"{each.commit[:10]} {verb}, {each.days} day(s) later:\n{quoted(each.subject)}"
        )
        parts.append(fenced(patch, "diff") + "\n[cut]" * cut if patch else "")
    if len(later) > len(shown):
        parts.append(f"[cut: {len(later) - len(shown)} more commits touched those lines]")
    comments = reviews.comments(repo, fix)
    said = "\n\n".join(f"{c.path}:{c.line}\n{quoted(c.body)}" for c in comments.items)
    return joined(
        section("What followed in history", joined(*parts)),
        section("The maintainers' comments", clip(said, limit // 4) or comments.missing or "None."),
    )


def _region_history(repo: Repo, exercise: Exercise) -> str:
    found = mining.churn(repo, exercise.proof.scope, exercise.home_commit)

    def rows(counts: list[tuple[str, int]]) -> str:
        return "\n".join(f"- {path}: {commits}" for path, commits in counts) or "None."

    return joined(
        section("Churn: the region's most changed files, by commits", rows(found.changed)),
        section("Coupling: outside files that change with them, by commits", rows(found.coupled)),
    )
