"""Opening a ticket, and changing the one that is open. Neither touches the clone."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from rolling.errors import Refusal
from rolling.git import authorship, log, worktree
from rolling.git.history import Commit
from rolling.git.journal import Journal
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.languages.results import Command
from rolling.learner.evidence import EntryKind
from rolling.learner.state import State
from rolling.maps import bounds, resolver
from rolling.maps.fields import slug_of
from rolling.maps.model import DEPTHS, Hints, Lesson, Map, Mode
from rolling.maps.pointers import Locator, pointers
from rolling.masking import mask
from rolling.text import stems, unique
from rolling.tickets import work
from rolling.tickets.briefing import Briefing
from rolling.tickets.model import PREFIX, Ticket
from rolling.tutor import lessons
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.stack import LessonStack

_Guess = Optional[Callable[[], tuple[dict[str, Command], list[str]]]]
_MOST_LESSONS, _MOST_PATHS, _LONGEST_TITLE = 3, 50, 200


@dataclass
class TicketEdit:
    """What is left out stays as the ticket has it."""

    title: str | None
    text: str
    paths: list[str]
    base: str | None
    mode: Mode | None


@dataclass
class OpenedTicket:
    ticket: Ticket
    events: list[lessons.LessonEvent]
    precedents: list[Commit]
    companions: list[str]
    new: list[str]  # of its paths, those that name no file yet
    has_history: bool


def open_ticket(
    repo: Codebase,
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    wanted: TicketEdit,
    guess: _Guess,
) -> OpenedTicket:
    """`guess` gives the test commands of a clone that has no map, and the tests to leave out."""
    title = " ".join(mask(wanted.title or "").split())[:_LONGEST_TITLE]
    paths, known = _within_bounds(repo, wanted.paths), _known(learner.stack, title)
    if wanted.base and not repo.commit_of(wanted.base):
        raise Refusal(f"`{wanted.base}` is not a commit in this clone.", "Correct `--base`.")
    with lessons.pausing_for(journal, learner, known) as events:
        work.require_own_branch(repo)
        ticket = known.ticket if known and known.ticket else _new(repo, learner.state, title)
        briefing = _edit(repo, catalog, ticket, replace(wanted, paths=paths), guess)
        fresh = OpenLesson(ticket.slug, ticket.title, ticket.mode, Hints.ON_REQUEST, work=ticket)
        opened = known or fresh
        if opened.mode != ticket.mode:
            opened.mode, opened.assisted = ticket.mode, False
        learner.stack.lessons[:] = [
            *(entry for entry in learner.stack.lessons if entry is not opened),
            opened,
        ]
        opened.paused = False
        learner.stack.save()
    about = "" if known else ticket.about
    learner.record(ticket.slug, EntryKind.TICKET, f"in {ticket.mode} mode", about)
    found = briefing.precedents(), briefing.companions(), briefing.new, briefing.has_history
    return OpenedTicket(ticket, events, *found)


def _edit(
    repo: Codebase, catalog: Catalog, ticket: Ticket, wanted: TicketEdit, guess: _Guess
) -> Briefing:
    if wanted.base:  # a branch that has moved on stands for where this one left it
        base = repo.commit_of(wanted.base) or ""
        ticket.bases = log.first_parents(repo, repo.merge_base(base, "HEAD") or base, 30)
        ticket.marks = authorship.marks_between(repo, ticket.bases[0])
    ticket.text = mask(wanted.text.strip()) or ticket.text
    ticket.mode = wanted.mode or ticket.mode
    ticket.paths = wanted.paths or ticket.paths
    ticket.branch = repo.branch() or ""
    briefing = Briefing(CodeHistory(repo, ticket.base_in(repo)), ticket.paths, ticket.about)
    ticket.tests = briefing.tests()
    if resolver.locate(repo):
        ticket.lessons = covering(repo, catalog.map, [*briefing.files, *briefing.new], ticket.about)
    elif guess:
        ticket.commands, ticket.never_run = guess()
    return briefing


def current_work(repo: Codebase, map_: Map, stack: LessonStack, ticket: Ticket) -> work.Work:
    """Its work as it stands. From now on the ticket is on this branch."""
    before = replace(ticket)
    found = work.of(repo, map_, ticket)
    if ticket != before:
        stack.save()
    return found


def missed_companions(repo: Codebase, ticket: Ticket, changed: Collection[str]) -> list[str]:
    """Each changed file's own, since a habit of one would be drowned among several."""
    history = CodeHistory(repo, ticket.base_in(repo))
    sources = [path for path in changed if repo.kinds.of(path) in (Kind.SOURCE, Kind.SCHEMA)][:20]
    found = (path for file in sources for path in Briefing(history, [file]).companions())
    return [path for path in dict.fromkeys(found) if path not in changed]


def covering(repo: Codebase, map_: Map, paths: Collection[str], about: str) -> list[str]:
    """The lessons that point at these files, most narrowly first. Failing that, their region's."""
    locator = Locator(repo.root, [*repo.files(), *paths])
    wanted = set(paths)

    def claim(text: str) -> float:
        meant = (set(locator.paths(pointer)) for pointer in pointers(text))
        return sum(len(files & wanted) / len(files) for files in meant if files)

    def rank(lesson: Lesson) -> float:
        said = stems(" ".join([lesson.title, *lesson.topics])) & stems(about)
        usual = 1 if lesson.mode is Mode.WRITE else 0.5
        return math.sqrt(claim(lesson.account)) * (1 + len(said)) * usual

    ranks = {slug: rank(lesson) for slug, lesson in map_.lessons.items() if not lesson.check}
    found = sorted(filter(ranks.get, ranks), key=lambda slug: -ranks[slug])[:_MOST_LESSONS]
    return found or _first_of(map_, {name: claim(text) for name, text in map_.regions.items()})


def _first_of(map_: Map, claims: dict[str, float]) -> list[str]:
    inside = (one for one in map_.lessons.values() if claims[one.region] and not one.check)
    ranked = sorted(inside, key=lambda one: (-claims[one.region], DEPTHS.index(one.depth)))
    return [one.slug for one in ranked[:1]]


def _known(stack: LessonStack, title: str) -> OpenLesson | None:
    """The open or paused ticket of this title, or with no title the newest."""
    tickets = (one for one in reversed(stack.lessons) if one.ticket)
    found = next((one for one in tickets if title in ("", one.title)), None)
    if not found and not title:
        raise Refusal("No ticket is open.", "Open one with `--title`, or with `--issue`.")
    return found


def _new(repo: Codebase, state: State, title: str) -> Ticket:
    folder = state.tickets
    taken = {file.stem for file in (*folder.glob("*.json"), *folder.parent.glob("evidence/*"))}
    slug = unique(PREFIX + (slug_of(title)[:40].strip("-._") or "work"), taken)
    ticket = Ticket(
        f"{slug}-{time.time():.0f}", slug, title, log.first_parents(repo, repo.head(), 30)
    )
    ticket.protected = [path for path in worktree.status(repo).untracked if not is_code(path)]
    return ticket


def _within_bounds(repo: Codebase, paths: Sequence[str]) -> list[str]:
    if len(paths) > _MOST_PATHS:
        raise Refusal(f"A ticket takes at most {_MOST_PATHS} paths.", "Name their folders.")
    for path in paths:
        if reason := bounds.escape_reason(repo.root, path):
            raise Refusal(f"`{path}` {reason}.", "Give a path in the repository.")
    return list(dict.fromkeys(map(bounds.tidy, paths)))
