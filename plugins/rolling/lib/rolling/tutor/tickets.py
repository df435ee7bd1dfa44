"""Opening a ticket, and changing the one that is open. Neither touches the clone."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from rolling.errors import Refusal
from rolling.git import authorship, log, worktree
from rolling.git.journal import Journal
from rolling.languages import is_code
from rolling.languages.codebase import Codebase
from rolling.languages.project import Guess
from rolling.languages.results import Command
from rolling.languages.suites import choice, risks
from rolling.languages.tracked import TrackedProject
from rolling.learner.evidence import EntryKind
from rolling.learner.state import State
from rolling.maps import bounds, resolver
from rolling.maps.fields import slug_of
from rolling.maps.model import DEPTHS, Hints, Map, Mode
from rolling.maps.pointers import Locator, pointers
from rolling.masking import mask
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import stems, unique
from rolling.tickets import points, work
from rolling.tickets.briefing import Briefing, prepare
from rolling.tickets.model import PREFIX, Ticket
from rolling.tutor import lessons
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.stack import LessonStack

# A callback that guesses the test commands and `never-run` patterns of a clone with no map.
_Guess = Callable[[], tuple[dict[str, Command], list[str]]]
_MOST_LESSONS = 3
_MOST_PATHS = 50
_MOST_BASES = 30
_LONGEST_TITLE = 200
_LONGEST_SLUG = 40  # characters taken from the title


@dataclass
class TicketEdit:
    """The changes to make to a ticket. What is left empty stays as the ticket has it."""

    title: str | None
    text: str
    paths: list[str]
    base: str | None
    mode: Mode | None
    points: Sequence[str] = ()  # the tutor's own, to add

    @property
    def changes_the_work(self) -> bool:
        return bool(self.text.strip() or self.paths or self.base)

    @property
    def only_adds_points(self) -> bool:
        return bool(self.points) and not (self.title or self.mode or self.changes_the_work)


@dataclass
class OpenedTicket:
    """A ticket that has been opened or edited, with its briefing."""

    ticket: Ticket
    events: list[lessons.LessonEvent]
    briefing: Briefing
    working: WorkingFiles  # the files that the briefing was made from


def open_ticket(
    repo: Codebase,
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    edit: TicketEdit,
    guess: _Guess | None,
) -> OpenedTicket:
    """Open a new ticket, or edit and resume the one on the stack that has this title."""
    title = " ".join(mask(edit.title or "").split())[:_LONGEST_TITLE]
    edit = replace(edit, paths=_checked_paths(repo, edit.paths))
    existing = _find_on_stack(learner.stack, title)
    if edit.base and not repo.commit_of(edit.base):
        raise Refusal(f"`{edit.base}` is not a commit in this clone.", "Correct `--base`.")
    with lessons.pausing_for(journal, learner, existing) as events:
        work.require_own_branch(repo)
        if existing and existing.ticket:
            ticket = existing.ticket
        else:
            ticket = _new_ticket(repo, learner.state, title)
            ticket.mode = learner.profile.mode or ticket.mode
        _apply_edit(repo, ticket, edit)
        reach = Reach(repo, catalog.map.never_run)
        briefing = prepare(reach, ticket)
        _keep_briefing(repo, catalog, ticket, briefing, guess)
        # Asking for the briefing again must not change the points that were raised.
        if edit.changes_the_work or not ticket.points:
            points.renew(repo, ticket, briefing)
        points.add(ticket, edit.points)
        opened = existing
        if not opened:
            opened = OpenLesson(ticket.slug, ticket.title, ticket.mode, Hints.ON_REQUEST)
            opened.work = ticket
        if opened.mode != ticket.mode:
            opened.mode = ticket.mode
            opened.assisted = False
        learner.stack.make_current(opened)
        learner.stack.save()
    about = "" if existing else ticket.about
    learner.record(ticket.slug, EntryKind.TICKET, f"in {ticket.mode} mode", about)
    return OpenedTicket(ticket, events, briefing, reach.working)


def guessed_commands(repo: Codebase) -> tuple[list[Guess], list[str]]:
    """Return the test commands and the tests never to run, for a ticket in a clone with no map."""
    # With no map, the clone's own kinds are a draft's too, and the ticket has worked them out.
    project = TrackedProject(repo.root, repo.kinds, repo.files(repo.head()))
    return choice.test_commands(project), risks.never_run(project)


def add_points(stack: LessonStack, texts: Sequence[str]) -> Ticket:
    """Keep points of the tutor's with the newest ticket, and return that."""
    entry = _find_on_stack(stack, title="")
    assert entry and entry.ticket
    points.add(entry.ticket, texts)
    stack.save()
    return entry.ticket


def current_work(repo: Codebase, map_: Map, stack: LessonStack, ticket: Ticket) -> work.Work:
    """Return a ticket's work as it stands, and store that the ticket is now on this branch."""
    before = replace(ticket)
    ticket_work = work.of(repo, map_, ticket)
    if ticket != before:
        stack.save()
    return ticket_work


def covering(repo: Codebase, map_: Map, paths: Collection[str], about: str) -> list[str]:
    """Return the lessons that point at these files most narrowly, or else one of their region's."""
    locator = Locator(repo.root, [*repo.files(), *paths])
    teaching = [lesson for lesson in map_.lessons.values() if not lesson.check]
    scores = {}
    for lesson in teaching:
        shared_words = stems(" ".join([lesson.title, *lesson.topics])) & stems(about)
        score = math.sqrt(_overlap(locator, lesson.account, paths)) * (1 + len(shared_words))
        if lesson.mode is not Mode.WRITE:
            score /= 2
        if score:
            scores[lesson.slug] = score
    if scores:
        return sorted(scores, key=lambda slug: -scores[slug])[:_MOST_LESSONS]

    overlaps = {name: _overlap(locator, text, paths) for name, text in map_.regions.items()}
    nearby = [lesson for lesson in teaching if overlaps[lesson.region]]
    if not nearby:
        return []
    best = min(nearby, key=lambda lesson: (-overlaps[lesson.region], DEPTHS.index(lesson.depth)))
    return [best.slug]


def _overlap(locator: Locator, text: str, paths: Collection[str]) -> float:
    """Add up, for each pointer in a text, the share of its files that are among `paths`."""
    shares = []
    for pointer in pointers(text):
        files = set(locator.paths(pointer))
        if files:
            shares.append(len(files.intersection(paths)) / len(files))
    return sum(shares)


def _apply_edit(repo: Codebase, ticket: Ticket, edit: TicketEdit) -> None:
    if edit.base:
        base = repo.commit_of(edit.base) or ""
        # If the base branch has moved on, use the commit where this branch forked from it.
        fork = repo.merge_base(base, "HEAD") or base
        ticket.bases = log.first_parents(repo, fork, _MOST_BASES)
        ticket.marks = authorship.marks_between(repo, ticket.bases[0])
    ticket.text = mask(edit.text.strip()) or ticket.text
    ticket.mode = edit.mode or ticket.mode
    ticket.paths = edit.paths or ticket.paths
    ticket.branch = repo.branch() or ""


def _keep_briefing(
    repo: Codebase, catalog: Catalog, ticket: Ticket, briefing: Briefing, guess: _Guess | None
) -> None:
    """Store a ticket's tests, and its lessons or, with no map, its commands."""
    # `verify` runs these, so those of paths that were only guessed are left out.
    ticket.tests = briefing.tests if ticket.paths else []
    if resolver.locate(repo):
        ticket.lessons = covering(repo, catalog.map, [*briefing.files, *briefing.new], ticket.about)
    elif guess:
        ticket.commands, ticket.never_run = guess()


def _find_on_stack(stack: LessonStack, title: str) -> OpenLesson | None:
    """Return the open or paused ticket that has this title or, with no title, the newest."""
    for entry in reversed(stack.lessons):
        if entry.ticket and (not title or entry.title == title):
            return entry
    if not title:
        raise Refusal("No ticket is open.", "Open one with `--title`, or with `--issue`.")
    return None


def _new_ticket(repo: Codebase, state: State, title: str) -> Ticket:
    taken = {file.stem for file in state.tickets.glob("*.json")}
    taken.update(file.stem for file in state.tickets.parent.glob("evidence/*"))
    name = slug_of(title)[:_LONGEST_SLUG].strip("-._") or "work"
    slug = unique(PREFIX + name, taken)
    return Ticket(
        id=f"{slug}-{time.time():.0f}",
        slug=slug,
        title=title,
        bases=log.first_parents(repo, repo.head(), _MOST_BASES),
        protected=[path for path in worktree.status(repo).untracked if not is_code(path)],
    )


def _checked_paths(repo: Codebase, paths: Sequence[str]) -> list[str]:
    """Return the paths tidied and without repeats. Refuse too many, or one outside the clone."""
    if len(paths) > _MOST_PATHS:
        raise Refusal(f"A ticket takes at most {_MOST_PATHS} paths.", "Name their folders.")
    for path in paths:
        reason = bounds.escape_reason(repo.root, path)
        if reason:
            raise Refusal(f"`{path}` {reason}.", "Give a path in the repository.")
    return list(dict.fromkeys(bounds.tidy(path) for path in paths))
