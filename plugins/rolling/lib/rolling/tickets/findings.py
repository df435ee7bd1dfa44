"""What a ticket's checks found besides a pass or a failure, and the record of their last run."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling import json_objects
from rolling.exercises.running.judge import Outcome
from rolling.learner.state import State
from rolling.records import Record
from rolling.system import files
from rolling.tickets.habits import Omission
from rolling.tickets.model import Ticket
from rolling.tickets.own_tests import OwnTests
from rolling.tickets.unrun import Unrun


@dataclass
class TicketFindings(Record):
    """What a first reviewer would otherwise have to find."""

    omissions: list[Omission] = field(metadata={"read": Omission.load_each})
    own_tests: OwnTests = field(default_factory=OwnTests, metadata={"read": OwnTests.load})
    unrun: Unrun = field(default_factory=Unrun, metadata={"read": Unrun.load})


@dataclass
class CheckedTicket(Record):
    """The last finished `verify` of a ticket. It speaks only for its own base and tree."""

    base: str
    tree: str
    passed: bool
    outcomes: list[Outcome] = field(metadata={"read": Outcome.load_each})
    findings: TicketFindings = field(metadata={"read": TicketFindings.load})

    def save(self, state: State, ticket: Ticket) -> None:
        """Store it in place of the ticket's earlier one, without the commands' output."""
        outcomes = [replace(outcome, output="") for outcome in self.outcomes]
        files.write(_file(state, ticket), json.dumps(replace(self, outcomes=outcomes).dump()))


def last_checked(state: State, ticket: Ticket) -> CheckedTicket | None:
    """Return a ticket's last checks. A record that cannot be read counts as none."""
    try:
        return CheckedTicket.load(json_objects.read(_file(state, ticket)))
    except (TypeError, ValueError):
        return None


def _file(state: State, ticket: Ticket) -> Path:
    return state.checked_tickets / f"{ticket.slug}.json"
