"""What goes with a note for a human."""

from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.languages.codebase import Codebase
from rolling.learner import evidence
from rolling.maps.model import Mode
from rolling.text import joined, quoted, section, tail
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.tickets import current_work
from rolling.tutor.turns import read as read_turns
from rolling.views import diffs, tickets, turns

# Room is counted in characters.
_ROOM_FOR_DIFF = 50_000
_ROOM_FOR_TURNS = 10_000
_ROOM_FOR_EVIDENCE = 10_000


def trace(repo: Codebase, catalog: Catalog, learner: Learner) -> str:
    """Describe the newest lesson, if there is one, for someone who was not there."""
    if not learner.stack.lessons:
        return ""
    opened = learner.stack.lessons[-1]
    parts = [section("Lesson", f"{opened.title} ({opened.progress})")]

    exercise = opened.exercise
    if exercise:
        summary = f"{exercise.name}, {exercise.mode}, on the branch {exercise.branch}"
        parts.append(section("Exercise", joined(summary, quoted(exercise.brief))))
        if branch.is_on(repo, exercise) and not exercise.drafting:
            change, _ = diffs.change(repo, exercise, branch.work(repo, exercise), _ROOM_FOR_DIFF)
            parts.append(section("Change", change))
        if exercise.mode is Mode.DIRECT:
            coding_turns = read_turns(repo, learner.state, exercise.assignment)
            parts.append(section("Coding turns", turns.digest(coding_turns, _ROOM_FOR_TURNS)))

    ticket = opened.ticket
    if ticket:
        parts.append(section("Ticket", quoted(ticket.text)))
        with suppress(Refusal):  # The note is still worth writing if the work cannot be read.
            work = current_work(repo, catalog.map, learner.stack, ticket)
            change, _ = tickets.change(repo, work, _ROOM_FOR_DIFF)
            parts.append(section("Change", change))

    evidence_text = evidence.read(learner.state.evidence(opened.slug))
    parts.append(section("Evidence", quoted(tail(evidence_text, _ROOM_FOR_EVIDENCE))))
    return joined(*parts)
