"""Switches to an exercise's branch, and back home after committing the work on that branch."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.exercises.branches import ownership, pins
from rolling.exercises.model import Exercise
from rolling.git import parking, refs, trees, worktree
from rolling.git.journal import Journal, Switch
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.languages import is_code
from rolling.languages.codebase import Codebase
from rolling.maps.model import Mode
from rolling.system import disk
from rolling.text import listing

# A callback that returns the state to save with a switch. It runs after the exercise is updated.
_GetState = Callable[[], dict[str, Any]]
_DRAFT_SUBJECT = "A draft"
# For example, refs/heads/rolling/cart-totals-20250131-093000.
_EXERCISE_REF = re.compile(r"refs/heads/rolling(-start)?/.+-\d{8}-\d{6}(-\d+)?")


@dataclass
class Arrival:
    """What happened on switching to an exercise's branch."""

    changes: dict[str, trees.Change]  # compared with the commit that the learner left
    untracked: list[str]  # the learner's files that stay out of the exercise
    rescued: str | None  # a detached commit that was given a branch to keep it reachable


@dataclass
class Departure:
    """What happened on switching away from an exercise's branch."""

    to: Switch
    work: worktree.Snapshot
    tip: str | None = None  # the commit with the work, or None for an uncommitted draft
    committed_home_files: list[str] = field(default_factory=list)
    anonymous: bool = False  # the commit is not in the learner's name


@dataclass
class OffBranchDeparture:
    """What happened on pausing or ending an exercise while HEAD was not on its branch."""

    rescued: str | None
    missing: list[str]  # files from before the exercise, which only its branch has now


def is_ours(ref: str) -> bool:
    """Return whether a ref's name has the form of an exercise branch."""
    return bool(_EXERCISE_REF.fullmatch(ref))


def require_home(journal: Journal, *, park: bool = False) -> None:
    """Refuse unless HEAD is off every exercise and the tree is clean, after parking if asked."""
    repo = journal.repo
    ref = repo.branch() or ""
    if is_ours(ref):
        raise Refusal(
            f"You are on {ref.removeprefix(HEADS)}, which is another exercise's branch.",
            "Go back to your own branch with `git switch`, then try again.",
        )
    if park:
        # Untracked code is parked too, since it may not build without the rest.
        parking.park(journal, is_code)
    worktree.require_clean(repo)


def to_park(repo: Repo) -> list[str]:
    """Return the files that `--park` would set aside, if any tracked file blocks an exercise."""
    if not worktree.in_the_way(repo):
        return []
    tracked, untracked = parking.to_take(repo, worktree.status(repo), is_code)
    return tracked + untracked


def kept_branches(repo: Repo) -> list[str]:
    """Return the names of the branches that hold exercises or rescued commits."""
    found = refs.under(repo, HEADS + "rolling", HEADS + "rolling-start", HEADS + pins.kept("*"))
    return [ref.removeprefix(HEADS) for ref in found if is_ours(ref) or "/rolling-kept-" in ref]


def is_on(repo: Repo, exercise: Exercise) -> bool:
    return repo.branch() == exercise.ref


def cannot_be_home(repo: Repo, exercise: Exercise) -> bool:
    """Return whether HEAD is away from home, and detached or on a branch off the exercise."""
    if repo.position() == exercise.home:
        return False
    return not repo.branch() or ownership.descends_from_start(repo, exercise, "HEAD")


def work(
    repo: Repo, exercise: Exercise, status: worktree.TreeStatus | None = None
) -> worktree.Snapshot:
    """Return a snapshot of the learner's work, without the files that belong to other branches."""
    if not is_on(repo, exercise):
        worktree.require_settled(repo)
        raise Refusal(
            f"The exercise is on the branch {exercise.branch}, and this tree is not.",
            f"Get back with `rolling resume`, or with `git switch {exercise.branch}`.",
        )
    status = status or worktree.status(repo)
    foreign_files = set(ownership.foreign_files(repo, exercise, status.untracked))
    status.untracked = [path for path in status.untracked if path not in foreign_files]
    return worktree.snapshot(repo, exercise.base, exercise.protected, status)


def way_home(repo: Repo, exercise: Exercise) -> str:
    """Return a git command that goes home, even if that branch is gone or in another worktree."""
    return refs.switch_command(_home_branch(repo, exercise) or exercise.home_commit)


def create(repo: Codebase, exercise: Exercise, lesson: str, title: str) -> None:
    """Set the exercise's branch name and create its first commits. No ref is made yet."""
    if exercise.mode is Mode.DIRECT or exercise.hides_place:
        # A coding agent reads `git log`, and a lesson's title may name the function with the bug.
        topic = "work"
        subject = "Starting point"
    else:
        topic = re.sub(r"[^\w-]+", "-", lesson)
        subject = f"Start an exercise: {title}"
    message = (
        f"{subject}\n\nRolling Start made this branch for one piece of work, and will keep that "
        "work here.\nIt is not meant to be merged or pushed.\n"
    )
    # Git cannot have both a branch `rolling` and branches under `rolling/`.
    folder = "rolling-start" if repo.commit_of(HEADS + "rolling") else "rolling"
    exercise.id = _unused_id(repo, folder, topic)
    exercise.branch = f"{folder}/{exercise.id}"
    exercise.base = exercise.basis.parent
    for tree, text in exercise.activity.commits(repo, exercise.basis, message):
        exercise.base = trees.commit(repo, tree, exercise.base, text, ours=True)


def tip(repo: Repo, exercise: Exercise, lesson: str) -> str:
    """Return the commit to resume at. A paused draft has no branch, so it is committed again."""
    if refs.is_taken(repo, exercise.ref):
        raise Refusal(
            f"The branch {exercise.branch} is checked out in another worktree.",
            "Switch that worktree to another branch, then try again.",
        )
    commit = repo.commit_of(exercise.ref)
    if commit:
        return commit
    draft = repo.object_of(pins.draft(exercise)) if exercise.drafting else None
    if draft:
        return trees.commit(repo, draft, exercise.base, f"{_DRAFT_SUBJECT}\n", ours=True)
    raise Refusal(
        f"The exercise's branch, {exercise.branch}, is gone.",
        f"If you renamed it, switch to it and run `git branch -m {exercise.branch}`. If not, "
        f"let it go with `rolling cancel {lesson}`, then open the lesson again.",
    )


def enter(
    journal: Journal, exercise: Exercise, commit: str, state: _GetState, *, from_home: bool = True
) -> Arrival:
    """Switch from a clean tree to the exercise's branch. With `from_home`, HEAD is the new home."""
    repo = journal.repo
    with journal.frozen():
        status = worktree.untracked_files(repo)
        head = repo.head()
        changes = trees.changes(repo, head, commit)
        resuming = bool(exercise.home_commit)
        if from_home:
            rescued = _release_home(repo, exercise)
            exercise.home_ref = repo.branch()
            exercise.home_commit = head
        else:
            rescued = pins.rescue(repo, head)

        foreign = _protect_foreign_files(repo, exercise, status, resuming=resuming)
        protected = {*exercise.protected, *status.ignored}
        if from_home:
            # Once home tracks a file, the exercise can have its own version of it.
            protected -= {path for path, change in changes.items() if change.old}
        exercise.protected = sorted(protected)
        exercise.left_at = 0
        exercise.pinned = True

        new_refs = {exercise.ref: commit, **pins.of(repo, exercise)}
        local_files = list(status.edited)
        if resuming:
            # A secret file that the exercise tracks becomes untracked if home does not track it.
            added = [path for path, change in changes.items() if not change.old]
            local_files += [path for path in added if disk.is_file(repo.root, path)]
        secrets = worktree.secrets_among(repo, local_files)
        _switch(journal, head, status, Switch(commit, exercise.ref, state(), new_refs), secrets)
    return Arrival(changes, [path for path in foreign if not path.startswith(repo.maps)], rescued)


def leave(
    journal: Journal, exercise: Exercise, subject: str, state: _GetState, *, for_good: bool
) -> Departure:
    """Commit the work on the exercise's branch and return home, in one step."""
    ref = _home_branch(journal.repo, exercise)
    home_tip = journal.repo.commit_of(ref) if ref else None
    drop_refs = pins.names(exercise) if for_good else []
    to = Switch(home_tip or exercise.home_commit, ref, {}, {}, drop_refs)
    return _depart(journal, exercise, subject, to, state)


def move_on(
    journal: Journal, old: Exercise, new: Exercise, state: _GetState, sealed: str | None = None
) -> Departure:
    """Switch from an exercise's branch straight to a new one, without going home.

    `sealed` is the tree of a draft that was proven. Only its changes are removed from the working
    tree.
    """
    new_refs = {new.ref: new.base, **pins.of(journal.repo, new)}
    to = Switch(new.base, new.ref, {}, new_refs, pins.names(old))
    return _depart(journal, old, "An earlier attempt", to, state, sealed)


def leave_off_branch(
    journal: Journal, exercise: Exercise, state: _GetState, *, for_good: bool
) -> OffBranchDeparture:
    """Pause or end an exercise while HEAD is on another branch. No file is changed."""
    repo = journal.repo
    if not repo.branch():  # A rebase or a bisect of the exercise's branch detaches HEAD.
        worktree.require_settled(repo)
    rescued = None
    if for_good:
        rescued = _release_home(repo, exercise)
    else:
        # Record which branch each new file was made on, while the reflog still shows it.
        ownership.foreign_files(repo, exercise, worktree.status(repo).untracked)
    journal.store(state())

    home_files = []
    if repo.commit_of(exercise.ref) and repo.commit_of(exercise.base):
        home_files = ownership.committed_home_files(repo, exercise, exercise.ref)
    if for_good:
        drop_refs = pins.names(exercise)
        holds_no_work = repo.commit_of(exercise.ref) == exercise.base
        if holds_no_work and not refs.is_taken(repo, exercise.ref):
            drop_refs.append(exercise.ref)
        refs.put(repo, dict.fromkeys(drop_refs, None))
    missing = [path for path in home_files if not os.path.lexists(repo.root / path)]
    return OffBranchDeparture(rescued, missing)


def _unused_id(repo: Repo, folder: str, topic: str) -> str:
    stem = f"{topic}-{time.strftime('%Y%m%d-%H%M%S')}"
    exercise_id = stem
    number = 1
    while repo.commit_of(f"{HEADS}{folder}/{exercise_id}"):
        number += 1
        exercise_id = f"{stem}-{number}"
    return exercise_id


def _protect_foreign_files(
    repo: Repo, exercise: Exercise, status: worktree.TreeStatus, *, resuming: bool
) -> list[str]:
    """Return the untracked files of other branches, adding them to `protected` when needed."""
    if resuming:
        foreign = ownership.foreign_files(repo, exercise, status.untracked)
        # The learner switched away with git itself, so each file is classified separately.
        if not exercise.left_at:
            return foreign
    foreign = [path for path in status.untracked if not exercise.made_here.get(path)]
    exercise.protected += foreign
    return foreign


def _home_branch(repo: Repo, exercise: Exercise) -> str | None:
    """Return home's branch, if it still exists and no other worktree has it."""
    ref = exercise.home_ref
    if ref and repo.commit_of(ref) and not refs.is_taken(repo, ref):
        return ref
    return None


def _release_home(repo: Repo, exercise: Exercise) -> str | None:
    """Give a branch to a detached home commit, which may otherwise become unreachable."""
    home = exercise.home_commit
    if exercise.home_ref or not home or repo.is_ancestor(home, "HEAD"):
        return None
    return pins.rescue(repo, home, but=exercise.ref)


def _depart(
    journal: Journal,
    exercise: Exercise,
    subject: str,
    to: Switch,
    state: _GetState,
    sealed: str | None = None,
) -> Departure:
    """Save the work in the working tree, and then switch branches."""
    repo = journal.repo
    worktree.require_settled(repo)
    with journal.frozen():
        snapshot = work(repo, exercise)
        if sealed and snapshot.tree != sealed:
            _leave_late_saves(repo, exercise, trees.changes(repo, sealed, snapshot.tree))
            snapshot = work(repo, exercise)
        worktree.require_resolved(snapshot.status)
        if exercise.drafting and not snapshot.status.staged and _is_bare_draft(repo, exercise):
            departure = _set_draft_aside(repo, exercise, snapshot, to)
        else:
            departure = _keep_on_branch(repo, exercise, snapshot, to, subject)
        ownership.keep_staged_foreign_files(journal, exercise, snapshot.status)

        exercise.left_at = time.time()
        # The files that were made here are in the commit now, so only the others are remembered.
        exercise.made_here = {path: False for path, here in exercise.made_here.items() if not here}
        to.state = state()
        head = repo.head()
        map_files, left_behind = ownership.map_files_to_swap(repo, exercise, snapshot, to.commit)
        tree = trees.edited(repo, snapshot.tree, map_files)
        _switch(journal, tree, snapshot.status, to, snapshot.secrets)
    if left_behind:
        journal.notices.append(
            f"Your edits to {listing(left_behind)} stay in the commit {head[:12]}, "
            f"on {exercise.branch}, since the map has changed there too."
        )
    return departure


def _set_draft_aside(
    repo: Repo, exercise: Exercise, snapshot: worktree.Snapshot, to: Switch
) -> Departure:
    """Make the switch delete a draft's branch, and save the draft's tree under a ref.

    An agent's draft does not deserve a branch, but the user may have edited it. A ref that points
    at a tree keeps those edits, and does not show in `git log --all`.
    """
    ref = pins.draft(exercise)
    earlier = repo.object_of(ref)
    if earlier and earlier != snapshot.tree:
        to.set_refs[f"{ref}-{earlier[:10]}"] = earlier
    to.set_refs[ref] = snapshot.tree
    to.drop_refs.append(exercise.ref)
    return Departure(to, snapshot)


def _keep_on_branch(
    repo: Repo, exercise: Exercise, snapshot: worktree.Snapshot, to: Switch, subject: str
) -> Departure:
    """Commit the work, and have the switch move the exercise's branch to that commit."""
    has_identity = trees.has_identity(repo)
    commit = _commit_work(repo, exercise, snapshot, subject, has_identity)
    to.set_refs[exercise.ref] = commit
    home_files = ownership.committed_home_files(repo, exercise, "HEAD")
    anonymous = not has_identity and commit != repo.head()
    is_over = bool(to.drop_refs)  # Pins are dropped only when the exercise ends.
    if is_over and commit == exercise.base:
        to.drop_refs.append(exercise.ref)
    return Departure(to, snapshot, commit, home_files, anonymous)


def _leave_late_saves(repo: Repo, exercise: Exercise, paths: Collection[str]) -> None:
    """Make the switch leave alone the files that the user saved during a draft's proof."""
    tracked = trees.entries(repo, exercise.base, paths)
    if tracked:
        raise Refusal(
            f"{listing(tracked)} changed while the draft was being proven, so it was not sealed.",
            "Run this again once nothing else is writing to the tree.",
        )
    exercise.protected.extend(paths)


def _switch(
    journal: Journal, tree: str, status: worktree.TreeStatus, to: Switch, secrets: list[str]
) -> None:
    """Switch without touching the secret files, whose bytes no commit holds."""
    if secrets:
        # A switch does not touch a file that is identical in both commits.
        incoming = trees.entries(journal.repo, to.commit, secrets)
        tree = trees.edited(journal.repo, tree, {path: incoming.get(path) for path in secrets})
    journal.switch(tree, status, to)
    if secrets:
        journal.notices.append(
            "What looks like a secret is not committed, and stays in the tree as you left it: "
            f"{listing(secrets, 40)}."
        )


def _is_bare_draft(repo: Repo, exercise: Exercise) -> bool:
    """Return whether the branch has no commit on it, or only the one that `tip` made."""
    if repo.head() == exercise.base:
        return True
    return (
        repo.commit_of("HEAD^") == exercise.base
        and repo.message("HEAD") == _DRAFT_SUBJECT
        and repo.tree_of("HEAD") == repo.object_of(pins.draft(exercise))
    )


def _commit_work(
    repo: Repo, exercise: Exercise, snapshot: worktree.Snapshot, subject: str, has_identity: bool
) -> str:
    """Commit the work and return the commit. Changes that are only staged are committed first."""
    commit = repo.head()
    steps = []
    if snapshot.status.only_staged:
        staged = worktree.snapshot(repo, exercise.base, exercise.protected, worktree.TreeStatus())
        steps.append((staged.tree, f"{subject} (as staged)"))
    steps.append((snapshot.tree, subject))
    for tree, message in steps:
        if tree != repo.tree_of(commit):
            commit = trees.commit(repo, tree, commit, message + "\n", ours=not has_identity)
    return commit
