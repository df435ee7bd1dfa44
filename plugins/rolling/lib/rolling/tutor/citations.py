"""Finds `file:line` citations that lead nowhere. Hooks use this, so it imports only `os`."""

import os

_SEPARATORS = str.maketrans(dict.fromkeys("`\"'*,;<>|=“”\u2018\u2019—", " "))


def faults(text: str, root: str, listing: str, held: list[str]) -> list[str]:
    """What is wrong with each bad citation in `text`.

    `listing` is the worktree's files with a NUL between each two. A path may be partial.
    A `held` test is not in the tree, and its lines are taken on trust.
    """
    found = []
    listing = f"\0{listing}\0"
    for path, line in cited(text):
        path = path.removeprefix(root + "/").removeprefix("./")
        if any(f"/{name}".endswith("/" + path) or path.endswith("/" + name) for name in held):
            continue
        lengths = [_length(os.path.join(root, name)) for name in (path, *_ending(listing, path))]
        if max(lengths) < 0 and _is_file_name(path, listing):
            found.append(f"{path}:{line} names no file in this tree")
        elif max(lengths) >= 0 and not 0 < line <= max(lengths):
            found.append(f"{path}:{line} is outside that file, which has {max(lengths)} lines")
    return found


def cited(text: str) -> list[tuple[str, int]]:
    """Each word shaped like `path:12`, `path:12:5` or `path:12-20`, with its last line."""
    found = []
    for word in _prose(text).replace("](", " ").translate(_SEPARATORS).split():
        path, _, place = word.removeprefix("_" * word.rstrip(".").endswith("_")).partition(":")
        numbers = place.rstrip(".:!?)]_").partition(":")[0].replace("\u2013", "-").split("-")
        if path and all(n.isascii() and n.isdigit() and len(n) < 8 for n in numbers):
            while path[:1] in ("(", "[") and not _closes(path):
                path = path[1:]
            if any(map(str.isalpha, path)):
                found.append((path, int(numbers[-1])))
    return list(dict.fromkeys(found))


def _closes(path: str) -> bool:
    """Whether a leading bracket is part of the path, as in `(shop)/page.tsx`."""
    return (")" if path[0] == "(" else "]") in path.partition("/")[0]


def _prose(text: str) -> str:
    """The text without quoted output, where a path belongs to whoever printed it."""
    kept, fence = [], ""
    for line in text.split("\n"):
        start = line.lstrip()
        if fence:
            fence = "" if start.startswith(fence) else fence
        elif start.startswith(("```", "~~~")):
            fence = start[: len(start) - len(start.lstrip(start[0]))]
        elif not start.startswith(">") and not _is_indented_block(line):
            spans = line.split("`")
            kept += [s for at, s in enumerate(spans) if not (at % 2 and _is_output(s))]
    return " ".join(kept)


def _is_indented_block(line: str) -> bool:
    is_item = line.lstrip().lstrip("0123456789").startswith(("- ", "* ", ". "))
    return line.startswith(("    ", "\t")) and not is_item


def _is_output(span: str) -> bool:
    return ": " in span or span.startswith("at ")


def _ending(listing: str, path: str) -> list[str]:
    """The files whose path ends so. A space counts as a boundary, since it ends a word too."""
    names, at = [], 0
    while (at := listing.find(path + "\0", at + 1)) > 0:
        if listing[at - 1] in "\0/ ":
            names.append(listing[listing.rfind("\0", 0, at) + 1 : at] + path)
    return names


def _is_file_name(path: str, listing: str) -> bool:
    """Tells a file that this repository might have from a host, an image or a library's file."""
    extension = os.path.splitext(path)[1]
    first, slash, _ = path.partition("/")
    outside = path.startswith(("/", "~", "..")) or "@" in first or "..." in path or "…" in path
    if outside or "node_modules/" in path or "site-packages/" in path or path == "Node.js":
        return False
    if slash:
        return extension[1:].isalpha() and "." not in first[1:]
    return bool(extension) and extension + "\0" in listing


def _length(path: str) -> int:
    """A file's number of lines, or -1 if there is no such file."""
    if not os.path.isfile(path):
        return -1
    with open(path, "rb") as file:
        return sum(1 for _ in file)
