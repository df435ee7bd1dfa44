"""A ticket's change, without what a pull or a rebase has brought in."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rolling.errors import Refusal
from rolling.exercises.assignment import Assignment
from rolling.exercises.branches import branch
from rolling.exercises.running import checks
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import authorship, worktree
from rolling.git.repo import Repo
from rolling.maps.model import Map
from rolling.tickets.model import Ticket


@dataclass
class Work:
    assignment: Assignment  # whose base is the tree as it would be without this change
    plan: CheckPlan
    snapshot: worktree.Snapshot
    foreign: int  # commits that are left out
    moved_from: str | None  # the branch that the ticket was last seen on, if it was another
    base_lost: bool


def require_own_branch(repo: Repo) -> None:
    if branch.is_ours(repo.branch() or ""):
        raise Refusal(
            "This is an exercise's branch, which is no place for a ticket's work.",
            "Go back to your own with `git switch`, then try again.",
        )


def of(repo: Repo, map_: Map, ticket: Ticket) -> Work:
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
    assignment = replace(ticket.assignment, base=line.base)
    plan = _check_plan(map_, ticket, line.base)
    # A file that they have since given to git is the ticket's, whenever it was made.
    protected = [path for path in ticket.protected if path in status.untracked]
    snapshot = worktree.snapshot(repo, line.base, protected, status)
    return Work(assignment, plan, snapshot, line.foreign, moved_from, base != ticket.bases[0])


def _check_plan(map_: Map, ticket: Ticket, base: str) -> CheckPlan:
    """Return a plan with the map's commands, or with the ticket's guesses if there is no map."""
    if not map_.source:
        return CheckPlan(base, ticket.commands, ticket.scope, never_run=ticket.never_run)
    return CheckPlan(
        base,
        checks.commands_of(map_),
        ticket.scope,
        also_verify=map_.also_verify,
        destructive=map_.destructive_shells,
        never_run=map_.never_run,
    )
