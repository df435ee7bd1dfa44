"""Where a clone's map may be. Hooks use this, so it imports next to nothing and runs no git."""

import os

from rolling.system import folders, places

PREFLIGHT = "preflight.json"


def chosen(root: str) -> "str | None":
    """The folder in ROLLING_MAP. It is from the root, to mean the same in every subdirectory."""
    typed = os.environ.get("ROLLING_MAP")
    return os.path.normpath(os.path.join(root, os.path.expanduser(typed))) if typed else None


def own(root: str) -> "str | None":
    """The chosen folder, or else the clone's `.rolling/`. Either comes before any plugin."""
    folder = os.path.join(root, ".rolling")
    # Switching branches can leave the folder behind, with only a `.DS_Store` in it.
    filled = os.path.isdir(folder) and any(name[0] != "." for name in os.listdir(folder))
    return chosen(root) or (folder if filled else None)


def personal(common_dir: str) -> str:
    """The last place to look. There is a map there once it has its `map.md`."""
    return places.state_dir(common_dir) + "/map"


def registered() -> dict[str, str]:
    """The map that each plugin's data directory names, or "". The last to register comes last."""
    data, found = folders.plugins() + "/data", []
    for name in os.listdir(data) if os.path.isdir(data) else []:
        try:
            with open(f"{data}/{name}/root", "rb") as file:
                root = os.fsdecode(file.read()).rstrip("\r\n")
                found.append((os.fstat(file.fileno()).st_mtime_ns, name, root))
        except OSError:
            found.append((0, name, ""))
    return {name: root if os.path.isabs(root) else "" for _, name, root in sorted(found)}
