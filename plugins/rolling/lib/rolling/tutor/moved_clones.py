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
    """Rename the state folder to match the clone's current path, and return any notices."""
    clone_path = places.known_as(str(repo.common_dir))
    expected = Path(places.folder_for(clone_path))
    actual = Path(places.state_dir(clone_path))
    notices = []
    if actual != expected:
        actual.rename(expected)
        notices.append(f"This clone has moved, and its progress has followed it to {expected}.")
    else:
        old_path = places.moved_from(clone_path)
        if old_path and Path(places.folder_for(old_path)).is_dir():
            notices.append(
                "This clone has moved to a path that had progress of its own, which is in use. "
                f"What it had at {old_path} is still in {places.folder_for(old_path)}."
            )
    if places.last_path(clone_path) != clone_path:
        files.write(places.path_record(clone_path), os.fsencode(clone_path))
    return notices + _copy_state_from_original(repo, State(repo.git_dir, repo.common_dir))


def removed_worktrees(repo: Codebase, state: State) -> list[Path]:
    """Return the files of open lessons whose worktrees git no longer has."""
    orphans = []
    for file in sorted(state.folder.glob(f"worktrees/linked-*/{state.stack.name}")):
        name = file.parent.name.removeprefix("linked-")
        if not (repo.common_dir / "worktrees" / name).exists():
            orphans.append(file)
    return orphans


def _copy_state_from_original(repo: Codebase, state: State) -> list[str]:
    """Give a clone that was copied during an exercise its original's state. Others start empty."""
    if state.stack.exists() or state.profile.exists():
        return []
    ref = repo.branch() or ""
    if not branch.is_ours(ref):
        return []
    for file in state.folder.parent.glob(f"*/{state.stack.relative_to(state.folder)}"):
        for lesson in json_objects.read(file).get("lessons", []):
            exercise = lesson.get("exercise")
            if exercise and HEADS + exercise["branch"] == ref:
                original = file.parents[2]  # The file is in FOLDER/worktrees/NAME/.
                shutil.copytree(original, state.folder, dirs_exist_ok=True)
                return [f"This clone was moved or copied. Its progress came from {original}."]
    return []
