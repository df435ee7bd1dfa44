"""Where a clone's state lives. Hooks use this, so it imports next to nothing and runs no git."""

import os

from rolling.errors import Refusal
from rolling.system import folders


def home() -> str:
    """Return the folder that holds every clone's state."""
    chosen = os.environ.get("ROLLING_HOME") or os.path.join(folders.config(), "rolling")
    return os.path.normpath(os.path.expanduser(chosen))


def require_usable_home(common_dir: str) -> None:
    """Refuse a state folder that moves with the current folder, or that a commit could take in."""
    folder = home()
    if not os.path.isabs(folder):
        fault = "is a relative path"
    elif any(_is_in_worktree(path, common_dir) for path in {folder, os.path.realpath(folder)}):
        fault = "is inside the repository, where it could be committed"
    else:
        return
    variable = next(filter(os.environ.get, ("ROLLING_HOME", "CLAUDE_CONFIG_DIR")), "HOME")
    raise Refusal(
        f"The state folder {folder}, which comes from {variable}, {fault}.",
        "Set ROLLING_HOME to an absolute path outside the repository. "
        "If the folder exists, move it there to keep your progress.",
    )


def git_dirs(root: str) -> tuple[str, str]:
    """Return the real paths of a worktree's own git directory and of its clone's common one."""
    marker = os.path.join(root, ".git")
    linked = _read(marker).partition("gitdir:")[2].strip()
    git_dir = os.path.realpath(os.path.join(root, linked or marker))
    common = _read(git_dir + "/commondir").strip()
    return git_dir, os.path.realpath(os.path.join(git_dir, common)) if common else git_dir


def state_dir(common_dir: str) -> str:
    """The folder for a clone, given the real path of its common git directory.

    A clone that has moved keeps its old folder until a command renames that.
    """
    own = folder_for(known_as(common_dir))
    before = "" if os.path.isdir(own) else moved_from(common_dir)
    return folder_for(before) if before and os.path.isdir(folder_for(before)) else own


def known_as(common_dir: str) -> str:
    """Return the spelling of a clone's path that its state goes by.

    One folder can answer to several: macOS ignores case, and whether an accent is composed.
    """
    spellings = [last_path(common_dir), common_dir]
    if not common_dir.isascii():
        from unicodedata import normalize

        spellings += [normalize("NFC", common_dir), normalize("NFD", common_dir)]
    same = [
        path
        for path in dict.fromkeys(spellings)
        if path == common_dir or is_same_folder(path, common_dir)
    ]
    return max(same, key=_use_of) if len(same) > 1 else common_dir


def is_same_folder(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def path_record(common_dir: str) -> str:
    return os.path.join(common_dir, "rolling", "path")


def last_path(common_dir: str) -> str:
    """Where the clone was when a command last ran in it."""
    return _read(path_record(common_dir))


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
    require_usable_home(common_dir)
    name = "main" if git_dir == common_dir else "linked-" + os.path.basename(git_dir)
    return os.path.join(state_dir(common_dir), "worktrees", name)


def _use_of(spelling: str) -> tuple[bool, bool]:
    """Rank a state folder that holds progress above one that only a hook has written to."""
    folder = folder_for(spelling)
    signs = ("profile.md", "evidence", "map")
    return any(os.path.exists(f"{folder}/{name}") for name in signs), os.path.isdir(folder)


def _is_in_worktree(path: str, common_dir: str) -> bool:
    """Tell whether a path is in any of the clone's worktrees, and not in its git directory."""
    while os.path.basename(path) != ".git":
        if os.path.exists(path + "/.git") and is_same_folder(git_dirs(path)[1], common_dir):
            return True
        if path == os.path.dirname(path):
            break
        path = os.path.dirname(path)
    return False


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _fnv(path: str) -> str:
    """FNV-1a, because importing hashlib would take much of a hook's time."""
    value = 0xCBF29CE484222325
    for byte in os.fsencode(path):
        value = (value ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"[:12]
