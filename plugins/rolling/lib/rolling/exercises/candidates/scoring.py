"""Scoring a commit as an exercise, by the lines that it changed."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from rolling.exercises import golden_files
from rolling.exercises.candidates import subjects
from rolling.exercises.candidates.followups import Followup, lines_changed, live
from rolling.git.history import Edit
from rolling.languages import Kind
from rolling.languages.kinds import FileKinds
from rolling.languages.source import QUOTED

# A line that asserts something or begins a test, such as `expect(total)` or `t.Fatal(err)`.
_ASSERTION = re.compile(
    r"assert|expect|should|raises|require\.|\bt\.\w+\(|\b(test|it)\(|\b[tT]est_?\w"
)
_STRING = re.compile(rf"{QUOTED}|`[^`\n]*`")
_PACKAGE_NAME = re.compile(r"[\w@][\w@./-]*")
_LOCK_FILE = re.compile(r"[.-]lock\b|\.sum$")
_TWO_WORDS = re.compile(r"[A-Za-z]+ [a-z]{2}")


@dataclass
class Candidate:
    """A commit that could become an exercise. Its files have today's names."""

    fix: str
    subject: str
    tests: list[str]
    scope: list[str]
    lines: int | None = None  # changed lines of code, or None if a partial clone lacks the blobs
    score: float = 0.0
    followups: list[Followup] = field(default_factory=list)
    touched: Counter[str] = field(default_factory=Counter)  # lines of any sort, by file
    added: list[str] = field(default_factory=list)  # its new lines of source
    cosmetic: bool = False  # It fixes a typo, a wording or a layout, and so teaches nothing.
    standing: dict[str, set[str]] = field(default_factory=dict)  # those of `added` left, by file
    adds_tests: bool = False  # The tests grew with it, and some of those lines are left.
    needs_setup: bool = False  # It has a migration, or changes what must be installed.
    drops_dependency: bool = False  # So the code before it needs what is no longer installed.


def fit(count: int, least: int, most: int) -> float:
    """Return 1 for a count within the range, and less the further outside it is."""
    return min(1.0, count / least, most / max(count, 1))


def score_by_lines(
    kinds: FileKinds,
    candidate: Candidate,
    edits: dict[str, Edit],
    inline_tests: dict[str, Edit],
    todays_lines: dict[str, set[str]],
) -> None:
    """Fill in a candidate's fields. Favour a small change with new tests whose lines survive."""
    source = {path: edit for path, edit in edits.items() if kinds.is_product(path)}
    tests = _test_edits(kinds, edits, inline_tests)
    new_test_lines = _all_new_lines(tests)
    for path, edit in edits.items():
        candidate.touched[path] += len(edit.added) + len(edit.removed)
    candidate.lines = lines_changed(source.values())
    candidate.added = _all_new_lines(source)
    candidate.cosmetic = subjects.is_typo_fix(candidate.subject) or _is_cosmetic(source)
    for path, edit in source.items():
        candidate.standing[path] = todays_lines.get(path, set()).intersection(_new_lines(edit))
    candidate.drops_dependency = _drops_dependency(kinds, edits)

    source_standing = _share_standing(source, todays_lines)
    tests_standing = _share_standing(tests, todays_lines)
    candidate.score *= fit(candidate.lines, 3, 30) * fit(len(new_test_lines), 1, 120)
    candidate.score *= (0.1 + source_standing**2) * (0.5 + tests_standing)
    if candidate.cosmetic:
        candidate.score /= 100  # It is ranked last but kept, since an indent can be a fix.
    if not any(_ASSERTION.search(line) for line in new_test_lines):
        candidate.score /= 3
    removed_test_lines = sum(len(live(edit.removed)) for edit in tests.values())
    if len(new_test_lines) <= removed_test_lines:
        candidate.score /= 3  # The tests were only kept in step with the code.
    candidate.adds_tests = tests_standing > 0 and len(new_test_lines) > removed_test_lines


def _test_edits(
    kinds: FileKinds, edits: dict[str, Edit], inline_tests: dict[str, Edit]
) -> dict[str, Edit]:
    """Return the edits to tests or, if there are none, the edits to golden files."""
    tests = {path: edit for path, edit in edits.items() if kinds.of(path) is Kind.TEST}
    tests.update(inline_tests)
    if tests:
        return tests
    return {path: edit for path, edit in edits.items() if golden_files.is_golden(kinds, path)}


def _drops_dependency(kinds: FileKinds, edits: dict[str, Edit]) -> bool:
    """Say whether a manifest loses a line, and gains none that begins with the same name."""
    for path, edit in edits.items():
        is_manifest = kinds.of(path) is Kind.DEPENDENCIES and not _LOCK_FILE.search(path)
        if is_manifest and _first_names(edit.removed) - _first_names(edit.added):
            return True
    return False


def _first_names(lines: list[str]) -> set[str]:
    matches = [_PACKAGE_NAME.search(line) for line in live(lines)]
    return {match[0] for match in matches if match}


def _is_cosmetic(source: dict[str, Edit]) -> bool:
    """Return whether the edits change only layout and the wording of messages."""
    if not source:
        return False
    return all(_bare_code(edit.added) == _bare_code(edit.removed) for edit in source.values())


def _bare_code(lines: list[str]) -> str:
    """Return the code without its white space, its quotes and its messages."""
    code = _STRING.sub(_contents_unless_prose, "\n".join(live(lines)))
    return "".join(code.split())


def _contents_unless_prose(match: re.Match[str]) -> str:
    literal = match[0]
    return "" if _TWO_WORDS.search(literal) else literal[1:-1]


def _new_lines(edit: Edit) -> list[str]:
    removed = set(edit.removed)
    return [line for line in live(edit.added) if line not in removed]


def _all_new_lines(edits: dict[str, Edit]) -> list[str]:
    lines = []
    for edit in edits.values():
        lines += _new_lines(edit)
    return lines


def _share_standing(edits: dict[str, Edit], todays_lines: dict[str, set[str]]) -> float:
    """Return the fraction of the added lines that still exist today, and so can be undone."""
    added = 0
    standing = 0
    for path, edit in edits.items():
        for line in _new_lines(edit):
            added += 1
            if line in todays_lines.get(path, ()):
                standing += 1
    return standing / added if added else 0.5
