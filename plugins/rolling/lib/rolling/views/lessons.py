"""Describes lesson events, such as opening or pausing, and which branch the learner is now on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rolling.exercises.branches import branch, pins
from rolling.exercises.model import Exercise
from rolling.git import parking, worktree
from rolling.git.refs import HEADS
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.learner.profile import Finish
from rolling.text import as_code, counted, listing
from rolling.tutor.lessons import Action, LessonEvent
from rolling.tutor.stack import LessonStack
from rolling.views.diffs import left_behind

_HEADLINES = {
    Action.OPENED: "Opened `{slug}`: {title}.",
    Action.OPEN_ALREADY: "`{slug}` is open already.",
    Action.SKIPPED: "Marked `{slug}` as already known.",
    Action.PAUSED: "Paused `{slug}`. /rolling:next resumes it.",
    Action.RESUMED: "Resumed `{slug}`: {title}.",
    Action.CLOSED: "Closed `{slug}`: {finish}. `/rolling:next {slug}` opens it again.",
    Action.CANCELLED: "Cancelled `{slug}`. Nothing was marked.",
    Action.LEFT_PAUSED: "Still paused: {paused}.",
}
_FINISHES: dict[Finish | None, str] = {
    Finish.SOLVED: "solved",
    Finish.HELPED: "passed with help",
    Finish.ATTEMPTED: "attempted, with no pass on the work as it was closed",
    Finish.READ: "read",
}


def events(repo: Codebase, stack: LessonStack, lesson_events: list[LessonEvent]) -> str:
    """Describe what a command did to lessons, a line for each fact."""
    lines: list[str] = []
    for event in lesson_events:
        lines += _describe_event(repo, stack, event)
    return "\n".join(lines)


def with_catches(mark: str, catches: int) -> str:
    """Return a lesson's mark, and beside it how many things the tutor had to catch, if any."""
    return f"{mark}; the tutor caught {counted(catches, 'thing')}" if catches else mark


def _describe_event(repo: Codebase, stack: LessonStack, event: LessonEvent) -> Iterator[str]:
    slug = event.lesson.slug
    if event.refusal:
        yield f"`{event.lesson.detour_of}` stays paused. {event.refusal}"
        return
    paused = as_code(entry.slug for entry in stack.lessons)
    finish = with_catches(_FINISHES.get(event.finish, ""), event.catches)
    yield _HEADLINES[event.action].format(
        slug=slug, title=event.lesson.title, paused=paused, finish=finish
    )
    if event.lesson.ticket and event.action in (Action.CLOSED, Action.CANCELLED, Action.PAUSED):
        yield "The tree, the index and the branch are as you left them."
    if event.reason:
        yield event.reason
    elif event.unmet:
        yield f"It builds on {listing(event.unmet)}, not taken yet. That is no bar."
    if event.lesson.exercise:
        yield from _describe_move(repo, event.lesson.exercise, event)
    if isinstance(event.move, branch.Arrival):
        yield from parked(repo)
    if event.next_rung:
        yield f"It has another exercise, at the rung `{event.next_rung}`: /rolling:next {slug}."


def _describe_move(repo: Codebase, exercise: Exercise, event: LessonEvent) -> Iterator[str]:
    """Describe the event's move to or from the exercise's branch, if it made one."""
    if isinstance(event.move, branch.Arrival):
        yield from arrival(repo, event.move)
        yield f"You are on {exercise.branch}. {way_home(repo, exercise)}"
        if exercise.activity.watched:
            yield "A tutor that was watching starts the watch again."
        operations = as_code(exercise.operations.values())
        if operations:
            yield f"If you have put your environment back since, run {operations} again."
    elif isinstance(event.move, branch.Departure):
        yield from _back_home(repo, exercise, event.move)
    elif isinstance(event.move, branch.OffBranchDeparture):
        yield " ".join(_off_branch(repo, exercise, event.move))


def parked(repo: Codebase) -> Iterator[str]:
    """Yield a note on each piece of uncommitted work that stays parked."""
    for work in parking.everything(repo):
        if parking.is_due(repo, work):
            continue
        yield (
            f"Your uncommitted work on {listing(work.files, most=4)} is parked, and comes back "
            f"when you return to {work.home_name}. Without the toolkit, run `{work.by_hand}` there."
        )


def way_home(repo: Codebase, exercise: Exercise) -> str:
    """Say how to leave the exercise's branch with plain git."""
    return f"The way home: `{branch.way_home(repo, exercise)}`."


def arrival(repo: Codebase, move: branch.Arrival) -> Iterator[str]:
    """Yield what the learner should know on coming to an exercise's branch."""
    yield from _rescued(move.rescued)
    if move.untracked:
        untracked = listing(move.untracked, most=5)
        yield (
            "These untracked files are yours and not the exercise's, so they stay where they are "
            f"and out of its commits: {untracked}. `git add -A` would commit them."
        )
    differing = _environment_files(repo, move.changes)
    if differing:
        yield f"These differ from today's, so what is installed may not match: {differing}."
    map_change = move.changes.get(repo.maps[-1] + "map.md")
    if map_change and not map_change.new:
        yield (
            "This exercise began before the map was committed, so its branch has none. `verify` "
            "and `close` work. For the tutor's help, `rolling cancel` and begin again."
        )


def kept_work(exercise: Exercise, move: branch.Departure) -> Iterator[str]:
    """Say what became of the learner's work when they left the exercise."""
    if move.tip == exercise.base:
        ending = ", so it is not kept" if exercise.ref in move.to.drop_refs else ""
        yield f"Nothing was changed on {exercise.branch}{ending}."
    elif move.tip:
        yield f"Your work is kept on the branch {exercise.branch}."
    elif move.work.changes:
        yield f"The draft is set aside as {pins.draft(exercise)}."
    if move.tip:
        new_files = [path for path in move.work.status.untracked if path in move.work.changes]
        if new_files:
            yield f"New files went with it: {listing(new_files)}."
    home_files = listing(move.committed_home_files)
    if home_files:
        yield f"These stay in the tree, and a commit of yours there has them: {home_files}."
    if move.anonymous:
        yield "Git has no name and email for you, so the commit is by Rolling Start."
    yield from left_behind(move.work.status)


def exchanged(event: LessonEvent) -> Iterator[str]:
    """Say what became of an exercise that was given up for another."""
    if event.lesson.exercise and isinstance(event.move, branch.Departure):
        notes = kept_work(event.lesson.exercise, event.move)
        yield " ".join(["The exercise before it is over.", *notes])


def _back_home(repo: Codebase, exercise: Exercise, move: branch.Departure) -> Iterator[str]:
    """Say where the learner is after leaving the exercise, and where their work is."""
    ref = move.to.ref
    home = exercise.home_ref
    place = ref.removeprefix(HEADS) if ref else f"commit {move.to.commit[:12]}, where you began"
    yield f"You are back on {place}."
    yield from kept_work(exercise, move)
    if home and not ref:
        reason = "is checked out in another worktree" if repo.commit_of(home) else "is gone"
        yield f"The branch {home.removeprefix(HEADS)} {reason}, so HEAD is detached."
    operations = as_code(exercise.operations.values())
    if operations:
        yield f"The exercise ran {operations} on its own code. Run that again to suit today's."


def _off_branch(
    repo: Codebase, exercise: Exercise, move: branch.OffBranchDeparture
) -> Iterator[str]:
    """Describe the end of an exercise whose branch the learner had already left."""
    yield "The tree was not touched."
    yield from _rescued(move.rescued)
    if repo.commit_of(exercise.ref):
        yield f"What was committed is on {exercise.branch}."
    if move.missing:
        yield f"So are files that you had before it: {listing(move.missing)}."
        yield f"`git restore --source {exercise.branch} PATH` brings one back."
    if repo.position() != exercise.home:
        verb = worktree.under_way(repo)
        if verb:
            yield f"Finish the {verb} before you leave, or give it up: `{worktree.way_out(verb)}`."
        yield way_home(repo, exercise)


def _rescued(commit: str | None) -> Iterator[str]:
    """Say which branch now keeps a commit that was on none, if there was one."""
    if commit:
        yield f"Your commit {commit[:10]} was on no branch, so it now has one: {pins.kept(commit)}."


def _environment_files(repo: Codebase, paths: Iterable[str]) -> str:
    """List the paths that declare dependencies or a database's schema."""
    files = [path for path in paths if repo.kinds.of(path) in (Kind.DEPENDENCIES, Kind.SCHEMA)]
    return listing(files, most=5)
