"""JSON through the C module `_json`, since importing `json` adds half to Python's start-up time."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
else:
    Data = dict


class _Options:
    """What the C scanner reads from a `json.JSONDecoder`, with the defaults."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> "Any":
    """Return the value that `text` starts with, or raise ValueError."""
    scan = _json.make_scanner(_Options)  # type: ignore[arg-type]
    try:
        value, _end = scan(text.strip(), 0)
    except (StopIteration, SystemError):  # The core fails like this while `json` is not imported.
        raise ValueError("not JSON") from None
    return value


def dumps(value: object) -> str:
    """Return a value as one line of JSON, in ASCII."""
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        members = [f"{dumps(key)}: {dumps(item)}" for key, item in value.items()]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if value is None:
        return "null"
    return str(value).lower()  # It is a number, `true` or `false`.


def read_text(path: str) -> str:
    """Return a file's text, which is empty if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape")
    except OSError:
        return ""


def read_json(path: str, empty: object) -> "Any":
    """Return a file's data, or `empty` if it is missing, damaged or of another type."""
    try:
        data = loads(read_text(path))
    except ValueError:
        return empty
    return data if type(data) is type(empty) else empty
