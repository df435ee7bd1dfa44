"""Matches paths against globs, such as a scope's. Hooks use this, so it imports little."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def covers(patterns: "Iterable[str]", path: str) -> bool:
    """Say whether a pattern matches `path`, or a directory above it, from the repository's root.

    `*` and `?` stay within one name and `**` crosses directories. All else is literal.
    """
    return any(_matches(_composed(pattern), _composed(path) + "/") for pattern in patterns)


def within(path: str, folder: str) -> bool:
    """Say whether `path` is the folder itself or lies under it."""
    return _composed(path + "/").startswith(_composed(folder).rstrip("/") + "/")


def _composed(path: str) -> str:
    """Normalise to Unicode NFC, as git does on macOS, where names on disk may be decomposed."""
    if path.isascii():
        return path
    from unicodedata import normalize

    return normalize("NFC", path)


def _matches(pattern: str, path: str) -> bool:
    """Say whether the pattern matches the first names of `path`, which ends in a slash."""
    pattern = "".join(name + "/" for name in pattern.split("/") if name not in ("", "."))
    if "*" not in pattern and "?" not in pattern:
        return path.startswith(pattern)
    # Tracking every position in the path that the pattern can have reached needs no backtracking.
    positions = {0}
    index = 0
    while positions and index < len(pattern):
        token = _token_at(pattern, index)
        positions = _advance(token, path, positions)
        index += len(token)
    return bool(positions)


def _token_at(pattern: str, index: int) -> str:
    """Return `**/` where `**` is a whole name, `**` where it is not, or else one character."""
    if not pattern.startswith("**", index):
        return pattern[index]
    starts_a_name = index == 0 or pattern[index - 1] == "/"
    if starts_a_name and pattern.startswith("**/", index):
        return "**/"
    return "**"


def _advance(token: str, path: str, positions: "set[int]") -> "set[int]":
    """Return the positions in `path` at which the token can end, if it starts at one of these."""
    onward = range(min(positions), len(path))
    if token == "**/":
        return positions | {index + 1 for index in onward if path[index] == "/"}
    if token == "**":
        return set(onward)
    if token == "*":
        reached = set(positions)
        for index in onward:
            if index in reached and path[index] != "/":
                reached.add(index + 1)
        return reached
    if token == "?":
        return {index + 1 for index in positions if index < len(path) and path[index] != "/"}
    return {index + 1 for index in positions if path.startswith(token, index)}
