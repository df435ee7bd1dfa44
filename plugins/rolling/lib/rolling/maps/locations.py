"""Where a clone's map may be. Hooks use this, so it imports next to nothing and runs no git."""

import os

from rolling.system import folders, places

PREFLIGHT = "preflight.json"  # in a personal map's folder


def chosen(root: str) -> "str | None":
    """Return the folder that ROLLING_MAP names, if it is set.

    A relative path starts at the clone's root, so that it means the same in every subdirectory.
    """
    setting = os.environ.get("ROLLING_MAP")
    if not setting:
        return None
    return os.path.normpath(os.path.join(root, os.path.expanduser(setting)))


def chosen_or_in_repository(root: str) -> "str | None":
    """Return the ROLLING_MAP folder, or else `.rolling/`. Both take priority over any plugin."""
    return chosen(root) or _in_repository(root)


def personal(common_dir: str) -> str:
    """Return the personal map's folder, the last place to look. It counts once it has `map.md`."""
    return places.state_dir(common_dir) + "/map"


def registered() -> dict[str, str]:
    """Return the map folder registered in each plugin's data directory, or "" if there is none.

    The keys are the directories' names, in order of registration.
    """
    data = folders.plugins() + "/data"
    if not os.path.isdir(data):
        return {}
    registrations = []
    for name in os.listdir(data):
        time, folder = _registration(f"{data}/{name}/root")
        registrations.append((time, name, folder))
    return {name: folder for _, name, folder in sorted(registrations)}


def _in_repository(root: str) -> "str | None":
    folder = os.path.join(root, ".rolling")
    if not os.path.isdir(folder):
        return None
    # Switching branches can leave the folder behind, with only a `.DS_Store` in it.
    if all(name.startswith(".") for name in os.listdir(folder)):
        return None
    return folder


def _registration(path: str) -> tuple[int, str]:
    """Return when a plugin wrote this file, and the absolute path in it or else ""."""
    try:
        with open(path, "rb") as file:
            folder = os.fsdecode(file.read()).rstrip("\r\n")
            time = os.fstat(file.fileno()).st_mtime_ns
    except OSError:
        return 0, ""
    if not os.path.isabs(folder):
        return time, ""
    return time, folder
