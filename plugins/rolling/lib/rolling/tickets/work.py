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
    """A ticket's change as it stands, and how to check it."""

    assignment: Assignment  # its base is the tree as it would be without this change
    plan: CheckPlan
    snapshot: worktree.Snapshot
    foreign: int  # how many commits by others are left out
    moved_from: str | None  # the branch that the ticket was last seen on, if it was another
    base_lost: bool


def require_own_branch(repo: Repo) -> None:
    """Refuse if HEAD is on an exercise's branch."""
    if branch.is_ours(repo.branch() or ""):
        raise Refusal(
            "This is an exercise's branch, which is no place for a ticket's work.",
            "Go back to your own with `git switch`, then try again.",
        )


def of(repo: Repo, map_: Map, ticket: Ticket) -> Work:
    """Return a ticket's work, and move the ticket to this branch. The caller stores the ticket."""
    current_branch = repo.branch() or ""
    worktree.require_settled(repo)
    require_own_branch(repo)
    status = worktree.status(repo)
    worktree.require_resolved(status)
    base = ticket.base_in(repo)
    if not base:
        advice = "Give another with `rolling ticket --base REV`."
        raise Refusal("The ticket's base is no longer in this clone.", advice)

    own_branches = {current_branch or "HEAD", ticket.branch or "HEAD"}
    line = authorship.line(repo, base, own_branches, ticket.marks)
    moved_from = ticket.branch if ticket.branch != current_branch else None
    ticket.branch = current_branch
    ticket.marks = list(dict.fromkeys([*ticket.marks, *line.marks]))
    # A file that the learner has since added to git belongs to the ticket, however old it is.
    protected = [path for path in ticket.protected if path in status.untracked]
    return Work(
        assignment=replace(ticket.assignment, base=line.base),
        plan=_check_plan(map_, ticket, line.base),
        snapshot=worktree.snapshot(repo, line.base, protected, status),
        foreign=line.foreign,
        moved_from=moved_from,
        base_lost=base != ticket.bases[0],
    )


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
