"""Taking named tests out of a test file, and leaving a file that still runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_COMMENT = r"//.*|/\*(?s:.*?)\*/"
_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_REGEX = r"(?:(?<=[(,=:])|(?<=[(,=:] ))/(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n[])+/"
_NOT_CODE = {
    "go": rf"{_COMMENT}|{_QUOTED}|`[^`]*`",
    "rs": rf"""{_COMMENT}|\br(#*)"(?s:.*?)"\1|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""",
    "js": rf"{_COMMENT}|{_QUOTED}|`(?s:\\.|[^`\\])*`|{_REGEX}",
}
_SUITES = ("describe", "suite", "context")
_CALL = r"(?:await +)?(?<![\w$.])(describe|suite|context|it|test|t\.test)(?:\.\w+)*(?=\()"


def without(path: str, text: str, test_ids: Iterable[str]) -> str:
    """A case of a table takes its whole test with it. A test that is not found is left."""
    suffix = path.rpartition(".")[2]
    files = {i: re.match(r"(.+?\.py)::|(.+?\.[cm]?[jt]sx?) > |", i) for i in test_ids}
    ids = [i for i, file in files.items() if file and path.endswith(file[1] or file[2] or "")]
    if suffix == "py":
        return _cut(text, _python(text, ids))
    if suffix == "go":
        return _drop_imports(text, _cut(text, _functions(text, "go", ids)))
    return _cut(text, _functions(text, "rs", ids) if suffix == "rs" else _calls(text, ids))


def _cut(text: str, spans: Iterable[Span]) -> str:
    """Each span goes with the comments above it, which would describe it, and the gap above."""
    kept, at = "", 0
    for start, end in sorted(spans):
        if start >= at:
            lines = text[at:start].rstrip(" \t").splitlines(keepends=True)
            while lines and re.match(r"\s*(//(?!go:|!)|#(?!!))", lines[-1]):
                lines.pop()
            while lines and not lines[-1].strip():
                lines.pop()
            kept += "".join(lines)
            at = len(text) - len(re.sub(r"\A;?[ \t]*(//.*)?\r?\n?", "", text[end:]))
    return kept + text[at:]


def _python(text: str, ids: list[str]) -> list[Span]:
    try:
        module = ast.parse(text.lstrip("\ufeff"))
    except (SyntaxError, ValueError):
        return []
    starts = [0, *(line.end() for line in re.finditer(r"\r?\n|\Z", text))]
    # pytest's path::Class::test[case], or unittest's module.Class.test
    named = [re.sub(r"\[.*", "", i.partition(".py::")[2] or i, flags=re.S) for i in ids]
    wanted = {tuple(n.split("::") if n.count(".") < 2 else n.split(".")[-2:]) for n in named}

    def spans(node: ast.stmt, owners: tuple[str, ...]) -> tuple[list[Span], bool]:
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            return [], False
        inner = [spans(child, (*owners, node.name)) for child in node.body]
        if (*owners, node.name) in wanted or all(whole for _, whole in inner):
            first = min(part.lineno for part in (node, *node.decorator_list))
            return [(starts[first - 1], starts[node.end_lineno or first] - 1)], True
        return [span for found, _ in inner for span in found], False

    return [span for node in module.body for span in spans(node, ())[0]]


def _functions(text: str, language: str, ids: list[str]) -> Iterator[Span]:
    code = _code(text, language)
    names = {(i.partition("::")[2].split("/")[0] or i).split("::")[-1] for i in ids}
    for found in re.finditer(r"(?:#\[.*\]\s*)*(?:pub )?(?:async )?\b(?:func|fn) (\w+)[^{;]*", code):
        if found[1] in names and (end := _closed(code, found.end())):
            yield found.start(), end


def _drop_imports(before: str, after: str) -> str:
    """Go does not compile with an import that only the cut tests used."""
    was, now = _code(before, "go"), _code(after, "go")

    def kept(line: re.Match[str]) -> str:
        name = line[1] or re.sub(r"[/.]v\d+$", "", line[2]).split("/")[-1].removeprefix("go-")
        use = re.compile(rf"(?<![\w.]){re.escape(name)}\.")
        return "" if use.search(was) and not use.search(now) else line[0]

    return re.sub(r'(?m)^(?:import |\t)(?:(\w+) )?"([^"\n]+)"[ \t]*(?://.*)?\r?\n', kept, after)


def _calls(text: str, ids: list[str]) -> list[Span]:
    """JavaScript's tests, and the suites that they leave empty, which Vitest would fail."""
    code = _code(text, "js")
    calls: list[tuple[Span, str, bool]] = []
    for found in re.finditer(_CALL, code):
        opening, end = found.end(), _closed(code, found.end())
        if end and code[end : end + 1] == "(":  # the first brackets held the table of `each`
            opening, end = end, _closed(code, end)
        if end:
            calls.append(
                ((found.start(), end), _title(text[opening + 1 : end]), found[1] in _SUITES)
            )
    tests = [span for span, _, suite in calls if not suite]
    cut = []
    for span in tests:
        chain = " > ".join(title for outer, title, _ in calls if _holds(outer, span))
        if any(re.fullmatch(chain, i.partition(" > ")[2], re.S) for i in ids):
            cut.append(span)
    left = [test for test in tests if not any(_holds(span, test) for span in cut)]
    touched = [span for span, _, suite in calls if suite and any(_holds(span, c) for c in cut)]
    return cut + [span for span in touched if not any(_holds(span, test) for test in left)]


def _title(arguments: str) -> str:
    """A pattern for the titles that a call's first argument can give."""
    found = re.match(r"""\s*(["'`])((?:\\.|(?!\1)[^\\])*)\1\s*,""", arguments, re.S)
    parts = re.split(r"%[a-z#$]|\$\{.*?\}|\$[\w.]+|\\[nt]", found[2]) if found else ["", ""]
    return "(?:(?! > ).)*".join(re.escape(re.sub(r"\\(.)", r"\1", part)) for part in parts)


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _code(text: str, language: str) -> str:
    """The text with each string and comment blanked, as a pair of brackets of the same length."""
    return re.sub(_NOT_CODE[language], lambda m: f"({' ' * (len(m[0]) - 2)})", text)


def _closed(code: str, opening: int) -> int:
    """Just past the bracket that closes the one at `opening`, or 0."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return bracket.end()
    return 0
