"""What the tutor is told while a lesson is open: for its walkthrough, its exercise or its setup."""

from __future__ import annotations

import re
from collections.abc import Callable

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.candidates import mining
from rolling.exercises.model import Exercise
from rolling.git import worktree
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.learner.state import State
from rolling.maps.model import Lesson, Map, Rung, Source, Task
from rolling.maps.personal import Preflight
from rolling.masking import mask
from rolling.recording import lesson_flows
from rolling.recording.model import name_of, symbol_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import as_code, clip, fitted, joined, listing, quoted, section, short
from rolling.tutor import accounts, route
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choice, Choices, has_exercise
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import HINTS
from rolling.views import activities, brief, material, progress, rubrics, tickets
from rolling.views.context import ROOM, Context, lesson_with_link_titles, recent_evidence
from rolling.views.guides import guide

UNREVIEWED = "No maintainer has reviewed this map, so call nothing a convention without showing it."
_SETUP = (
    "This is a setup lesson. Before you say anything of it, run `rolling verify --advance`, which "
    "closes it and opens the next if {} pass. If not, help with what failed, from "
    "`rolling context environment`. The repair is theirs, and /rolling:done checks again."
)
_MOST_CHOICES_UNNAMED = 8  # The subjects of this many likely exercises are not shown.
_MOST_REPAIRS = 6
_LONGEST_SUBJECT = 64
# This matches the subject of a commit that only answers a bot, a review or CI.
_HOUSEKEEPING = r"(?i)pre-commit|\[bot|review|\bci\b"
# This describes a lesson's flow, given the functions and the places that its exercise is in.
FlowText = Callable[[Lesson, set[str], list[material.Spoiler]], str]


def lesson(repo: Codebase, catalog: Catalog, learner: Learner, flow: FlowText) -> Context:
    """Return the context for teaching the open lesson, at whatever step it has reached."""
    opened = learner.stack.require_lesson()
    if opened.ticket:
        return tickets.under_way(repo, catalog.map, learner, opened.ticket)
    current = lesson_with_link_titles(catalog, opened.slug)
    map_ = catalog.map
    exercise = opened.exercise
    is_setup = bool(current.check and not map_.tasks_of(current.slug))
    is_personal = map_.source is Source.PERSONAL

    account_title = "The lesson" if is_personal else "The author's account"
    lesson_texts = {
        account_title: current.account,
        "Rubric": current.rubric,
        "For the tutor alone": current.for_tutor,
    }
    background = {
        "The learner": progress.about(learner.profile),
        "So far in this lesson": recent_evidence(learner.state, opened, limit=1500),
    }
    facts: list[str] = []
    if exercise:
        facts, now = _during_exercise(repo, learner.state, exercise)
        lesson_texts["Rubric"] = rubrics.for_learner(repo, map_, current, exercise)
        now = joined(now, activities.diff_talk(exercise.assignment, learner.profile))
        if exercise.rung is Rung.REVIEW:
            lesson_texts["For the tutor alone"] = ""  # These notes may hold the answer.
        is_design = exercise.rung is Rung.ARCHITECT
        background["Code to follow and to avoid"] = map_.corpus if is_design else ""
    elif is_setup and current.slug in learner.profile.satisfied:
        now = "Go through it with them."
        background.update(_environment_texts(map_))
    elif is_setup:
        now = _SETUP.format(as_code(opened.checks) or "its checks")
    else:
        facts, now = _walkthrough(repo, catalog, learner, current, flow)
        if current.exercise and not opened.detour_of:
            del lesson_texts["Rubric"]  # `begin` and the review each give it.

    heading = f"{_heading(current, learner)} {HINTS[map_.hints]}"
    if is_personal:
        heading += f"\n{UNREVIEWED}"
    room = ROOM - len(joined(*facts, now))
    return [heading, *fitted(room, lesson_texts, background), *facts], now


def environment(map_: Map) -> Context:
    """Return the context for helping with setup: the author's notes and the map's commands."""
    now = "Give commands exactly as they are written. The learner runs those that change anything."
    return fitted(ROOM, _environment_texts(map_)), now


def task(repo: Codebase, catalog: Catalog, learner: Learner) -> Context:
    """Return the context for beginning an exercise in the open lesson."""
    opened = learner.stack.require_lesson()
    current = lesson_with_link_titles(catalog, opened.slug)
    rows = []
    for was_done, rung, authored in route.ladder(catalog.map, current, learner.profile):
        details = f"{authored.mode or current.mode}, {rung}"
        if was_done:
            details += ", done before"
        summary = short(" ".join(authored.brief.split()), limit=120)
        rows.append(f"- {authored.slug} ({details}): {summary}")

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
        now = _why_no_exercise(catalog.map, current) or _obstacle(repo) or "Run `rolling begin`."
    parts = [
        _heading(current, learner),
        section("The author's tasks, in the order of choice", clip("\n".join(rows), limit=4000)),
        section("Once it has begun", guide("present")),
    ]
    return parts, now


def saved(repo: Codebase, map_: Map, learner: Learner, current: Lesson) -> str:
    """Confirm that a lesson is saved, and say what to keep for its exercise and how to offer it."""
    choices = Choices(repo, map_, learner, current)
    chosen = choices.plan()
    spoilers = material.spoilers(repo, [chosen.task] if chosen else [])
    return joined("The lesson is saved.", spoilers, _offer(repo, map_, current, choices, chosen))


def _walkthrough(
    repo: Codebase, catalog: Catalog, learner: Learner, current: Lesson, flow: FlowText
) -> Context:
    """Return what the tutor needs before any exercise has begun. The exercise is chosen first."""
    map_ = catalog.map
    choices = Choices(repo, map_, learner, current)
    chosen = None if catalog.is_written_detour(current) else choices.plan()
    places = material.places_taken_out(repo, chosen.task) if chosen else []
    facts = [
        flow(current, material.names_taken_out(repo, chosen.task) if chosen else set(), places),
        section("To keep for the exercise", material.warning([places])),
    ]
    if accounts.is_unwritten(map_, current):
        repairs = _past_repairs(repo, choices, current)
        facts.append(section("Repairs that history shows here", repairs))
        ending = guide("account")
    else:
        ending = _offer(repo, map_, current, choices, chosen)
    return facts, joined(guide("walkthrough"), ending)


def _past_repairs(repo: Codebase, choices: Choices, current: Lesson) -> str:
    """List commits that repaired the lesson's code.

    Any that may become an exercise is left out, since a subject often gives its fix away.
    """
    likely_fixes = choices.likely_commits(_MOST_CHOICES_UNNAMED)
    flow = Question(Reach(repo, None), " ".join(map(name_of, current.steps)))
    reserved = (*likely_fixes, *current.fixes)
    repairs = []
    for commit in mining.repairs(CodeHistory(repo), choices.paths):
        if not commit.id.startswith(reserved) and not re.search(_HOUSEKEEPING, commit.subject):
            repairs.append(commit)
    if flow.terms:  # A flow's files hold much else.
        fitting = flow.best_names(flow.score_names(commit.subject for commit in repairs))
        repairs = [commit for commit in repairs if commit.subject in fitting]
    rows = [f"{each.id[:10]} {short(each.subject, limit=120)}" for each in repairs[:_MOST_REPAIRS]]
    return quoted("\n".join(rows))


def _during_exercise(repo: Codebase, state: State, exercise: Exercise) -> Context:
    """Return what the tutor needs to present an exercise and to coach."""
    if exercise.drafting:
        return [], "An exercise is being drafted. Load rolling:task to finish it."
    facts = [brief.present(repo, state, exercise)]
    wording = activities.wording(exercise)
    if exercise.rung is Rung.ARCHITECT:
        facts.append(wording.history(repo, exercise))
    if not branch.is_on(repo, exercise):
        return facts, "The tree is not on the exercise's branch. Run `rolling resume` first."
    now = (
        f"{guide('present')} "
        "If this conversation has presented it, or they are back, say where it stands and coach."
    )
    return facts, joined(now, wording.coaching)


def _offer(
    repo: Codebase, map_: Map, current: Lesson, choices: Choices, chosen: Choice | None
) -> str:
    """Say whether and how to offer an exercise at the end of the walkthrough."""
    reason = _why_no_exercise(map_, current)
    if reason:
        return f"Offer no exercise. {reason}"
    lines = choices.lines(chosen) if chosen else 0
    size = f", likely {brief.size(lines)}" if lines else ""
    offer = f"End with one offer of an exercise{size}. On a yes, load `rolling:task`."
    offer += f" On a no, offer to close the lesson. {_obstacle(repo)}"
    return joined(offer, _topic(repo, current, chosen.task) if chosen else "")


def _topic(repo: Codebase, current: Lesson, task: Task) -> str:
    """Say what a mined exercise is about. A hunt's topic would give its place away."""
    if task.file or task.hunt:
        return ""
    if task.rebuild:
        return f"Say that it is to rebuild `{symbol_of(task.rebuild)}`."
    if not task.fix:
        return ""
    subject = short(mask(repo.message(task.fix)).partition("\n")[0], _LONGEST_SUBJECT)
    main = lesson_flows.main_function(WorkingFiles(repo.root), current)
    rebuild = f" or a rebuild of `{name_of(main)}`" if main else ""
    return (
        f"Name its topic, not its cure. If off their goal, offer a bug hunt{rebuild}.\n"
        f"{quoted(subject)}"
    )


def _why_no_exercise(map_: Map, current: Lesson) -> str:
    """Say why the lesson has no exercise, or return nothing if it can have one."""
    if current.check and not has_exercise(map_, current):
        return "The learner gets the lesson's checks to pass, and /rolling:done runs them."
    if current.no_exercise_because:
        return f"This lesson has no exercise, so offer to close it. {current.no_exercise_because}"
    if map_.source is Source.PERSONAL and (Preflight.read(map_.folder).failed or not map_.commands):
        return (
            "The tests do not run here, which they have been told. They can review a past change "
            "instead: `rolling begin --review`. Once they have mended it, run `rolling draft`."
        )
    if not current.exercise:
        return "This lesson has no exercise; /rolling:done closes it."
    return ""


def _obstacle(repo: Codebase) -> str:
    """Say what in the clone stands in the way of an exercise, if anything does."""
    try:
        worktree.require_settled(repo)
    except Refusal as refusal:
        return f"Tell the learner what stands in the way of an exercise: {refusal}"
    dirty = listing(branch.to_park(repo))
    if not dirty:
        return ""
    return (
        f"There are uncommitted changes in {dirty}. Unless they have agreed to it already, say as "
        "you offer the exercise that these are parked meanwhile and put back exactly on return. "
        "Then use `rolling begin --park`."
    )


def _environment_texts(map_: Map) -> dict[str, str]:
    """Return the author's notes on the environment, and the map's commands, by title."""
    safe = [shell for key, shell in map_.operations.items() if key not in map_.destructive]
    shells_by_title = {
        "Checks": list(map_.commands.values()),
        "Operations": safe,
        "These destroy data": map_.destructive_shells,
    }
    lines = []
    for title, shells in shells_by_title.items():
        if shells:
            commands = [f"`{shell}`" for shell in shells]
            lines.append(f"{title}: {listing(commands, most=99)}")
    return {"Environment": map_.environment, "The map's commands": "\n".join(lines)}


def _heading(current: Lesson, learner: Learner) -> str:
    exercise = learner.stack.require_lesson().exercise
    mode = exercise.mode if exercise else learner.profile.mode or current.mode
    details = f"{current.region}, {current.depth}, {mode} mode"
    return f"# {current.title}\n{current.slug}: {details}."
