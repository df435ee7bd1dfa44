"""Gathers the facts for a ticket's pull request, from what its last checks saw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.languages.codebase import Codebase
from rolling.maps.model import Map
from rolling.recording import flows
from rolling.recording.reach import Reach
from rolling.tickets import findings, moves
from rolling.tickets.findings import CheckedTicket
from rolling.tickets.model import Ticket
from rolling.tickets.work import Work
from rolling.tutor import tickets
from rolling.tutor.learner import Learner
from rolling.tutor.notebook.flows import changed_functions

_MOST_FLOWS = 4
_MOST_TEST_FILES = 20
_CHECK_IT = "Run `rolling verify`, and then this again."


class AlteredFlow(NamedTuple):
    """The calls by which one test came to a changed function, from where it entered the project."""

    functions: list[str]
    test: str


@dataclass
class Description:
    """What a pull request can truthfully say of a ticket."""

    ticket: Ticket
    work: Work
    functions: list[str]  # those that the change adds or edits
    flows: list[AlteredFlow]
    checked: CheckedTicket


def of_open_ticket(repo: Codebase, map_: Map, learner: Learner) -> Description:
    """Return the facts about the open ticket. Refuse unless its checks were of today's work."""
    ticket = learner.stack.current.ticket if learner.stack.current else None
    if not ticket:
        raise Refusal("No ticket is open.", "`rolling open SLUG` opens a closed one again.")
    work = tickets.current_work(repo, map_, learner.stack, ticket)
    if not work.snapshot.changes:
        raise Refusal("The ticket has changed nothing yet.", "Describe it once it has.")
    checked = findings.last_checked(learner.state, ticket)
    if not checked:
        raise Refusal("No check of the ticket has run, so there is none to report.", _CHECK_IT)
    if not is_current(checked, work):
        raise Refusal("The work has changed since its checks ran.", _CHECK_IT)
    changes = moves.followed(repo, work.plan.base, work.snapshot)
    functions = changed_functions(repo, replace(work.snapshot, changes=changes))
    reach = Reach(repo, work.plan.never_run, changed=work.snapshot.changes)
    return Description(ticket, work, functions, _altered_flows(reach, functions), checked)


def is_current(checked: CheckedTicket, work: Work) -> bool:
    """Say whether checks were run on the work as it stands."""
    return (checked.base, checked.tree) == (work.plan.base, work.snapshot.tree)


def _altered_flows(reach: Reach, functions: list[str]) -> list[AlteredFlow]:
    """Return a recorded way to the changed functions from each entry, the longest first."""
    by_entry: dict[str, AlteredFlow] = {}
    for file in reach.recorded_files(functions)[:_MOST_TEST_FILES]:
        tests = reach.recording.tests_of(file.path)
        reaching = [test for test in tests if test.callers.keys() & functions and not test.failed]
        if not reaching:
            continue
        test = max(reaching, key=lambda each: len(each.callers.keys() & functions))
        steps = flows.steps_of(reach, test)
        deepest = max((test.path_to(each) for each in functions if each in test.callers), key=len)
        way = [function for function in deepest if function in steps or function in functions]
        by_entry.setdefault(way[0], AlteredFlow(way, test.id or file.path))
    return sorted(by_entry.values(), key=lambda flow: -len(flow.functions))[:_MOST_FLOWS]
