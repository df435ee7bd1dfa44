"""Recovers a worktree after a command was killed, without waiting for the next command.

Until then the user's work may be out of the tree, and git's index may be locked.
"""

import os

from rolling.errors import Refusal
from rolling.hooks.clone import Clone
from rolling.hooks.fast_json import read_text


def recover(clone: Clone) -> list[str]:
    """Recover each worktree of the clone that needs it, and return what to tell the user."""
    was_killed = os.path.exists(clone.common_dir + "/rolling/lock.held")
    notices = []
    if was_killed or _is_unfinished(clone.git_dir):
        notices += _recover(clone.root, clone.common_dir)
    for git_dir in _git_dirs(clone.common_dir):
        if git_dir != clone.git_dir and _is_unfinished(git_dir):
            # Only a linked worktree has its path on record.
            root = os.path.dirname(os.path.join(git_dir, read_text(git_dir + "/gitdir").strip()))
            if git_dir == clone.common_dir:
                root = os.path.dirname(git_dir)
            if os.path.exists(root + "/.git"):
                notices += _recover(root, clone.common_dir)
    return notices


def _git_dirs(common_dir: str) -> list[str]:
    linked = [f"{common_dir}/worktrees/{name}" for name in _names_in(common_dir + "/worktrees")]
    return [common_dir, *linked]


def _is_unfinished(git_dir: str) -> bool:
    """Tell whether a command, running or dead, has swapped files or locked the index."""
    has_swap = any(name.isdigit() for name in _names_in(git_dir + "/rolling/journal"))
    return has_swap or os.path.islink(git_dir + "/index.lock")


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _recover(root: str, common_dir: str) -> list[str]:
    from contextlib import ExitStack
    from pathlib import Path

    from rolling.system import flock

    with ExitStack() as stack:
        try:
            stack.enter_context(flock.exclusive(Path(common_dir, "rolling", "lock"), patience=0))
        except (Refusal, OSError):
            return []  # the command is still running, or we lack permission to write here

        from rolling.git.repo import Repo
        from rolling.tutor.workspace import Workspace

        notices: list[str] = []
        try:
            workspace = Workspace(Repo.find(Path(root)))
            notices = workspace.journal.notices
            with workspace.locked():
                pass
        except Exception as error:  # an uncaught error in a hook would not be shown to the user
            notices.append(
                f"An interrupted command may have left files out of place in {root}. {error} "
                "`rolling status` there tries again to put them right."
            )
        return notices
