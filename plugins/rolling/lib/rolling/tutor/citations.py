"""Finds `file:line` citations that lead nowhere. Hooks use this, so it imports only `os`."""

import os

_SEPARATORS = str.maketrans(dict.fromkeys("`\"'*,;<>|=“”\u2018\u2019—", " "))
_CLOSING_BRACKETS = {"(": ")", "[": "]"}
_EN_DASH = "\u2013"
_MOST_DIGITS = 7  # in a line number
_NO_FILE = -1  # in place of a count of lines


def faults(text: str, root: str, listing: str, held: list[str]) -> list[str]:
    """Return what is wrong with each bad citation in `text`.

    `listing` is the worktree's files with a NUL between each two. A path may be partial. A `held`
    test is not in the tree, and its line numbers are not checked.
    """
    found = []
    listing = f"\0{listing}\0"
    for cited_path, line in cited(text):
        path = cited_path.removeprefix(root + "/").removeprefix("./")
        if any(_may_be_same_file(path, name) for name in held):
            continue
        names = [path, *_files_ending_with(listing, path)]
        longest = max(_count_lines(os.path.join(root, name)) for name in names)
        if longest == _NO_FILE:
            if _looks_like_own_file(path, listing):
                found.append(f"{path}:{line} names no file in this tree")
        elif not 0 < line <= longest:
            found.append(f"{path}:{line} is outside that file, which has {longest} lines")
    return found


def cited(text: str) -> list[tuple[str, int]]:
    """Return the path and last line of each word like `path:12`, `path:12:5` or `path:12-20`."""
    found = []
    # A Markdown link is taken apart into its text and its target.
    words = _prose(text).replace("](", " ").translate(_SEPARATORS).split()
    for word in words:
        path, _, place = _without_opening_italics(word).partition(":")
        line_range = place.rstrip(".:!?)]_").partition(":")[0]
        numbers = line_range.replace(_EN_DASH, "-").split("-")
        if not all(_is_line_number(number) for number in numbers):
            continue
        path = _without_opening_brackets(path)
        if any(character.isalpha() for character in path):
            found.append((path, int(numbers[-1])))
    return list(dict.fromkeys(found))


def _may_be_same_file(path: str, other: str) -> bool:
    return path == other or other.endswith("/" + path) or path.endswith("/" + other)


def _is_line_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS


def _without_opening_italics(word: str) -> str:
    is_italic = word.rstrip(".").endswith("_")
    return word.removeprefix("_") if is_italic else word


def _without_opening_brackets(path: str) -> str:
    """Strip leading brackets, except one that is part of the path, as in `(shop)/page.tsx`."""
    while path and path[0] in _CLOSING_BRACKETS:
        first_folder = path.partition("/")[0]
        if _CLOSING_BRACKETS[path[0]] in first_folder:
            break
        path = path[1:]
    return path


def _prose(text: str) -> str:
    """Return the text without quoted program output, whose paths are not citations."""
    kept = []
    open_fence = ""
    for line in text.split("\n"):
        stripped = line.lstrip()
        if open_fence:
            if stripped.startswith(open_fence):
                open_fence = ""
        elif stripped.startswith(("```", "~~~")):
            after_fence = stripped.lstrip(stripped[0])
            open_fence = stripped.removesuffix(after_fence)
        elif not stripped.startswith(">") and not _is_indented_block(line):
            kept += _spans_without_output(line)
    return " ".join(kept)


def _is_indented_block(line: str) -> bool:
    is_list_item = line.lstrip().lstrip("0123456789").startswith(("- ", "* ", ". "))
    return line.startswith(("    ", "\t")) and not is_list_item


def _spans_without_output(line: str) -> list[str]:
    """Split a line at its backticks, and drop the code that looks like an error or a trace."""
    spans = []
    for index, span in enumerate(line.split("`")):
        is_code = index % 2 == 1
        looks_like_output = ": " in span or span.startswith("at ")
        if not (is_code and looks_like_output):
            spans.append(span)
    return spans


def _files_ending_with(listing: str, path: str) -> list[str]:
    """Return the files whose paths end with `path`, starting after a slash or a space."""
    names = []
    ending = path + "\0"
    position = listing.find(ending, 1)
    while position > 0:
        if listing[position - 1] in "\0/ ":
            start = listing.rfind("\0", 0, position) + 1
            names.append(listing[start:position] + path)
        position = listing.find(ending, position + 1)
    return names


def _looks_like_own_file(path: str, listing: str) -> bool:
    """Say whether a path looks like this repository's, and not a host, an image or a library's."""
    extension = os.path.splitext(path)[1]
    first_part, slash, _ = path.partition("/")
    is_outside = path.startswith(("/", "~", "..")) or "@" in first_part
    is_abbreviated = "..." in path or "…" in path
    is_library = "node_modules/" in path or "site-packages/" in path or path == "Node.js"
    if is_outside or is_abbreviated or is_library:
        return False
    if slash:
        is_host = "." in first_part[1:]
        return extension[1:].isalpha() and not is_host
    return bool(extension) and extension + "\0" in listing


def _count_lines(path: str) -> int:
    if not os.path.isfile(path):
        return _NO_FILE
    with open(path, "rb") as file:
        return sum(1 for _ in file)
