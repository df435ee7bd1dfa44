"""Going onto an exercise's branch, and coming home with the work kept on it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import count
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

State = Callable[[], dict[str, Any]]  # called last, once the exercise has been filled in
_DRAFT = "A draft"
is_ours = re.compile(r"refs/heads/rolling(-start)?/.+-\d{8}-\d{6}(-\d+)?").fullmatch


@dataclass
class Arrival:
    changes: dict[str, trees.Change]  # from where the learner was
    untracked: list[str]  # files of theirs that stay out of the exercise
    rescued: str | None  # a commit that has been given a branch


@dataclass
class Departure:
    to: Switch
    work: worktree.Snapshot
    tip: str | None = None  # where the work is kept; a bare draft is only set aside
    committed_home_files: list[str] = field(default_factory=list)
    anonymous: bool = False  # the commit is not in the learner's name


@dataclass
class OffBranchDeparture:
    """The lesson was put away while the tree was somewhere else."""

    rescued: str | None
    missing: list[str]  # files from before the exercise, which only its branch has now


def require_home(journal: Journal, *, park: bool = False) -> None:
    """Untracked code is parked too, since it may not build without the rest."""
    repo = journal.repo
    if is_ours(ref := repo.branch() or ""):
        raise Refusal(
            f"You are on {ref.removeprefix(HEADS)}, which is another exercise's branch.",
            "Go back to your own branch with `git switch`, then try again.",
        )
    if park:
        parking.park(journal, is_code)
    worktree.require_clean(repo)


def to_park(repo: Repo) -> list[str]:
    """Nothing, unless a tracked file stands in an exercise's way."""
    if not worktree.in_the_way(repo):
        return []
    tracked, loose = parking.to_take(repo, worktree.status(repo), is_code)
    return tracked + loose


def kept_branches(repo: Repo) -> list[str]:
    found = refs.under(repo, HEADS + "rolling", HEADS + "rolling-start", HEADS + pins.kept("*"))
    return [ref.removeprefix(HEADS) for ref in found if is_ours(ref) or "/rolling-kept-" in ref]


def is_on(repo: Repo, exercise: Exercise) -> bool:
    return repo.branch() == exercise.ref


def cannot_be_home(repo: Repo, exercise: Exercise) -> bool:
    """Whether HEAD is on an offshoot of the exercise or on no branch, which would be no home."""
    if repo.position() == exercise.home:
        return False
    return not repo.branch() or ownership.descends_from_start(repo, exercise, "HEAD")


def work(
    repo: Repo, exercise: Exercise, found: worktree.TreeStatus | None = None
) -> worktree.Snapshot:
    if not is_on(repo, exercise):
        worktree.require_settled(repo)
        raise Refusal(
            f"The exercise is on the branch {exercise.branch}, and this tree is not.",
            f"Get back with `rolling resume`, or with `git switch {exercise.branch}`.",
        )
    found = found or worktree.status(repo)
    foreign_files = set(ownership.foreign_files(repo, exercise, found.untracked))
    found.untracked = [path for path in found.untracked if path not in foreign_files]
    return worktree.snapshot(repo, exercise.base, exercise.protected, found)


def way_home(repo: Repo, exercise: Exercise) -> str:
    """A git command that works, even if the branch is gone or another worktree has it."""
    return refs.switch_command(_home_branch(repo, exercise) or exercise.home_commit)


def create(repo: Codebase, exercise: Exercise, lesson: str, title: str) -> None:
    """Give the exercise a new branch's name and first commits. No ref is made yet."""
    # A coding agent reads the log, and must not be primed by it.
    discreet = exercise.mode is Mode.DIRECT
    topic = "work" if discreet else re.sub(r"[^\w-]+", "-", lesson)
    subject = "Starting point" if discreet else f"Start an exercise: {title}"
    message = (
        f"{subject}\n\nRolling Start made this branch for one piece of work, and will keep that "
        "work here.\nIt is not meant to be merged or pushed.\n"
    )
    # Git cannot have both a branch `rolling` and branches under `rolling/`.
    folder = "rolling-start" if repo.commit_of(HEADS + "rolling") else "rolling"
    stamp = f"{topic}-{time.strftime('%Y%m%d-%H%M%S')}"
    ids = (stamp + (f"-{n}" if n > 1 else "") for n in count(1))
    exercise.id = next(id_ for id_ in ids if not repo.commit_of(f"{HEADS}{folder}/{id_}"))
    exercise.branch, exercise.base = f"{folder}/{exercise.id}", exercise.basis.parent
    for tree, text in exercise.activity.commits(repo, exercise.basis, message):
        exercise.base = trees.commit(repo, tree, exercise.base, text, ours=True)


def tip(repo: Repo, exercise: Exercise, lesson: str) -> str:
    """The commit to resume at. A draft that was paused has no branch, and is put back on one."""
    if refs.is_taken(repo, exercise.ref):
        raise Refusal(
            f"The branch {exercise.branch} is checked out in another worktree.",
            "Switch that worktree to another branch, then try again.",
        )
    if found := repo.commit_of(exercise.ref):
        return found
    if exercise.drafting and (draft := repo.object_of(pins.draft(exercise))):
        return trees.commit(repo, draft, exercise.base, f"{_DRAFT}\n", ours=True)
    raise Refusal(
        f"The exercise's branch, {exercise.branch}, is gone.",
        f"If you renamed it, switch to it and run `git branch -m {exercise.branch}`. If not, "
        f"let it go with `rolling cancel {lesson}`, then open the lesson again.",
    )


def enter(
    journal: Journal, exercise: Exercise, commit: str, state: State, *, from_home: bool = True
) -> Arrival:
    """From a clean tree onto the exercise's branch, noting where home is now."""
    repo = journal.repo
    with journal.frozen():
        status, head = worktree.untracked_files(repo), repo.head()
        changed, resuming = trees.changes(repo, head, commit), bool(exercise.home_commit)
        if from_home:
            rescued = _release_home(repo, exercise)
            exercise.home_ref, exercise.home_commit = repo.branch(), head
        else:
            rescued = pins.rescue(repo, head)
        theirs = ownership.foreign_files(repo, exercise, status.untracked) if resuming else []
        if not resuming or exercise.left_at:
            theirs = [path for path in status.untracked if not exercise.made_here.get(path)]
            exercise.protected += theirs
        # A file that home has come to track is one that the exercise can have its own of.
        tracked = {path for path, change in changed.items() if change.old and from_home}
        exercise.protected = sorted({*exercise.protected, *status.ignored} - tracked)
        exercise.left_at, exercise.pinned = 0, True
        wanted_refs = {exercise.ref: commit, **pins.of(repo, exercise)}
        # The exercise's own secret file is untracked at a home that does not have one.
        new = [path for path, change in changed.items() if resuming and not change.old]
        secrets = worktree.secrets_among(repo, [*status.edited, *_on_disk(repo, new)])
        to = Switch(commit, exercise.ref, state(), wanted_refs)
        _switch(journal, head, status, to, secrets)
    return Arrival(changed, [path for path in theirs if not path.startswith(repo.maps)], rescued)


def leave(
    journal: Journal, exercise: Exercise, subject: str, state: State, *, for_good: bool
) -> Departure:
    """Commit the work on the exercise's branch and return home, in one step."""
    ref = _home_branch(journal.repo, exercise)
    commit = (ref and journal.repo.commit_of(ref)) or exercise.home_commit
    to = Switch(commit, ref, {}, {}, pins.names(exercise) if for_good else [])
    return _depart(journal, exercise, subject, to, state)


def move_on(
    journal: Journal, old: Exercise, new: Exercise, state: State, sealed: str | None = None
) -> Departure:
    """Go from one of an exercise's branches straight to a fresh one.

    `sealed` is the tree of a draft that was proven, and only that is taken out.
    """
    wanted_refs = {new.ref: new.base, **pins.of(journal.repo, new)}
    to = Switch(new.base, new.ref, {}, wanted_refs, pins.names(old))
    return _depart(journal, old, "An earlier attempt", to, state, sealed)


def leave_off_branch(
    journal: Journal, exercise: Exercise, state: State, *, for_good: bool
) -> OffBranchDeparture:
    repo = journal.repo
    if not repo.branch():  # a rebase or a bisect of its branch detaches HEAD
        worktree.require_settled(repo)
    rescued = _release_home(repo, exercise) if for_good else None
    if not for_good:  # while HEAD's log still tells where each was made
        ownership.foreign_files(repo, exercise, worktree.status(repo).untracked)
    journal.store(state())
    whole = repo.commit_of(exercise.ref) and repo.commit_of(exercise.base)
    home_files = ownership.committed_home_files(repo, exercise, exercise.ref) if whole else []
    if for_good:
        bare = repo.commit_of(exercise.ref) == exercise.base and not refs.is_taken(
            repo, exercise.ref
        )
        refs.put(repo, dict.fromkeys([*pins.names(exercise), *[exercise.ref] * bare]))
    return OffBranchDeparture(
        rescued, [path for path in home_files if not os.path.lexists(repo.root / path)]
    )


def _home_branch(repo: Repo, exercise: Exercise) -> str | None:
    ref = exercise.home_ref
    return ref if ref and repo.commit_of(ref) and not refs.is_taken(repo, ref) else None


def _release_home(repo: Repo, exercise: Exercise) -> str | None:
    """A home on no branch is held only by its pin, and by a start that may yet be dropped."""
    home = exercise.home_commit
    if exercise.home_ref or not home or repo.is_ancestor(home, "HEAD"):
        return None
    return pins.rescue(repo, home, but=exercise.ref)


def _depart(
    journal: Journal,
    exercise: Exercise,
    subject: str,
    to: Switch,
    state: State,
    sealed: str | None = None,
) -> Departure:
    repo = journal.repo
    worktree.require_settled(repo)
    with journal.frozen():
        now = work(repo, exercise)
        if sealed and now.tree != sealed:
            _leave_late_saves(repo, exercise, trees.changes(repo, sealed, now.tree))
            now = work(repo, exercise)
        worktree.require_resolved(now.status)
        if exercise.drafting and not now.status.staged and _is_bare_draft(repo, exercise):
            # A draft is no one's work to keep on a branch, but someone may have typed in it.
            # A ref to a bare tree saves that, and stays out of `git log --all`.
            if (earlier := repo.object_of(pins.draft(exercise))) and earlier != now.tree:
                to.set_refs[f"{pins.draft(exercise)}-{earlier[:10]}"] = earlier
            to.set_refs[pins.draft(exercise)] = now.tree
            to.drop_refs.append(exercise.ref)
            departure = Departure(to, now)
        else:
            named = trees.has_identity(repo)
            to.set_refs[exercise.ref] = commit = _commit_work(repo, exercise, now, subject, named)
            home_files = ownership.committed_home_files(repo, exercise, "HEAD")
            departure = Departure(to, now, commit, home_files, not named and commit != repo.head())
            if commit == exercise.base and to.drop_refs:  # it is over, and holds nothing of theirs
                to.drop_refs.append(exercise.ref)
        ownership.keep_staged_foreign_files(journal, exercise, now.status)
        exercise.left_at = time.time()
        exercise.made_here = {path: False for path, here in exercise.made_here.items() if not here}
        to.state = state()
        head = repo.head()
        actual, left = ownership.map_files_to_swap(repo, exercise, now, to.commit)
        _switch(journal, trees.edited(repo, now.tree, actual), now.status, to, now.secrets)
    if left:
        journal.notices.append(
            f"Your edits to {listing(left)} stay in the commit {head[:12]}, on {exercise.branch}, "
            "since the map has changed there too."
        )
    return departure


def _leave_late_saves(repo: Repo, exercise: Exercise, paths: Collection[str]) -> None:
    """Keep what was saved during a draft's proof from being taken out with the draft."""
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
    """Switches without touching the secret files, whose bytes no commit holds."""
    if secrets:
        # A switch passes over a file that is the same on both sides.
        theirs = trees.entries(journal.repo, to.commit, secrets)
        tree = trees.edited(journal.repo, tree, {path: theirs.get(path) for path in secrets})
    journal.switch(tree, status, to)
    if secrets:
        journal.notices.append(
            "What looks like a secret is not committed, and stays in the tree as you left it: "
            f"{listing(secrets, 40)}."
        )


def _on_disk(repo: Repo, paths: list[str]) -> list[str]:
    return [path for path in paths if disk.is_file(repo.root, path)]


def _is_bare_draft(repo: Repo, exercise: Exercise) -> bool:
    """Whether the branch has no commit on it, or only the one that `tip` made."""
    return repo.head() == exercise.base or (
        repo.commit_of("HEAD^") == exercise.base
        and repo.message("HEAD") == _DRAFT
        and repo.tree_of("HEAD") == repo.object_of(pins.draft(exercise))
    )


def _commit_work(
    repo: Repo, exercise: Exercise, now: worktree.Snapshot, subject: str, named: bool
) -> str:
    commit, steps = repo.head(), [(now.tree, subject)]
    if now.status.only_staged:
        staged = worktree.snapshot(repo, exercise.base, exercise.protected, worktree.TreeStatus())
        steps.insert(0, (staged.tree, f"{subject} (as staged)"))
    for tree, message in steps:
        if tree != repo.tree_of(commit):
            commit = trees.commit(repo, tree, commit, message + "\n", ours=not named)
    return commit
