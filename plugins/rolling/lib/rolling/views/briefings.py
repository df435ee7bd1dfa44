"""Words a ticket's briefing, and keeps what was recorded apart from what was guessed."""

from __future__ import annotations

from typing import Any

from rolling.recording.working_files import WorkingFiles
from rolling.text import fenced, joined, listing, quoted, section, short
from rolling.tickets.briefing import Briefing
from rolling.tickets.model import Ticket
from rolling.views import call_trees

_MOST_PATHS = 50
_LONGEST_SUBJECT = 150
_LONGEST_TEST_NAME = 200


def facts(working: WorkingFiles, ticket: Ticket, briefing: Briefing) -> dict[str, str]:
    """Return the briefing's lists of files and functions, by their labels."""
    where = "Where the work is expected" if ticket.paths else "Where its words point, best first"
    functions = [call_trees.cited(working, function) for function in briefing.functions]
    tests = []
    for path in briefing.tests:
        tests.append(
            f"{path} (a guess)" if path in briefing.guessed_tests else f"{path} (recorded)"
        )
    return {
        where: listing(briefing.paths, most=_MOST_PATHS),
        "Not there yet": listing(briefing.new),
        "Functions that match its words": listing(functions),
        "Tests that cover it": listing(tests),
        "Files that change with it": listing(briefing.companions),
    }


def flow(working: WorkingFiles, briefing: Briefing) -> str:
    """Draw the flow that the ticket's code is in."""
    passage = briefing.passage
    if not passage:
        return ""
    name = short(passage.name, _LONGEST_TEST_NAME)
    opening = f"When it was last recorded, `{name}` reached these functions:"
    return section("The flow", joined(opening, fenced(call_trees.of_steps(working, passage.steps))))


def precedents(briefing: Briefing) -> str:
    """List the precedents, each with the reasons for it."""
    lines = []
    for each in briefing.precedents:
        subject = short(each.commit.subject, _LONGEST_SUBJECT)
        lines.append(f"{each.commit.id[:10]} {subject} ({'; '.join(each.reasons)})")
    return section("Precedents", quoted("\n".join(lines)))


def gaps(ticket: Ticket, briefing: Briefing) -> list[str]:
    """Return a sentence for each thing that the briefing could not find."""
    sentences = []
    if not ticket.paths:
        sentences.append("It has no path yet, which `rolling ticket --path PATH` gives it.")
        if not briefing.paths:
            return [*sentences, "No file has its words."]
        sentences.append(f"Until then, all this is for {briefing.paths[0]}, which is a guess.")
    if not briefing.tests:
        sentences.append("No test file was found for it.")
    elif not briefing.passage:
        sentences.append("No flow through it is recorded. `rolling trace --about` looks for one.")
    if not briefing.has_history:
        sentences.append("History has no change to those paths lately.")
    elif not briefing.precedents:
        sentences.append("No past commit is like it.")
    return sentences


def data(briefing: Briefing) -> dict[str, Any]:
    """Return the briefing as JSON. Its flow has the form of those of `rolling trace --about`."""
    passage = briefing.passage
    flow_data = None
    if passage:
        steps = list(passage.steps)
        flow_data = {"entry": steps[0], "functions": steps, "test": passage.name}
    return {
        "paths": briefing.paths,
        "functions": briefing.functions,
        "flow": flow_data,
        "tests": briefing.tests,
        "guessed_tests": briefing.guessed_tests,
        "precedents": [
            {"commit": each.commit.id, "subject": each.commit.subject, "reasons": each.reasons}
            for each in briefing.precedents
        ],
        "companions": briefing.companions,
    }
