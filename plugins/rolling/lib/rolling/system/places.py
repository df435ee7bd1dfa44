"""Where a clone's state lives. Hooks use this, so it imports next to nothing and runs no git."""

import os

from rolling.errors import Refusal
from rolling.system import folders

_MOST_NAME_LENGTH = 40  # characters in the readable part of a state folder's name
_HASH_LENGTH = 12
_FNV_OFFSET = 0xCBF29CE484222325
_FNV_PRIME = 0x100000001B3
_64_BITS = 0xFFFFFFFFFFFFFFFF


def home() -> str:
    """Return the folder that holds every clone's state."""
    chosen = os.environ.get("ROLLING_HOME") or os.path.join(folders.config(), "rolling")
    return os.path.normpath(os.path.expanduser(chosen))


def require_usable_home(common_dir: str) -> None:
    """Refuse a state folder that is a relative path, or is inside a worktree."""
    folder = home()
    if not os.path.isabs(folder):
        fault = "is a relative path"
    elif any(_is_in_worktree(path, common_dir) for path in {folder, os.path.realpath(folder)}):
        fault = "is inside the repository, where it could be committed"
    else:
        return
    raise Refusal(
        f"The state folder {folder}, which comes from {_home_variable()}, {fault}.",
        "Set ROLLING_HOME to an absolute path outside the repository. "
        "If the folder exists, move it there to keep your progress.",
    )


def git_dirs(root: str) -> tuple[str, str]:
    """Return the real paths of a worktree's own git directory and of its clone's common one."""
    dot_git = os.path.join(root, ".git")
    # In a linked worktree, `.git` is a file that says `gitdir: PATH`.
    _, _, linked = _read(dot_git).partition("gitdir:")
    git_dir = os.path.realpath(os.path.join(root, linked.strip() or dot_git))
    common = _read(git_dir + "/commondir").strip()
    if not common:
        return git_dir, git_dir
    return git_dir, os.path.realpath(os.path.join(git_dir, common))


def state_dir(common_dir: str) -> str:
    """Return the folder for a clone, given the real path of its common git directory.

    A clone that has moved keeps its old folder until a command renames that.
    """
    folder = folder_for(known_as(common_dir))
    if os.path.isdir(folder):
        return folder
    old_path = moved_from(common_dir)
    if old_path and os.path.isdir(folder_for(old_path)):
        return folder_for(old_path)
    return folder


def known_as(common_dir: str) -> str:
    """Return the spelling of a clone's path under which its state is stored.

    One folder can have several spellings, since macOS ignores case and Unicode normalisation.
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


def is_same_folder(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except OSError:
        return False


def path_record(common_dir: str) -> str:
    """Return the file in which a clone records where it is."""
    return os.path.join(common_dir, "rolling", "path")


def last_path(common_dir: str) -> str:
    """Return where the clone was when a command last ran in it."""
    return _read(path_record(common_dir))


def moved_from(common_dir: str) -> str:
    """Return where a clone was before it moved.

    That is empty for a clone that has not moved, and for a copy of one that is still there.
    """
    old_path = last_path(common_dir)
    if not old_path:
        return ""
    is_still_there = last_path(old_path) == old_path
    return "" if is_still_there else old_path


def folder_for(common_dir: str) -> str:
    """Return the state folder for this exact spelling of a path: the clone's name and a hash."""
    parent, name = os.path.split(common_dir)
    if name == ".git":
        name = os.path.basename(parent)
    readable = "".join(map(_plain_character, name)).strip("-")
    readable = readable[:_MOST_NAME_LENGTH] or "repo"
    return os.path.join(home(), "repos", f"{readable}-{_fnv(common_dir)}")


def worktree_dir(git_dir: str, common_dir: str) -> str:
    """Return the folder for one worktree's open lessons."""
    require_usable_home(common_dir)
    name = "main" if git_dir == common_dir else "linked-" + os.path.basename(git_dir)
    return os.path.join(state_dir(common_dir), "worktrees", name)


def _home_variable() -> str:
    """Return the name of the environment variable that decides `home`."""
    for name in ("ROLLING_HOME", "CLAUDE_CONFIG_DIR"):
        if os.environ.get(name):
            return name
    return "HOME"


def _plain_character(character: str) -> str:
    return character if character.isascii() and character.isalnum() else "-"


def _use_of(spelling: str) -> tuple[bool, bool]:
    """Rank a state folder that holds progress above one that only a hook has written to."""
    folder = folder_for(spelling)
    signs = ("profile.md", "evidence", "map")
    has_progress = any(os.path.exists(f"{folder}/{name}") for name in signs)
    return has_progress, os.path.isdir(folder)


def _is_in_worktree(path: str, common_dir: str) -> bool:
    """Tell whether a path is in any of the clone's worktrees, and not in its git directory."""
    while os.path.basename(path) != ".git":
        if os.path.exists(path + "/.git"):
            _, its_common_dir = git_dirs(path)
            if is_same_folder(its_common_dir, common_dir):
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
    """Hash a path with FNV-1a, because importing hashlib would take much of a hook's time."""
    value = _FNV_OFFSET
    for byte in os.fsencode(path):
        value = ((value ^ byte) * _FNV_PRIME) & _64_BITS
    return f"{value:016x}"[:_HASH_LENGTH]
