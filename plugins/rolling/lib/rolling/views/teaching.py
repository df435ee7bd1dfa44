"""What the tutor is told while a lesson is open: for its walkthrough, its exercise or its setup."""

from __future__ import annotations

import re
from itertools import islice

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.candidates import mining
from rolling.exercises.model import Exercise
from rolling.git import worktree
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.learner.state import State
from rolling.maps.model import Lesson, Map, Rung, Source
from rolling.maps.personal import Preflight
from rolling.text import as_code, clip, fitted, joined, listing, quoted, section, short
from rolling.tutor import accounts, route
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choice, Choices, has_exercise
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import HINTS
from rolling.views import activities, brief, material, progress, tickets
from rolling.views.context import ROOM, Context, lesson_with_link_titles, record
from rolling.views.guides import guide

UNREVIEWED = "No maintainer has reviewed this map, so call nothing a convention without showing it."
_SETUP = (
    "This is a setup lesson. Before you say anything of it, run `rolling verify --advance`, which "
    "closes it and opens the next if {} pass. If not, help with what failed, from "
    "`rolling context environment`. The repair is theirs, and /rolling:done checks again."
)


def lesson(repo: Codebase, catalog: Catalog, learner: Learner) -> Context:
    opened = learner.stack.require_lesson()
    if opened.ticket:
        return tickets.under_way(repo, catalog.map, learner, opened.ticket)
    this, map_, exercise = (
        lesson_with_link_titles(catalog, opened.slug),
        catalog.map,
        opened.exercise,
    )
    setup = bool(this.check and not map_.tasks_of(this.slug))
    heading = "The lesson" if map_.source is Source.PERSONAL else "The author's account"
    authors = {heading: this.account, "Rubric": this.rubric}
    authors["For the tutor alone"] = this.for_tutor
    rest = {"The learner": progress.about(learner.profile)}
    rest["So far in this lesson"] = record(learner.state, opened, 1500)
    if exercise:
        facts, now = _during(repo, learner.state, exercise)
        if exercise.rung is Rung.REVIEW:  # those notes may hold the answer
            authors["For the tutor alone"] = ""
        rest["Code to follow and to avoid"] = map_.corpus * (exercise.rung is Rung.ARCHITECT)
    elif setup and this.slug in learner.profile.satisfied:
        facts, now, rest = [], "Go through it with them.", rest | _environment(catalog.map)
    elif setup:
        facts, now = [], _SETUP.format(as_code(opened.checks) or "its checks")
    else:
        facts, now = _before(repo, catalog.map, learner, this)
    head = f"{_heading(this)} {HINTS[map_.hints]}"
    head += f"\n{UNREVIEWED}" * (map_.source is Source.PERSONAL)
    return [head, *fitted(ROOM - len(joined(*facts, now)), authors, rest), *facts], now


def environment(map_: Map) -> Context:
    now = "Give commands exactly as they are written. The learner runs those that change anything."
    return fitted(ROOM, _environment(map_)), now


def task(repo: Codebase, catalog: Catalog, learner: Learner) -> Context:
    opened = learner.stack.require_lesson()
    this = lesson_with_link_titles(catalog, opened.slug)
    tasks = [
        f"- {each.slug} ({each.mode or this.mode}, {rung}{', done before' if closed else ''}): "
        + short(" ".join(each.brief.split()), 120)
        for closed, rung, each in route.ladder(catalog.map, this, learner.profile)
    ]
    if opened.ticket:
        now = f"This is a ticket. For an exercise, open a lesson: {listing(opened.ticket.lessons)}."
    elif opened.exercise and opened.exercise.drafting:
        now = "A draft is open on this branch. Have the drafter finish it, or run `rolling cancel`."
    elif opened.exercise:
        now = (
            "An exercise is under way already. If they asked for a harder, an easier or another "
            "one, run `rolling begin` with that flag. If not, build nothing; load rolling:lesson."
        )
    else:
        now = _no_exercise(catalog.map, this) or _obstacle(repo) or "Run `rolling begin`."
    parts = [section("The author's tasks, in the order of choice", clip("\n".join(tasks), 4000))]
    return [_heading(this), *parts, section("Once it has begun", guide("present"))], now


def saved(repo: Codebase, map_: Map, learner: Learner, this: Lesson) -> str:
    """Its new pointers may have changed which exercise is first."""
    choices = Choices(repo, map_, learner, this)
    ahead = choices.offered(3)
    spoilers = material.spoilers(repo, [one.task for one in ahead])
    return joined("The lesson is saved.", spoilers, _offer(repo, map_, this, choices, ahead))


def _before(repo: Codebase, map_: Map, learner: Learner, this: Lesson) -> Context:
    choices = Choices(repo, map_, learner, this)
    ahead = choices.offered(3) if this.slug in map_.lessons else []
    spoilers = material.spoilers(repo, [one.task for one in ahead])
    facts, now = [section("To keep for the exercise", spoilers)], guide("walkthrough")
    if accounts.is_unwritten(map_, this):
        traps = section("Repairs that history shows here", _traps(repo, choices, this))
        return [*facts, traps], joined(now, guide("account"))
    return facts, joined(now, _offer(repo, map_, this, choices, ahead))


def _traps(repo: Codebase, choices: Choices, this: Lesson) -> str:
    """Not those that may be served, since a subject often gives its fix away."""
    served = tuple(filter(None, (one.task.fix for one in choices.offered(8))))
    found = mining.repairs(CodeHistory(repo), choices.paths)
    others = (one for one in found if not one.id.startswith((*served, *this.fixes)))
    others = (
        one for one in others if not re.search(r"(?i)pre-commit|\[bot|review|\bci\b", one.subject)
    )
    return quoted(
        "\n".join(f"{one.id[:10]} {short(one.subject, 120)}" for one in islice(others, 6))
    )


def _during(repo: Codebase, state: State, exercise: Exercise) -> Context:
    if exercise.drafting:
        return [], "An exercise is being drafted. Load rolling:task to finish it."
    facts, wording = [brief.present(repo, state, exercise)], activities.wording(exercise)
    if exercise.activity.watched:
        facts.append(
            f"For the tutor alone, the task's scope: {listing(exercise.assignment.scope)}."
        )
    if exercise.rung is Rung.ARCHITECT:
        facts.append(wording.history(repo, exercise))
    if not branch.is_on(repo, exercise):
        return facts, "The tree is not on the exercise's branch. Run `rolling resume` first."
    unless = (
        "If this conversation has presented it, or they are back, say where it stands and coach."
    )
    return facts, joined(f"{guide('present')} {unless}", wording.coaching)


def _offer(repo: Codebase, map_: Map, this: Lesson, choices: Choices, ahead: list[Choice]) -> str:
    if none := _no_exercise(map_, this):
        return f"Offer no exercise. {none}"
    lines = choices.lines(ahead[0]) if ahead else 0
    size = f", likely {brief.size(lines)}" * bool(lines)
    offer = f"End with one offer of an exercise{size}. On a yes, load `rolling:task`."
    return f"{offer} On a no, offer to close the lesson. {_obstacle(repo)}"


def _no_exercise(map_: Map, this: Lesson) -> str:
    if this.check and not has_exercise(map_, this):
        return "The learner gets the lesson's checks to pass, and /rolling:done runs them."
    if this.no_exercise_because:
        return f"This lesson has no exercise, so offer to close it. {this.no_exercise_because}"
    if map_.source is Source.PERSONAL and (Preflight.read(map_.folder).failed or not map_.commands):
        return (
            "The tests do not run here, which they have been told. They can review a past change "
            "instead: `rolling begin --review`. Once they have mended it, run `rolling draft`."
        )
    return "" if this.exercise else "This lesson has no exercise; /rolling:done closes it."


def _obstacle(repo: Codebase) -> str:
    try:
        worktree.require_settled(repo)
    except Refusal as refusal:
        return f"Tell the learner what stands in the way of an exercise: {refusal}"
    dirty = listing(branch.to_park(repo))
    return dirty and (
        f"There are uncommitted changes in {dirty}. Unless they have agreed to it already, say as "
        "you offer the exercise that these are parked meanwhile and put back exactly on return. "
        "Then use `rolling begin --park`."
    )


def _environment(map_: Map) -> dict[str, str]:
    safe = [shell for key, shell in map_.operations.items() if key not in map_.destructive]
    harmful = map_.destructive_shells
    lists = {"Checks": [*map_.commands.values()], "Operations": safe, "These destroy data": harmful}
    lines = (f"{title}: {listing((f'`{x}`' for x in xs), 99)}" for title, xs in lists.items() if xs)
    return {"Environment": map_.environment, "The map's commands": "\n".join(lines)}


def _heading(this: Lesson) -> str:
    return f"# {this.title}\n{this.slug}: {this.region}, {this.depth}, {this.mode} mode."
