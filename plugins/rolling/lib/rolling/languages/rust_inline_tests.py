"""Taking the tests out of a Rust source file, and putting another version's tests into one."""

import re
from typing import NamedTuple

from rolling.languages.source import Syntax, blanked, bracket_end

ModulePath = tuple[str, ...]  # the `mod` blocks around something, outermost first

# An attribute that makes a function a test, such as `#[test]`, `#[tokio::test]` or `#[rstest]`.
TEST_ATTRIBUTE = r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b"
# One of those, or `#[cfg(test)]`, or `#[cfg(all(unix, test))]`.
_TEST_ONLY_ATTRIBUTE = re.compile(rf"{TEST_ATTRIBUTE}|#\[cfg\((?:all\((?:[^()]*, *)?)?test *[,)]")
_NEXT_ATTRIBUTE = re.compile(r"\s*#\[")
# The start of an attribute or of a module's block, or any other opening bracket.
_TOKEN = re.compile(r"#\[|\bmod\s+(?P<module>\w+)\s*\{|[{(\[]")
_BRACKET_OR_SEMICOLON = re.compile(r"[{(\[;]")
_LONGEST_HEADING = 200  # characters


class _Item(NamedTuple):
    """Something in a module that is compiled only for tests."""

    module: ModulePath
    heading: str  # such as `mod tests` or `fn adds`
    start: int  # with the gap and the doc comment above it
    end: int


def split(text: str, syntax: Syntax) -> tuple[str, str]:
    """Return a file's code, and its inline tests."""
    items, _ = _scan(text, syntax)
    tests = "".join(text[item.start : item.end] for item in items)
    if not re.search(rf"{TEST_ATTRIBUTE}|\bmod\s", tests):
        return text, ""  # imports and helpers alone do not count as tests
    return _without_items(text, items), tests


def join(code: str, tests: str, syntax: Syntax) -> str:
    """Return the first of two versions of a file, with the inline tests of the second.

    Each item takes the place of the old one with the same heading, so the code keeps its lines.
    """
    old_items, module_ends = _scan(code, syntax)
    new_items, _ = _scan(tests, syntax)
    if _without_items(code, old_items) == _without_items(tests, new_items):
        return tests

    insertions = _insertions(tests, new_items, old_items, module_ends)
    old_ends = {item.start: item.end for item in old_items}
    # Edits are made from the bottom up, so that none moves the place of another.
    for start in sorted({*old_ends, *insertions}, reverse=True):
        end = old_ends.get(start, start)
        code = code[:start] + insertions.get(start, "") + code[end:]
    return code


def _insertions(
    tests: str, new_items: list[_Item], old_items: list[_Item], module_ends: dict[ModulePath, int]
) -> dict[int, str]:
    """Return the text of the new items, by the position in the old file at which each goes."""
    old_starts = {(item.module, item.heading): item.start for item in old_items}
    # Put a new item just above the next item that already exists, since a macro must come before
    # its uses. If there is none, put it at the end of its module.
    positions = dict(module_ends)
    insertions: dict[int, str] = {}
    for item in reversed(new_items):
        module = item.module
        text = tests[item.start : item.end]
        if (module, item.heading) in old_starts:
            positions[module] = old_starts[module, item.heading]
        while module not in positions:  # the old file lacks this module, so wrap the item in it
            text = f"\n#[cfg(test)]\nmod {module[-1]} {{{text}\n}}"
            module = module[:-1]
        position = positions[module]
        if position > 0 and not re.match(r"\s*\n", text):
            text = "\n" + text
        insertions[position] = text + insertions.get(position, "")
    return insertions


def _without_items(text: str, items: list[_Item]) -> str:
    kept = ""
    position = 0
    for item in items:
        kept += text[position : item.start]
        position = item.end
    return kept + text[position:]


def _scan(text: str, syntax: Syntax) -> tuple[list[_Item], dict[ModulePath, int]]:
    """Return a file's test-only items, and where the text of each of its other modules ends."""
    code = blanked(text, syntax)
    items = []
    module: ModulePath = ()
    module_ends = {module: len(text)}
    position = 0
    while token := _TOKEN.search(code, position):
        while module and token.start() > module_ends[module]:
            module = module[:-1]
        bracket = token.end() - 1
        if token["module"]:
            module = (*module, token["module"])
            block_end = bracket_end(code, bracket)
            module_ends[module] = block_end - 1 if block_end else len(code)
            position = token.end()
        elif token[0] == "#[":
            position = _past_attributes(code, bracket)
            if _TEST_ONLY_ATTRIBUTE.search(code, token.start(), position):
                heading = _heading(code, position)
                position = _item_end(code, position)
                start = _start_with_doc_comment(text, token.start())
                items.append(_Item(module, heading, start, position))
        else:
            position = _past_brackets(code, bracket)

    for path, end in module_ends.items():
        module_ends[path] = len(text[:end].rstrip())
    return items, module_ends


def _past_brackets(code: str, opening: int) -> int:
    """Return the position after a pair of brackets, or the end of the code if it is not closed."""
    return bracket_end(code, opening) or len(code)


def _past_attributes(code: str, first_bracket: int) -> int:
    position = _past_brackets(code, first_bracket)
    while attribute := _NEXT_ATTRIBUTE.match(code, position):
        position = _past_brackets(code, attribute.end() - 1)
    return position


def _heading(code: str, start: int) -> str:
    """Return the first words of the item at `start`, up to its parameters, body or value."""
    words = re.split(r"[{(;=]", code[start : start + _LONGEST_HEADING])[0].split()
    return " ".join(words)


def _item_end(code: str, position: int) -> int:
    """Return where an item ends, which is after its first semicolon or its first block."""
    while token := _BRACKET_OR_SEMICOLON.search(code, position):
        is_semicolon = token[0] == ";"
        position = token.end() if is_semicolon else _past_brackets(code, token.start())
        if is_semicolon or token[0] == "{":
            if code.startswith(";", position):  # as in `use cart::{add, total};`
                position += 1
            return position
    return len(code)


def _start_with_doc_comment(text: str, start: int) -> int:
    """Return the end of the last line above `start` that is neither blank nor a doc comment."""
    while True:
        line_end = len(text[:start].rstrip())
        line_start = text.rfind("\n", 0, line_end) + 1
        if not text[line_start:line_end].lstrip().startswith("///"):
            return line_end
        start = line_start
