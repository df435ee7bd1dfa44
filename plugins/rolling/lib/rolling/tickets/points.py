"""The points of a briefing, which are kept with the ticket for its review."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rolling import languages
from rolling.errors import Refusal
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.masking import mask
from rolling.recording.model import path_of, symbol_of
from rolling.shell.globs import covers
from rolling.text import listing, short
from rolling.tickets.briefing import Briefing
from rolling.tickets.model import Point, Ticket

_MOST_BY_TUTOR = 12
_LONGEST_POINT = 300
_LONGEST_SUBJECT = 100


def renew(repo: Codebase, ticket: Ticket, briefing: Briefing) -> None:
    """Replace the toolkit's points with those of a new briefing, and keep the tutor's."""
    points = []
    code = ticket.paths or briefing.files
    if ticket.paths:
        points.append(Point(f"The work is expected in {listing(ticket.paths)}.", ticket.paths))
    if briefing.passage:
        steps = list(briefing.passage.steps)
        text = f"The code runs in the flow of `{symbol_of(steps[0])}`, which must go on working."
        points.append(Point(text, about=steps))
    if briefing.tests:
        nearest = briefing.tests[0]
        points.append(Point(f"The nearest tests are in {nearest}.", [nearest], about=code))
    if briefing.precedents:
        commit = briefing.precedents[0].commit
        subject = short(mask(commit.subject), _LONGEST_SUBJECT)
        sources = list(filter(repo.kinds.is_product, commit.paths))
        points.append(Point(f"The best precedent is {commit.id[:10]}: {subject}", about=sources))
    for path in briefing.companions:
        points.append(Point(f"{path} often changes with this code.", [path], about=code))
    ticket.points = points + [point for point in ticket.points if point.by_tutor]


def guesses_bearing_on(
    repo: Codebase, ticket: Ticket, changes: Mapping[str, trees.Change]
) -> list[Point]:
    """Return those of the toolkit's points that are about something which a change alters."""
    found = []
    for point in ticket.points:
        is_altered = any(_alters(repo, changes, place) for place in point.about)
        # Where the work was expected matters most if the change is elsewhere.
        only_expects_files = point.paths and not point.about
        if not point.by_tutor and (is_altered or only_expects_files):
            found.append(point)
    return found


def _alters(repo: Codebase, changes: Mapping[str, trees.Change], place: str) -> bool:
    """Say whether a change alters a file, a folder or a function, which is `PATH#SYMBOL`."""
    if any(covers([place], path) for path in changes):
        return True
    path = path_of(place)
    if path not in changes:
        return False
    old_text = trees.text(repo, changes[path].old)
    new_text = trees.text(repo, changes[path].new)
    return _definitions(place, old_text) != _definitions(place, new_text)


def _definitions(function: str, text: str) -> list[str]:
    """Return the source of a function and of any overloads, from a version of its file."""
    found = []
    for each in languages.of(path_of(function)).functions(text):
        if each.symbol == symbol_of(function):
            found.append(text[each.definition.start : each.definition.end].strip())
    return found


def add(ticket: Ticket, texts: Sequence[str]) -> None:
    """Add the tutor's own points, each on one line, leaving out any that the ticket has."""
    points = list(ticket.points)
    for text in texts:
        point = Point(" ".join(mask(text).split()), by_tutor=True)
        if not 0 < len(point.text) <= _LONGEST_POINT:
            raise Refusal(
                f"A point must have from 1 to {_LONGEST_POINT} characters.",
                "Give each in one sentence, with a `--point` of its own.",
            )
        if point not in points:
            points.append(point)
    if sum(point.by_tutor for point in points) > _MOST_BY_TUTOR:
        raise Refusal(
            f"A ticket keeps at most {_MOST_BY_TUTOR} points of the tutor's.",
            "Record the rest with `rolling note`.",
        )
    ticket.points = points
