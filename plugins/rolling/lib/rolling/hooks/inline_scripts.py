"""Finds the files that an inline Python, Node, Perl or Ruby script writes, judging by its text."""

# These calls change the path in their first argument.
_NODE_WRITES = ("writeFile(", "writeFileSync(", "appendFile(", "appendFileSync(")
_NODE_DELETES = ("unlinkSync(", "rmSync(")
_OTHER_CHANGES = ("File.write(", "os.remove(", "os.unlink(", "rmtree(")
# These may change the path in any of their arguments.
_CHANGE_ANY_ARGUMENT = (
    "os.rename(",
    "os.replace(",
    "shutil.copy",
    "shutil.move(",
    "renameSync(",
    "inplace=True",
)
# These change the path that they are called on, as in `Path('a.py').touch()`.
_PATH_METHODS = (".write_text(", ".write_bytes(", ".unlink()", ".touch(")
_WRITE_MODES = {"w", "a", "x", "wb", "ab", "wt", "w+", "a+", "r+", "rb+", "r+b", ">", ">>"}
_MAX_SCANNED = 300  # Only this many characters of a call or a string are looked at.
_UNKNOWN = ""  # This stands for a path that the script works out as it runs.


def written(script: str, arguments: list[str]) -> "list[str] | None":
    """Return the paths that a script may write, or None if it writes nothing.

    If a write's path is not a string literal, every path that the script mentions counts.
    """
    script = script.replace('"', "'")
    targets = _targets(script)
    if not targets:
        return None
    if _UNKNOWN not in targets:
        return targets
    named = [target for target in targets if target != _UNKNOWN]
    return _mentioned_paths(script, arguments) + named


def _targets(script: str) -> list[str]:
    """Return the path of each write in the script, or `_UNKNOWN` if it is not a string literal."""
    targets = []
    for call in (*_NODE_WRITES, *_NODE_DELETES, *_OTHER_CHANGES):
        targets += [_leading_string(after) for after in script.split(call)[1:]]
    targets += [_UNKNOWN for call in _CHANGE_ANY_ARGUMENT if call in script]
    for method in _PATH_METHODS:
        targets += [_receiver(before) for before in script.split(method)[:-1]]
    for after in script.split("open(")[1:]:
        # Split at quotes, every second piece is the inside of a string.
        strings = _call_arguments(after).split("'")[1::2]
        if _WRITE_MODES.intersection(strings):
            targets.append(_leading_string(after))
    return targets


def _receiver(before: str) -> str:
    """Return the path in a text that ends like `Path('a.py')`."""
    if not before.endswith("')"):
        return _UNKNOWN
    return _leading_string(before.rpartition("(")[2])


def _call_arguments(text: str) -> str:
    """Return what comes before the parenthesis that closes a call."""
    text = text[:_MAX_SCANNED]
    depth = 1
    for index, char in enumerate(text):
        if char == "(":
            depth += 1
        elif char == ")":
            depth -= 1
        if depth == 0:
            return text[:index]
    return text


def _leading_string(text: str) -> str:
    """Return the leading string literal, if it is a whole argument and not a file mode."""
    before, _, rest = text.lstrip().partition("'")
    string, _, after = rest.partition("'")
    if before or string in _WRITE_MODES or not after.startswith((",", ")")):
        return _UNKNOWN
    return string


def _mentioned_paths(script: str, arguments: list[str]) -> list[str]:
    # A path may be put together from parts, as in `join('a', 'b')` or `Path() / 'a' / 'b'`.
    with_parts_joined = script.replace("', '", "/").replace("' / '", "/")
    pieces = [*script.split("'"), *with_parts_joined.split("'"), *arguments]
    return [piece for piece in pieces if _looks_like_a_path(piece)]


def _looks_like_a_path(text: str) -> bool:
    if text != text.strip():
        return False
    if not all(char.isalnum() or char in "/._-@*[] " for char in text[:_MAX_SCANNED]):
        return False
    has_folder_or_suffix = "/" in text or "." in text[1:]
    return has_folder_or_suffix and any(char.isalnum() for char in text)
