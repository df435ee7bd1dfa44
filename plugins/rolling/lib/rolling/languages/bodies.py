"""Finds a function's body, and removes it along with helpers and imports that only it used."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from rolling.languages import source
from rolling.languages.source import DEEPEST, IDENTIFIER, Definition, Function, Span, Syntax

_TYPE_KEYWORD = r"\b(?:class|struct|interface|enum|trait|type|mod|record|union)\s+"
_BRACE = re.compile("[{}]")
# One item in the list of an import, such as `total`, `total as sum` or `* as cart`.
_IMPORTED_ITEM = re.compile(r"[\w$*](?:[^,{}()\n]*[\w$])?")


def in_braces(text: str, syntax: Syntax, found: Iterable[Definition]) -> Iterator[Function]:
    """Yield those of the definitions that are functions, and end with a body in braces."""
    code = source.blanked(text, syntax)
    for definition in found:
        braces = _final_braces(code, definition)
        if not braces:
            continue
        opening, closing = braces
        heading = code[definition.start : opening].rstrip()
        if _is_function_heading(heading, definition.name):
            yield from trimmed(text, definition, opening + 1, closing)


def _final_braces(code: str, definition: Definition) -> tuple[int, int] | None:
    """Return the positions of the pair of braces that ends a definition, if one does."""
    # A function that is passed to a call ends as `});` does.
    without_punctuation = code[definition.start : definition.end].rstrip(" \t\r\n),;")
    closing = definition.start + len(without_punctuation) - 1
    unclosed = []
    for brace in _BRACE.finditer(code, definition.start, closing):
        if brace[0] == "{":
            unclosed.append(brace.start())
        elif unclosed:
            unclosed.pop()
    if code[closing] != "}" or not unclosed:
        return None
    return unclosed[-1], closing


def _is_function_heading(heading: str, name: str) -> bool:
    """Say whether the braces after this text hold a function's body, and not a type or a value."""
    if re.search(rf"{_TYPE_KEYWORD}{re.escape(name)}\b", heading):
        return False
    if heading.endswith(("=>", ")")):
        return True
    # A return type may follow the parameters, but after an operator the braces are an operand.
    has_parameters = "(" in heading and heading.count("(") == heading.count(")")
    return has_parameters and heading[-1] not in "=:,?|"


def after_heading(code: str, definition: Definition, heading: str) -> int:
    """Return where a definition's name and parameters end, or 0 if `heading` does not match it."""
    match = re.compile(heading).search(code, definition.start, definition.end)
    if not match:
        return 0
    if code.startswith("(", match.end()):
        return source.bracket_end(code, match.end())
    return match.end()


def trimmed(text: str, definition: Definition, start: int, end: int) -> Iterator[Function]:
    """Yield the function whose body lies between `start` and `end`, unless that is blank."""
    body = text[start:end].strip()
    if body:
        body_start = text.index(body, start)
        yield Function(definition, (body_start, body_start + len(body)))


def description(text: str, function: Function, syntax: Syntax) -> Span:
    """Return the span of a function's doc comment, its signature and any docstring."""
    start = source.start_with_block_comment(text, function.definition.start)
    lines_above = source.lines_above_comments(text[:start], _line_comment(syntax))
    body_start, _ = function.body
    return len("".join(lines_above)), body_start


def without_helpers(
    before: str,
    after: str,
    syntax: Syntax,
    helpers: Callable[[str, set[str]], Iterable[Definition]],
) -> str:
    """Return `after` without the helpers that were used in `before` and are now unused.

    `helpers` is a callback. It takes a text and some names, and returns the helpers among them.
    """
    old_counts = Counter(IDENTIFIER.findall(source.uncommented(before, syntax)))
    for _ in range(DEEPEST):  # cutting one helper may leave another unused
        code = source.uncommented(after, syntax)
        new_counts = Counter(IDENTIFIER.findall(code))
        less_used_names = set(old_counts - new_counts)
        unused = []
        for helper in helpers(after, less_used_names):
            own_uses = IDENTIFIER.findall(code[helper.start : helper.end]).count(helper.name)
            if new_counts[helper.name] == own_uses:
                unused.append(helper.span)
        if not unused:
            break
        after = _cut_with_block_comments(after, unused, _line_comment(syntax))
    return after


def cut_with_helpers(text: str, spans: Iterable[Span], syntax: Syntax, helper_start: str) -> str:
    """Return the text without the spans, and without helpers that only those spans used.

    This is for a language that `source.braced_definitions` reads. `helper_start` is a pattern for
    the start of a function that no other file can use.
    """
    spans = list(spans)
    if not spans:
        return text
    old_counts = _word_counts(text, syntax)
    for _ in range(DEEPEST):  # cutting one helper may leave another unused
        text = _cut_with_block_comments(text, spans, "//")
        new_counts = _word_counts(text, syntax)
        spans = []
        for helper in source.braced_definitions(text, syntax):
            # A name that appears once is only defined.
            is_newly_unused = new_counts[helper.name] == 1 and old_counts[helper.name] > 1
            if is_newly_unused and re.match(helper_start, text[helper.start : helper.end]):
                spans.append(helper.span)
        if not spans:
            break
    return text


def _word_counts(text: str, syntax: Syntax) -> Counter[str]:
    return Counter(re.findall(r"\w+", source.blanked(text, syntax)))


def _cut_with_block_comments(text: str, spans: list[Span], line_comment: str) -> str:
    widened = [(source.start_with_block_comment(text, start), end) for start, end in spans]
    return source.cut(text, widened, line_comment)


def without_imports(before: str, after: str, syntax: Syntax) -> str:
    """Return `after`, without its imports of names that were used in `before` and are not now."""
    unused_names = _used_names(before, syntax) - _used_names(after, syntax)

    def rewrite(statement: re.Match[str]) -> str:
        return _import_without(statement, unused_names, syntax)

    return re.sub(syntax.imports, rewrite, after, flags=re.M)


def _used_names(text: str, syntax: Syntax) -> set[str]:
    """Return the names that a text has outside its comments and its imports."""
    code = source.blanked(text, syntax) if syntax.inert else source.uncommented(text, syntax)
    outside_imports = re.sub(syntax.imports, "", code, flags=re.M)
    return set(IDENTIFIER.findall(outside_imports))


def _import_without(statement: re.Match[str], unused_names: set[str], syntax: Syntax) -> str:
    """Return an import statement without the unused names, or nothing if it binds no others."""
    text = statement.string
    list_start, list_end = statement.span(statement.lastindex or 0)
    item_list = text[list_start:list_end]
    items = _IMPORTED_ITEM.findall(source.uncommented(item_list, syntax))
    unused_items = [item for item in items if _bound_name(item) in unused_names]
    if items and unused_items == items:
        return ""
    for item in unused_items:
        item_list = _without_item(item_list, item)
    return text[statement.start() : list_start] + item_list + text[list_end : statement.end()]


def _bound_name(item: str) -> str:
    """Return the name that an item of an import binds: `sum` for `total as sum`."""
    names = IDENTIFIER.findall(item)
    return names[-1] if names else ""


def _without_item(item_list: str, item: str) -> str:
    """Return a list without one item, and one of the commas beside it."""
    alone = rf"(?<![\w$]){re.escape(item)}(?![\w$])"
    before_another_item = rf"{alone}\s*,\s*(?=[^\s)}}])"
    after_another_item = rf",\s*{alone}"
    return re.sub(f"{before_another_item}|{after_another_item}|{alone}", "", item_list, count=1)


def _line_comment(syntax: Syntax) -> str:
    """Return a pattern for the start of a line comment. It excludes `//!` and `#!`."""
    return "//(?!!)" if "//" in syntax.comments else "#(?!!)"
