"""Finding the learner's state again after their clone was moved, or a worktree removed."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from rolling import json_objects
from rolling.exercises.branches import branch
from rolling.git.refs import HEADS
from rolling.languages.codebase import Codebase
from rolling.learner.state import State
from rolling.system import files, places


def follow_clone(repo: Codebase) -> list[str]:
    """Bring the state folder to the name that the clone's present path gives it."""
    common, notices = places.known_as(str(repo.common_dir)), []
    own, found = Path(places.folder_for(common)), Path(places.state_dir(common))
    if found != own:
        found.rename(own)
        notices.append(f"This clone has moved, and its progress has followed it to {own}.")
    elif (old := places.moved_from(common)) and Path(places.folder_for(old)).is_dir():
        notices.append(
            f"This clone has moved to a path that had progress of its own, which is in use. "
            f"What it had at {old} is still in {places.folder_for(old)}."
        )
    if places.last_path(common) != common:
        files.write(places.path_record(common), os.fsencode(common))
    return notices + _copied(repo, State(repo.git_dir, repo.common_dir))


def _copied(repo: Codebase, state: State) -> list[str]:
    """A copy of a clone starts afresh, unless it was taken in the middle of an exercise."""
    if state.stack.exists() or state.profile.exists():
        return []
    ref = repo.branch() or ""
    stacks = state.folder.parent.glob(f"*/{state.stack.relative_to(state.folder)}")
    for file in stacks if branch.is_ours(ref) else ():
        for lesson in json_objects.read(file).get("lessons", []):
            exercise = lesson.get("exercise")
            if exercise and HEADS + exercise["branch"] == ref:
                shutil.copytree(file.parents[2], state.folder, dirs_exist_ok=True)
                return [
                    f"This clone was moved or copied. Its progress came from {file.parents[2]}."
                ]
    return []


def removed_worktrees(repo: Codebase, state: State) -> list[Path]:
    """The lists of open lessons whose worktrees git no longer has."""
    return [
        file
        for file in sorted(state.folder.glob(f"worktrees/linked-*/{state.stack.name}"))
        if not (repo.common_dir / "worktrees" / file.parent.name.removeprefix("linked-")).exists()
    ]
