"""JSON through the standard library's C core, since importing `json` costs half a Python start."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
else:
    Data = dict


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> "Any":
    try:
        return _json.make_scanner(_Options)(text.strip(), 0)[0]  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # how the core fails while `json` is not imported
        raise ValueError("not JSON") from None


def dumps(value: object) -> str:
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return "null" if value is None else str(value).lower()


def read_text(path: str) -> str:
    """A file's text, which is empty if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape")
    except OSError:
        return ""


def read_json(path: str, empty: object) -> "Any":
    """A file's data, or `empty` if it is missing, damaged or of another type."""
    try:
        data = loads(read_text(path))
    except ValueError:
        return empty
    return data if type(data) is type(empty) else empty
