"""What a ticket's last checks found, which goes into the notebook as the ticket closes."""

from __future__ import annotations

from rolling.git.repo import Repo
from rolling.git.worktree import Snapshot
from rolling.learner.notebook import Note, NoteKind
from rolling.text import as_code
from rolling.tickets import findings
from rolling.tickets.findings import TicketFindings
from rolling.tickets.own_tests import OwnVerdict
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import keeping
from rolling.tutor.open_lesson import OpenLesson


def of_ticket(repo: Repo, learner: Learner, closed: OpenLesson, work: Snapshot) -> None:
    """Keep the findings of a ticket's checks, if those were of the work that it closes with."""
    checked = findings.last_checked(learner.state, closed.ticket) if closed.ticket else None
    if checked and checked.tree == work.tree and _points(checked.findings):
        text = "\n".join(f"- {point}" for point in _points(checked.findings))
        keeping.keep(
            repo, learner, Note(f"Checked: {closed.title}", text, NoteKind.FINDING), closed
        )


def _points(found: TicketFindings) -> list[str]:
    points = []
    idle_tests = found.own_tests.having(OwnVerdict.PASSES_ALREADY)
    if idle_tests:
        points.append(f"Passed without the change too: {as_code(idle_tests)}.")
    for path in found.own_tests.passes_without:
        points.append(f"The ticket's tests still passed with the change to `{path}` undone.")
    for path, lines in found.unrun.lines.items():
        places = [f"{path}:{line}" for line in lines]
        points.append(f"No test that was run executed {as_code(places)}.")
    for omission in found.omissions:
        example = omission.commit[:10]
        if omission.stale:
            habit = f"changes with `{omission.beside}`, as in {example}, and may be stale"
        else:
            habit = f"goes with such a change, as in {example}, and was left out"
        points.append(f"`{omission.path}` {habit}.")
    return points
