"""A ticket's change, without what a pull or a rebase has brought in."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.exercises.running import checks
from rolling.git import authorship, worktree
from rolling.languages.codebase import Codebase
from rolling.maps.model import Map
from rolling.tickets.model import Ticket


@dataclass
class Work:
    exercise: Exercise  # whose base is the tree as it would be without this change
    snapshot: worktree.Snapshot
    foreign: int  # commits that are left out
    moved_from: str | None  # the branch that the ticket was last seen on, if it was another
    base_lost: bool


def require_own_branch(repo: Codebase) -> None:
    if branch.is_ours(repo.branch() or ""):
        raise Refusal(
            "This is an exercise's branch, which is no place for a ticket's work.",
            "Go back to your own with `git switch`, then try again.",
        )


def of(repo: Codebase, map_: Map, ticket: Ticket) -> Work:
    """The ticket is updated, and is the caller's to store."""
    here = repo.branch() or ""
    worktree.require_settled(repo)
    require_own_branch(repo)
    status = worktree.status(repo)
    worktree.require_resolved(status)
    if not (base := ticket.base_in(repo)):
        advice = "Give another with `rolling ticket --base REV`."
        raise Refusal("The ticket's base is no longer in this clone.", advice)
    line = authorship.line(repo, base, {here or "HEAD", ticket.branch or "HEAD"}, ticket.marks)
    moved_from = ticket.branch if ticket.branch != here else None
    ticket.branch, ticket.marks = here, list(dict.fromkeys([*ticket.marks, *line.marks]))
    exercise = replace(ticket.as_exercise(), base=line.base)
    if map_.source:
        exercise.commands, exercise.proof.also_verify = checks.commands_of(map_), map_.also_verify
        exercise.proof.destructive = map_.destructive_shells
        exercise.proof.never_run = map_.never_run
    # A file that they have since given to git is the ticket's, whenever it was made.
    protected = [path for path in ticket.protected if path in status.untracked]
    snapshot = worktree.snapshot(repo, line.base, protected, status)
    return Work(exercise, snapshot, line.foreign, moved_from, base != ticket.bases[0])
