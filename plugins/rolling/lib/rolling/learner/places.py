"""Where a clone's state lives. Hooks use this, so it imports only `os` and runs no git."""

import os


def config_dir() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def home() -> str:
    chosen = os.environ.get("ROLLING_HOME") or os.path.join(config_dir(), "rolling")
    return os.path.abspath(os.path.expanduser(chosen))


def state_dir(common_dir: str) -> str:
    """The folder for a clone, given the real path of its common git directory."""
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
