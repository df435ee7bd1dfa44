"""Going onto an exercise's branch, and coming home with the work kept on it."""

from __future__ import annotations

import re
import shlex
import time
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from rolling.errors import Refusal
from rolling.exercises import ownership, pins, starts
from rolling.exercises.model import Exercise
from rolling.git import trees, worktree
from rolling.git.journal import Journal, Switch
from rolling.git.repo import Repo
from rolling.languages import kind
from rolling.text import listing

State = Callable[[], dict[str, Any]]  # called last, once the exercise has been filled in
HEADS = "refs/heads/"
_OURS = re.compile(r"refs/heads/rolling(-start)?/.+-\d{8}-\d{6}(-\d+)?")


def is_ours(ref: str) -> bool:
    return bool(_OURS.fullmatch(ref))


def require_home(repo: Repo) -> None:
    if is_ours(ref := repo.branch() or ""):
        raise Refusal(
            f"You are on {ref.removeprefix(HEADS)}, which is another exercise's branch.",
            "Go back to your own branch with `git switch`, then try again.",
        )
    worktree.require_clean(repo)


def require_free(repo: Repo, exercise: Exercise) -> None:
    if worktree.is_taken(repo, HEADS + exercise.branch):
        raise Refusal(
            f"The branch {exercise.branch} is checked out in another worktree.",
            "Switch that worktree to another branch, then try again.",
        )


def is_on(repo: Repo, exercise: Exercise) -> bool:
    return repo.branch() == HEADS + exercise.branch


def has_strayed(repo: Repo, exercise: Exercise) -> bool:
    """Whether HEAD is on an offshoot of the exercise or on no branch, which would be no home."""
    if repo.position() == (exercise.home_ref or exercise.home_commit):
        return False
    return not repo.branch() or repo.is_ancestor(exercise.base, "HEAD")


def work(repo: Repo, exercise: Exercise) -> worktree.Snapshot:
    if not is_on(repo, exercise):
        worktree.require_settled(repo)
        raise Refusal(
            f"The exercise is on the branch {exercise.branch}, and this tree is not.",
            f"Get back with `rolling resume`, or with `git switch {exercise.branch}`.",
        )
    found = worktree.status(repo)
    strangers = set(ownership.strangers(repo, exercise, found.untracked))
    found.untracked = [path for path in found.untracked if path not in strangers]
    return worktree.snapshot(repo, exercise.base, exercise.protected, found)


def work_to_check(repo: Repo, exercise: Exercise) -> worktree.Snapshot:
    found = work(repo, exercise)
    worktree.require_settled(repo)
    ownership.require_unsolved(repo, exercise)
    return found


def way_home(repo: Repo, exercise: Exercise) -> str:
    """A git command that works, even if the branch is gone or another worktree has it."""
    ref = exercise.home_ref
    if ref and (not repo.commit_of(ref) or worktree.is_taken(repo, ref)):
        ref = None
    where = shlex.quote(ref.removeprefix(HEADS)) if ref else f"--detach {exercise.home_commit[:12]}"
    return f"git switch {where} --no-overwrite-ignore"


def name_anew(repo: Repo, exercise: Exercise, lesson: str) -> None:
    # Git cannot have both a branch `rolling` and branches under `rolling/`.
    folder = "rolling-start" if repo.commit_of(HEADS + "rolling") else "rolling"
    topic = "work" if exercise.mode == "direct" else re.sub(r"[^\w-]+", "-", lesson)
    stamp = f"{topic}-{time.strftime('%Y%m%d-%H%M%S')}"
    ids = (stamp + (f"-{n}" if n > 1 else "") for n in count(1))
    exercise.id = next(id_ for id_ in ids if not repo.commit_of(f"{HEADS}{folder}/{id_}"))
    exercise.branch = f"{folder}/{exercise.id}"


def start_commit(repo: Repo, exercise: Exercise, title: str) -> str:
    proof, parent = exercise.proof, exercise.proof.parent
    # A coding agent reads the log, and must not be primed by it.
    subject = "Starting point" if exercise.mode == "direct" else f"Start an exercise: {title}"
    message = (
        f"{subject}\n\nRolling Start made this branch for one piece of work, and will keep that "
        "work here.\nIt is not meant to be merged or pushed.\n"
    )
    if exercise.rung != "review" or not proof.fix:
        return trees.commit(repo, proof.tree, parent, message, ours=True)
    changes = trees.changes(repo, parent, proof.fix)
    before = {path: c.old for path, c in changes.items() if not starts.is_carried(repo, path)}
    parent = trees.commit(repo, trees.edited(repo, proof.tree, before), parent, message, ours=True)
    its_own = repo.git("log", "-1", "--format=%B", proof.fix)
    return trees.commit(repo, proof.tree, parent, its_own + "\n", ours=True)


def tip(repo: Repo, exercise: Exercise) -> str | None:
    """The commit to resume at. A draft that was paused has no branch, and is put back on one."""
    found = repo.commit_of(HEADS + exercise.branch)
    draft = None if found or not exercise.drafting else _draft(repo, exercise)
    return trees.commit(repo, draft, exercise.base, "A draft\n", ours=True) if draft else found


def enter(
    journal: Journal, exercise: Exercise, commit: str, state: State, *, from_home: bool = True
) -> list[str]:
    """From a clean tree onto the exercise's branch, noting where home is now."""
    repo = journal.repo
    with journal.frozen():
        status, head = worktree.untracked_files(repo), repo.head()
        changed, resuming = trees.changes(repo, head, commit), bool(exercise.home_commit)
        if from_home:
            notes = release_home(repo, exercise)
            exercise.home_ref, exercise.home_commit = repo.branch(), head
        else:
            notes = pins.rescue(repo, head)
        theirs = ownership.strangers(repo, exercise, status.untracked) if resuming else []
        if not resuming or exercise.left_at:
            theirs = [path for path in status.untracked if not exercise.made_here.get(path)]
            exercise.protected += theirs
        # A file that home has come to track is one that the exercise can have its own of.
        tracked = {path for path, change in changed.items() if change.old and from_home}
        exercise.protected = sorted({*exercise.protected, *status.ignored} - tracked)
        exercise.left_at, exercise.pinned = 0, True
        refs = {HEADS + exercise.branch: commit, **pins.of(repo, exercise)}
        journal.switch(head, status, Switch(commit, HEADS + exercise.branch, state(), refs))
    if theirs := [path for path in theirs if not path.startswith(repo.maps)]:
        notes.append(
            f"These untracked files are yours and not the exercise's, so they stay where they are "
            f"and out of its commits: {listing(theirs, 5)}. `git add -A` would commit them."
        )
    if differ := _environment_files(changed):
        notes.append(f"These differ from today's, so what is installed may not match: {differ}.")
    if (overview := changed.get(repo.maps[-1] + "map.md")) and not overview.new:
        notes.append(
            "This exercise began before the map was committed, so its branch has none. `verify` "
            "and `close` work. For the tutor's help, `rolling cancel` and begin again."
        )
    return notes


def release_home(repo: Repo, exercise: Exercise) -> list[str]:
    """A home on no branch is held by nothing but its pin."""
    home = exercise.home_commit
    if exercise.home_ref or not home or repo.is_ancestor(home, "HEAD"):
        return []
    return pins.rescue(repo, home)


def leave(
    journal: Journal, exercise: Exercise, subject: str, state: State, *, for_good: bool
) -> list[str]:
    """Commit the work on the exercise's branch and return home, in one step."""
    repo, ref = journal.repo, exercise.home_ref
    tip = repo.commit_of(ref) if ref else None
    notes = []
    if ref and (not tip or worktree.is_taken(repo, ref)):
        why = "is checked out in another worktree" if tip else "is gone"
        notes.append(f"The branch {ref.removeprefix(HEADS)} {why}, so HEAD is detached.")
        ref = tip = None
    to = Switch(tip or exercise.home_commit, ref, {}, {}, pins.names(exercise) if for_good else [])
    where = ref.removeprefix(HEADS) if ref else f"commit {to.commit[:12]}, where you began"
    now, said = _depart(journal, exercise, subject, to, state)
    if differ := _environment_files(trees.changes(repo, now, to.commit)):
        notes.append(f"These were different in the exercise: {differ}.")
    if exercise.operations:
        notes.append(f"The exercise ran {listing(f'`{s}`' for s in exercise.operations.values())}.")
    if differ or exercise.operations:
        notes.append("Put your dependencies and schemas back for today's code before you go on.")
    return [f"You are back on {where}.", *said, *notes]


def move_on(journal: Journal, old: Exercise, new: Exercise, state: State) -> list[str]:
    """From one of an exercise's branches straight to a fresh one."""
    refs = {HEADS + new.branch: new.base, **pins.of(journal.repo, new)}
    to = Switch(new.base, HEADS + new.branch, {}, refs, pins.names(old))
    return _depart(journal, old, "An earlier attempt", to, state)[1]


def _depart(
    journal: Journal, exercise: Exercise, subject: str, to: Switch, state: State
) -> tuple[str, list[str]]:
    repo, ref = journal.repo, HEADS + exercise.branch
    worktree.require_settled(repo)
    with journal.frozen():
        now = work(repo, exercise)
        if now.status.conflicts:
            raise Refusal(
                f"There are unresolved conflicts in {listing(now.status.conflicts)}.",
                "Resolve them and `git add` the files, then try again.",
            )
        notes = []
        if exercise.drafting and not now.status.staged and _is_bare_draft(repo, exercise):
            # A draft is no one's work to keep on a branch, but someone may have typed in it.
            # A ref to a bare tree saves that, and stays out of `git log --all`.
            to.set_refs[pins.draft(exercise)] = now.tree
            to.drop_refs.append(ref)
            if now.changes:
                notes.append(f"The draft is set aside as {pins.draft(exercise)}.")
        else:
            to.set_refs[ref] = _commit_work(repo, exercise, now, subject, notes)
        exercise.left_at = time.time()
        exercise.made_here = {path: False for path, here in exercise.made_here.items() if not here}
        to.state = state()
        journal.switch(_with_actual_map(repo, exercise, now), now.status, to)
    return now.tree, notes + left_behind(now.status)


def _draft(repo: Repo, exercise: Exercise) -> str | None:
    return repo.ask("rev-parse", "-q", "--verify", pins.draft(exercise))


def _is_bare_draft(repo: Repo, exercise: Exercise) -> bool:
    """Whether the branch has no commit on it, or only the one that `tip` made."""
    return repo.head() == exercise.base or (
        repo.commit_of("HEAD^") == exercise.base
        and repo.git("rev-parse", "HEAD^{tree}") == _draft(repo, exercise)
    )


def _with_actual_map(repo: Repo, exercise: Exercise, now: worktree.Snapshot) -> str:
    """A snapshot has the start's map, but a reset, merge or rebase puts another in the tree.

    That one is history's, and is swapped like any file. The person's own edits to it stay.
    """
    other = [p for p in trees.changes(repo, exercise.base, "HEAD") if p.startswith(repo.maps)]
    home = repo.commit_of(exercise.home_ref) if other and exercise.home_ref else None
    fork = repo.ask("merge-base", "HEAD", home or exercise.home_commit) if other else None
    if not fork:
        return now.tree
    own = {*trees.changes(repo, fork, "HEAD"), *now.status.uncommitted, *now.status.untracked}
    actual = trees.entries(repo, "HEAD", repo.maps)
    return trees.edited(repo, now.tree, {p: actual.get(p) for p in other if p not in own})


def _commit_work(
    repo: Repo, exercise: Exercise, now: worktree.Snapshot, subject: str, notes: list[str]
) -> str:
    tip = repo.head()
    named = trees.has_identity(repo)
    steps = [(now.tree, subject)]
    # A file edited again after `git add` has a version that only the index holds.
    if set(now.status.staged) & {*now.status.edited, *now.status.deleted, *now.status.untracked}:
        staged = worktree.snapshot(repo, exercise.base, exercise.protected, worktree.Status())
        steps.insert(0, (staged.tree, f"{subject} (as staged)"))
    for tree, message in steps:
        if tree != repo.git("rev-parse", tip + "^{tree}"):
            tip = trees.commit(repo, tree, tip, message + "\n", ours=not named)
    if tip == exercise.base:
        notes.append(f"Nothing was changed on {exercise.branch}.")
    else:
        notes.append(f"Your work is kept on the branch {exercise.branch}.")
    if new := [path for path in now.status.untracked if path in now.changes]:
        notes.append(f"New files went with it: {listing(new)}.")
    if swept := ownership.swept_up(repo, exercise, "HEAD"):
        notes.append(
            f"These stay in the tree, and a commit of yours there has them: {listing(swept)}."
        )
    if not named and tip != repo.head():
        notes.append("Git has no name and email for you, so the commit is by Rolling Start.")
    return tip


def left_behind(status: worktree.Status) -> list[str]:
    nested = status.submodules + [path for path in status.untracked if path.endswith("/")]
    if not nested:
        return []
    return [f"Repositories inside this one are left as they are, not kept: {listing(nested)}."]


def _environment_files(paths: Iterable[str]) -> str:
    return listing((path for path in paths if kind(path) in ("dependencies", "schema")), 5)
