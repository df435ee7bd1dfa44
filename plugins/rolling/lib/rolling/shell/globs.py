"""Whether a glob, such as a scope's, holds a path. Hooks use this, so it imports little."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def covers(patterns: "Iterable[str]", path: str) -> bool:
    """Whether a pattern matches `path`, or a directory above it, from the repository's root.

    `*` and `?` stay within one name and `**` crosses directories. All else is literal.
    """
    return any(_matches(_composed(pattern), _composed(path) + "/") for pattern in patterns)


def within(path: str, folder: str) -> bool:
    return _composed(path + "/").startswith(_composed(folder).rstrip("/") + "/")


def _composed(path: str) -> str:
    """Compose accents, as git does on macOS, where a name on disk may have them decomposed."""
    if path.isascii():
        return path
    from unicodedata import normalize

    return normalize("NFC", path)


def _matches(pattern: str, path: str) -> bool:
    pattern = "".join(name + "/" for name in pattern.split("/") if name not in ("", "."))
    if "*" not in pattern and "?" not in pattern:
        return path.startswith(pattern)
    # Tracking every place in the path that the pattern can have reached needs no backtracking.
    places, done = {0}, 0
    while places and done < len(pattern):
        step = pattern[done]
        if pattern.startswith("**", done):
            whole_name = pattern.startswith("**/", done) and pattern[done - 1] == "/"
            step = "**/" if whole_name else "**"
        places = _advance(step, path, places)
        done += len(step)
    return bool(places)


def _advance(step: str, path: str, places: "set[int]") -> "set[int]":
    onward = range(min(places), len(path))
    if step == "**/":
        return places | {at + 1 for at in onward if path[at] == "/"}
    if step == "**":
        return set(onward)
    if step == "*":
        reached = set(places)
        for at in onward:
            if at in reached and path[at] != "/":
                reached.add(at + 1)
        return reached
    if step == "?":
        return {at + 1 for at in places if path[at : at + 1] not in ("", "/")}
    return {at + 1 for at in places if path.startswith(step, at)}
