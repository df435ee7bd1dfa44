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


def trace(repo: Codebase, catalog: Catalog, learner: Learner) -> str:
    if not learner.stack.lessons:
        return ""
    opened = learner.stack.lessons[-1]
    parts = {"Lesson": f"{opened.title} ({opened.progress})"}
    if exercise := opened.exercise:
        what = f"{exercise.name}, {exercise.mode}, on the branch {exercise.branch}"
        parts["Exercise"] = joined(what, quoted(exercise.brief))
        if branch.is_on(repo, exercise) and not exercise.drafting:
            parts["Change"], _ = diffs.change(repo, exercise, branch.work(repo, exercise), 50_000)
        if exercise.mode is Mode.DIRECT:
            parts["Coding turns"] = turns.digest(
                read_turns(repo, learner.state, exercise.assignment), 10_000
            )
    if ticket := opened.ticket:
        parts["Ticket"] = quoted(ticket.text)
        with suppress(Refusal):
            parts["Change"], _ = tickets.change(
                repo, current_work(repo, catalog.map, learner.stack, ticket), 50_000
            )
    parts["Evidence"] = quoted(tail(evidence.read(learner.state.evidence(opened.slug)), 10_000))
    return joined(*map(section, parts, parts.values()))
