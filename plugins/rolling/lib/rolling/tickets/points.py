"""The points of a briefing, which are kept with the ticket so that its review answers each."""

from __future__ import annotations

from collections.abc import Sequence

from rolling.errors import Refusal
from rolling.masking import mask
from rolling.recording.model import symbol_of
from rolling.text import listing, short
from rolling.tickets.briefing import Briefing
from rolling.tickets.model import Point, Ticket

_MOST_BY_TUTOR = 12
_LONGEST_POINT = 300
_LONGEST_SUBJECT = 100


def renew(ticket: Ticket, briefing: Briefing) -> None:
    """Replace the toolkit's points with those of a new briefing, and keep the tutor's."""
    points = []
    if ticket.paths:
        points.append(Point(f"The work is expected in {listing(ticket.paths)}.", ticket.paths))
    if briefing.passage:
        entry = symbol_of(next(iter(briefing.passage.steps)))
        points.append(Point(f"The code runs in the flow of `{entry}`, which must go on working."))
    if briefing.tests:
        points.append(Point(f"The nearest tests are in {briefing.tests[0]}.", briefing.tests[:1]))
    if briefing.precedents:
        commit = briefing.precedents[0].commit
        subject = short(mask(commit.subject), _LONGEST_SUBJECT)
        points.append(Point(f"The best precedent is {commit.id[:10]}: {subject}"))
    for path in briefing.companions:
        points.append(Point(f"{path} often changes with this code.", [path]))
    ticket.points = points + [point for point in ticket.points if point.by_tutor]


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
