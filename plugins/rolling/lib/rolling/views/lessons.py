"""What was done to lessons, and where that has left the learner."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rolling.exercises.branches import branch, pins
from rolling.exercises.model import Exercise
from rolling.git import parking, worktree
from rolling.git.refs import HEADS
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.learner.profile import Finish
from rolling.text import as_code, listing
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


def events(repo: Codebase, stack: LessonStack, done: list[LessonEvent]) -> str:
    return "\n".join(line for event in done for line in _event(repo, stack, event))


def _event(repo: Codebase, stack: LessonStack, event: LessonEvent) -> Iterator[str]:
    slug = event.lesson.slug
    exercise = event.lesson.exercise
    if event.refusal:
        yield f"`{event.lesson.detour_of}` stays paused. {event.refusal}"
        return
    paused = as_code(entry.slug for entry in stack.lessons)
    yield _HEADLINES[event.action].format(
        slug=slug, title=event.lesson.title, paused=paused, finish=_FINISHES.get(event.finish)
    )
    if event.lesson.ticket and event.action in (Action.CLOSED, Action.CANCELLED, Action.PAUSED):
        yield "The tree, the index and the branch are as you left them."
    if event.reason:
        yield event.reason
    elif event.unmet:
        yield f"It builds on {listing(event.unmet)}, not taken yet. That is no bar."
    if exercise and isinstance(event.move, branch.Arrival):
        yield from arrival(repo, event.move)
        yield f"You are on {exercise.branch}. {way_home(repo, exercise)}"
        if exercise.activity.watched:
            yield "A tutor that was watching starts the watch again."
        if again := as_code(exercise.operations.values()):
            yield f"If you have put your environment back since, run {again} again."
    elif exercise and isinstance(event.move, branch.Departure):
        yield from _homecoming(repo, exercise, event.move)
    elif exercise and isinstance(event.move, branch.OffBranchDeparture):
        yield " ".join(_off_branch(repo, exercise, event.move))
    if isinstance(event.move, branch.Arrival):
        yield from parked(repo)
    if event.next_rung:
        yield f"It has another exercise, at the rung `{event.next_rung}`: /rolling:next {slug}."


def parked(repo: Codebase) -> Iterator[str]:
    for work in (work for work in parking.everything(repo) if not parking.is_due(repo, work)):
        yield (
            f"Your uncommitted work on {listing(work.files, 4)} is parked, and comes back when you "
            f"return to {work.home_name}. Without the toolkit, run `{work.by_hand}` there."
        )


def way_home(repo: Codebase, exercise: Exercise) -> str:
    return f"The way home: `{branch.way_home(repo, exercise)}`."


def arrival(repo: Codebase, move: branch.Arrival) -> Iterator[str]:
    yield from _rescued(move.rescued)
    if move.untracked:
        yield (
            "These untracked files are yours and not the exercise's, so they stay where they are "
            f"and out of its commits: {listing(move.untracked, 5)}. `git add -A` would commit them."
        )
    if differ := _environment_files(repo, move.changes):
        yield f"These differ from today's, so what is installed may not match: {differ}."
    if (overview := move.changes.get(repo.maps[-1] + "map.md")) and not overview.new:
        yield (
            "This exercise began before the map was committed, so its branch has none. `verify` "
            "and `close` work. For the tutor's help, `rolling cancel` and begin again."
        )


def kept_work(exercise: Exercise, move: branch.Departure) -> Iterator[str]:
    if move.tip == exercise.base:
        gone = ", so it is not kept" * (exercise.ref in move.to.drop_refs)
        yield f"Nothing was changed on {exercise.branch}{gone}."
    elif move.tip:
        yield f"Your work is kept on the branch {exercise.branch}."
    elif move.work.changes:
        yield f"The draft is set aside as {pins.draft(exercise)}."
    if move.tip and (new := [p for p in move.work.status.untracked if p in move.work.changes]):
        yield f"New files went with it: {listing(new)}."
    if home_files := listing(move.committed_home_files):
        yield f"These stay in the tree, and a commit of yours there has them: {home_files}."
    if move.anonymous:
        yield "Git has no name and email for you, so the commit is by Rolling Start."
    yield from left_behind(move.work.status)


def exchanged(left: LessonEvent) -> Iterator[str]:
    if left.lesson.exercise and isinstance(left.move, branch.Departure):
        yield " ".join(
            ["The exercise before it is over.", *kept_work(left.lesson.exercise, left.move)]
        )


def _homecoming(repo: Codebase, exercise: Exercise, move: branch.Departure) -> Iterator[str]:
    ref, home = move.to.ref, exercise.home_ref
    where = ref.removeprefix(HEADS) if ref else f"commit {move.to.commit[:12]}, where you began"
    yield f"You are back on {where}."
    yield from kept_work(exercise, move)
    if home and not ref:
        why = "is checked out in another worktree" if repo.commit_of(home) else "is gone"
        yield f"The branch {home.removeprefix(HEADS)} {why}, so HEAD is detached."
    if ran := as_code(exercise.operations.values()):
        yield f"The exercise ran {ran} on its own code. Run that again to suit today's."


def _off_branch(
    repo: Codebase, exercise: Exercise, move: branch.OffBranchDeparture
) -> Iterator[str]:
    yield "The tree was not touched."
    yield from _rescued(move.rescued)
    if repo.commit_of(exercise.ref):
        yield f"What was committed is on {exercise.branch}."
    if move.missing:
        yield f"So are files that you had before it: {listing(move.missing)}."
        yield f"`git restore --source {exercise.branch} PATH` brings one back."
    if repo.position() != exercise.home:
        if verb := worktree.under_way(repo):
            yield f"Finish the {verb} before you leave, or give it up: `{worktree.way_out(verb)}`."
        yield way_home(repo, exercise)


def _rescued(commit: str | None) -> Iterator[str]:
    if commit:
        yield f"Your commit {commit[:10]} was on no branch, so it now has one: {pins.kept(commit)}."


def _environment_files(repo: Codebase, paths: Iterable[str]) -> str:
    return listing(
        (path for path in paths if repo.kinds.of(path) in (Kind.DEPENDENCIES, Kind.SCHEMA)), 5
    )
