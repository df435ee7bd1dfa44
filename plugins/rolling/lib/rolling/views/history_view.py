"""What history knows, for the two rungs that have no failing test."""

from __future__ import annotations

from rolling.exercises import mining, reviews
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.text import clip, fenced, joined, quoted, section

_MOST_FOLLOWUPS = 4


def after_review(repo: Repo, exercise: Exercise, limit: int) -> str:
    """What became of the reviewed change."""
    fix = exercise.proof.fix or ""
    later = mining.followups(repo, fix, exercise.home_commit)
    shown = sorted(later, key=lambda followup: not followup.reverts)[:_MOST_FOLLOWUPS]
    parts = [] if later else ["No later commit reverts this change or rewrites its lines."]
    for each in shown:
        verb = "reverted it" if each.reverts else "rewrote some of its lines"
        room = limit * 2 // 3 // len(shown)
        patch, cut = trees.patch(repo, each.commit + "^", each.commit, room, "--", *each.paths)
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


def region_history(repo: Repo, exercise: Exercise) -> str:
    found = mining.churn(repo, exercise.proof.scope, exercise.home_commit)

    def rows(counts: list[tuple[str, int]]) -> str:
        return "\n".join(f"- {path}: {commits}" for path, commits in counts) or "None."

    return joined(
        section("Churn: the region's most changed files, by commits", rows(found.changed)),
        section("Coupling: outside files that change with them, by commits", rows(found.coupled)),
    )
