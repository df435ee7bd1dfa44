"""Where a clone's state lives. Hooks use this, so it imports next to nothing and runs no git."""

import os

from rolling.system import folders


def home() -> str:
    chosen = os.environ.get("ROLLING_HOME") or os.path.join(folders.config(), "rolling")
    return os.path.abspath(os.path.expanduser(chosen))


def state_dir(common_dir: str) -> str:
    """The folder for a clone, given the real path of its common git directory.

    A clone that has moved keeps its old folder until a command renames that.
    """
    own = folder_for(common_dir)
    before = "" if os.path.isdir(own) else moved_from(common_dir)
    return folder_for(before) if before and os.path.isdir(folder_for(before)) else own


def path_record(common_dir: str) -> str:
    return os.path.join(common_dir, "rolling", "path")


def last_path(common_dir: str) -> str:
    """Where the clone was when a command last ran in it."""
    try:
        with open(path_record(common_dir), "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def moved_from(common_dir: str) -> str:
    """Empty for a clone that has not moved, and for a copy of one that is still there."""
    before = last_path(common_dir)
    return before if before and last_path(before) != before else ""


def folder_for(common_dir: str) -> str:
    parent, name = os.path.split(common_dir)
    name = os.path.basename(parent) if name == ".git" else name
    readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in name).strip("-")
    return os.path.join(home(), "repos", f"{readable[:40] or 'repo'}-{_fnv(common_dir)}")


def worktree_dir(git_dir: str, common_dir: str) -> str:
    """The folder for one worktree's open lessons."""
    name = "main" if git_dir == common_dir else "linked-" + os.path.basename(git_dir)
    return os.path.join(state_dir(common_dir), "worktrees", name)


def _fnv(path: str) -> str:
    """FNV-1a, because importing hashlib would take much of a hook's time."""
    value = 0xCBF29CE484222325
    for byte in os.fsencode(path):
        value = (value ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"[:12]
