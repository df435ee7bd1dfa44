"""What history offers a lesson: changes to redo, changes to review, and where the work goes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import NamedTuple

from rolling import languages
from rolling.exercises import golden_files
from rolling.exercises.candidates.followups import Followup, difference, lines_changed, live, replay
from rolling.git import log
from rolling.git.history import DAY, Commit, Edit
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.languages.source import QUOTED
from rolling.shell.globs import covers

_MOST_FILES = 15  # beyond this a commit is a sweep, and says little about any one file
_REVIEWED = 500  # how many of the latest changes are read for what became of them
_CHECKS = re.compile(
    r"assert|expect|should|raises|require\.|\bt\.\w+\(|\b(test|it)\(|\b[tT]est_?\w"
)
_CHORE = re.compile(
    r"\b(refactor|renam|lint|typo|typing|mypy|pyright|ruff|comments?\b|doc(s|umentation)\b|example"
    r"|bump|clean ?up|deprecat|revert|wip\b|perf(ormance)?\b|speed ?up)|♻|✅",
    re.I,
)
_SWEEP = re.compile(
    r"\b(initial|first) (commit|import|check-?in)\b|^style\b[(:]|\b(re-?format|cargo fmt|rustfmt)"
    r"|^((apply|run|fix) )?(code )?format(ted|ting)?( (the|all|source|code ?(base)?|files))*\W*$",
    re.I,
)
_TYPO = re.compile(r"\b(typos?|spelling|misspel\w+|grammar|wording|reword\w*)\b|✏", re.I)
_STRING = re.compile(rf"{QUOTED}|`[^`\n]*`")
_REPAIR = re.compile(r"\b(fix|bug|regress|broke|crash|correct|hotfix)|🐛|🚑", re.I)

_Edits = dict[str, dict[str, Edit]]  # by commit and path


@dataclass
class Candidate:
    """A commit. Its files go by today's names."""

    fix: str
    subject: str
    tests: list[str]
    scope: list[str]
    lines: int | None = None  # of source that does something; None if the clone lacks them
    score: float = 0.0
    followups: list[Followup] = field(default_factory=list)
    touched: Counter[str] = field(default_factory=Counter)  # lines of any sort, by file
    added: list[str] = field(default_factory=list)  # its new lines of source
    cosmetic: bool = False  # it mends a typo, a wording or a layout, and so teaches nothing


class Churn(NamedTuple):
    changed: list[tuple[str, int]]  # source files under the paths, and their commits
    coupled: list[tuple[str, int]]  # source files outside, and the commits that they shared


def candidates(repo: Codebase, paths: Sequence[str] = (), limit: int = 20) -> list[Candidate]:
    return ranked(CodeHistory(repo), paths, limit)


def ranked(history: CodeHistory, paths: Sequence[str], limit: int) -> list[Candidate]:
    """Changes of source and tests that would make good exercises, best first."""
    shared = _with_inline_tests(history)
    # Names do not tell whether inline tests were changed, so more commits are read.
    shortlist = _best(
        _by_names_alone(history, paths, shared), (2 * limit + 40) * (4 if shared else 1)
    )
    edits = history.edits([candidate.fix for candidate in shortlist])
    inline = _take_inline(history, edits, shared)
    for one in (one for one in shortlist if one.fix in edits):
        one.tests = [path for path in one.tests if path not in shared or path in inline[one.fix]]
    shortlist = [candidate for candidate in shortlist if candidate.tests]
    texts = history.texts({path for one in shortlist for path in one.scope + one.tests})
    today = {path: set(map(str.strip, text.split("\n"))) for path, text in texts.items()}
    browser = {path for path, text in texts.items() if re.search(languages.of(path).browser, text)}
    for candidate in shortlist:
        if browser.issuperset(candidate.tests):
            candidate.score /= 10  # slow, and in need of services
        if candidate.fix in edits:
            _weigh(history, candidate, edits[candidate.fix], inline[candidate.fix], today)
        else:
            candidate.score /= 100
    return _best((candidate for candidate in shortlist if candidate.score), limit)


def followups(repo: Codebase, commit: str, head: str | None = None) -> list[Followup]:
    """Later commits that revert this one or rewrite its lines. A merge stands for its branch."""
    history, own = CodeHistory(repo, head), log.brought_by(repo, commit)
    since = list(dropwhile(lambda one: one.id not in own, reversed(history.commits)))
    files = {path for one in since if one.id in own for path in _sources(history, one)}
    fates = replay(history, [one for one in since if files & _sources(history, one)][:_REVIEWED])
    found = {f.commit: f for one in fates if one in own for f in fates[one].followups}
    return sorted((f for f in found.values() if f.commit not in own), key=lambda f: f.days)


def weight(followup: Followup, tested: bool) -> float:
    """How plainly it shows a fault. One that came with a test was of behaviour, not of looks."""
    said = _says_it_mends(followup.subject)
    sign = 3 if followup.reverts or (said and tested) else 1 if said else 0.3 if tested else 0.1
    return sign / (1 + followup.days / 90)


def review_candidates(repo: Codebase, paths: Sequence[str], limit: int) -> list[Candidate]:
    """Changes that were reverted, or soon repaired, best first."""
    history = CodeHistory(repo)
    focused = filter(is_focused, history.commits)
    commits = [one for one in focused if _within(paths, _sources(history, one))][:_REVIEWED]
    fates = replay(history, commits[::-1])
    tested = {commit.id for commit in commits if Kind.TEST in map(repo.kinds.of, commit.paths)}
    found = []
    for age, commit in enumerate(commits):
        later = [f for f in fates[commit.id].followups if _repairs(f, fates[f.commit].size)]
        if later and not commit.subject.startswith("Revert"):
            candidate = _candidate(history, commit)
            candidate.scope = candidate.scope or sorted(_sources(history, commit))
            candidate.followups, candidate.lines = later, fates[commit.id].size
            plainest = max(weight(repair, repair.commit in tested) for repair in later)
            candidate.score = plainest * fit(candidate.lines, 10, 150) / (1 + age / 300)
            found.append(candidate)
    return _best(found, limit)


def churn(repo: Codebase, paths: Sequence[str], head: str | None = None) -> Churn:
    """The ten most changed files under `paths`, and the ten outside that most change with them."""
    changed: Counter[str] = Counter()
    coupled: Counter[str] = Counter()
    for files in changed_together(CodeHistory(repo, head)):
        if inside := _within(paths, files):
            changed.update(inside)
            coupled.update(path for path in files if path not in inside)
    return Churn(changed.most_common(10), coupled.most_common(10))


def changed_together(history: CodeHistory) -> list[list[str]]:
    """The source files of each commit that was about something in particular, newest first."""
    focused = filter(is_focused, history.commits)
    groups = (
        list(filter(history.kinds.is_product, history.surviving(commit))) for commit in focused
    )
    return [group for group in groups if group]


def is_focused(commit: Commit) -> bool:
    return len(commit.paths) <= _MOST_FILES


def is_chore(commit: Commit) -> bool:
    return bool(_CHORE.search(commit.subject) or _SWEEP.search(commit.subject))


def repairs(history: CodeHistory, paths: Collection[str]) -> Iterator[Commit]:
    """The commits that say that they mend or take back something in these files."""
    for commit in filter(is_focused, history.commits):
        mends = _says_it_mends(commit.subject) and not _SWEEP.search(commit.subject)
        if (mends or commit.subject.startswith("Revert")) and _sources(history, commit) & {*paths}:
            yield commit


def has_tests(path: str, text: str) -> bool:
    return any(mark in text for mark in languages.of(path).inline_marks)


def _within(paths: Sequence[str], files: Iterable[str]) -> list[str]:
    return [file for file in files if not paths or covers(paths, file)]


def _best(found: Iterable[Candidate], most: int) -> list[Candidate]:
    return sorted(found, key=lambda candidate: -candidate.score)[:most]


def _candidate(history: CodeHistory, commit: Commit) -> Candidate:
    files = history.surviving(commit)
    tests, scope = (
        [path for path in files if history.kinds.of(path) is k] for k in (Kind.TEST, Kind.SOURCE)
    )
    if (
        scope
        and not tests
        and (golden := [p for p in files if golden_files.is_golden(history.kinds, p)])
    ):
        tests = golden_files.readers(history.kinds, golden, history.files)
    return Candidate(commit.id, commit.subject, tests, scope)


def _with_inline_tests(history: CodeHistory) -> set[str]:
    texts = history.texts(
        p for p in history.files if history.kinds.may_have_tests(p) and history.kinds.is_product(p)
    )
    return {p for p, text in texts.items() if has_tests(p, text)}


def _take_inline(history: CodeHistory, edits: _Edits, shared: set[str]) -> _Edits:
    """Move the lines of inline tests out of `edits`. Returns those that can be held."""
    taken: _Edits = {commit: {} for commit in edits}
    commits = (commit for commit in history.commits if shared and commit.id in edits)
    files = (
        (one.id, path) for one in commits for path in one.paths if history.today(path) in shared
    )
    for (commit, then), texts in history.versions(files).items():
        path = history.today(then)
        if len(texts) == 2 and path in edits[commit]:
            code, tests = zip(*(history.kinds.split(path, text) for text in texts))
            edits[commit][path] = difference(*code)
            if (edit := difference(*tests)).added:
                taken[commit][path] = edit
    return taken


def _by_names_alone(
    history: CodeHistory, paths: Sequence[str], shared: set[str]
) -> Iterator[Candidate]:
    """What names tell: few files, recent, and nothing to install or migrate."""
    for age, commit in enumerate(history.commits):
        kinds = list(map(history.kinds.of, commit.paths)) if is_focused(commit) else []
        if not kinds or not (shared or Kind.TEST in kinds or Kind.SUPPORT in kinds):
            continue
        candidate = _candidate(history, commit)
        candidate.tests += [path for path in candidate.scope if path in shared]
        inside = len(_within(paths, filter(history.kinds.is_product, candidate.scope)))
        if not inside or not candidate.tests or _SWEEP.search(commit.subject):
            continue
        sources = max(inside, sum(map(history.kinds.is_product, commit.paths)))
        score = fit(sources, 1, 2) * fit(kinds.count(Kind.TEST) or 1, 1, 2) / (1 + age / 300)
        if Kind.DEPENDENCIES in kinds or Kind.SCHEMA in kinds:
            score /= 5
        if _CHORE.search(commit.subject):
            score /= 3
        # In a quiet project, few commits ago can be many toolchains ago.
        staleness = 1 + max(0, history.commits[0].time - commit.time) / (1500 * DAY)
        candidate.score = inside / sources * score / staleness
        yield candidate


def _weigh(
    history: CodeHistory,
    candidate: Candidate,
    edits: dict[str, Edit],
    inline: dict[str, Edit],
    today: dict[str, set[str]],
) -> None:
    """What lines tell: a small change of behaviour, newly tested, that still stands today."""
    source = {path: edit for path, edit in edits.items() if history.kinds.is_product(path)}
    tests = {
        path: edit for path, edit in edits.items() if history.kinds.of(path) is Kind.TEST
    } | inline
    tests = tests or {
        path: edit for path, edit in edits.items() if golden_files.is_golden(history.kinds, path)
    }
    candidate.touched.update({path: len(one.added + one.removed) for path, one in edits.items()})
    candidate.lines = lines_changed(source.values())
    new_tests = [line for edit in tests.values() for line in _new(edit)]
    candidate.score *= fit(candidate.lines, 3, 30) * fit(len(new_tests), 1, 120)
    candidate.score *= (0.1 + _standing(source, today) ** 2) * (0.5 + _standing(tests, today))
    candidate.added = [line for edit in source.values() for line in _new(edit)]
    unchanged = (_gist(edit.added) == _gist(edit.removed) for edit in source.values())
    candidate.cosmetic = bool(_TYPO.search(candidate.subject) or (source and all(unchanged)))
    if candidate.cosmetic:
        candidate.score /= 100  # last and not left out, since an indent can be a fix
    if not any(map(_CHECKS.search, new_tests)):
        candidate.score /= 3
    if len(new_tests) <= sum(len(live(edit.removed)) for edit in tests.values()):
        candidate.score /= 3  # the tests were only kept in step


def _gist(lines: list[str]) -> str:
    """The code without its layout, and without the words of its messages."""
    return "".join(_STRING.sub(_unless_prose, "\n".join(live(lines))).split())


def _unless_prose(string: re.Match[str]) -> str:
    return "" if re.search(r"[A-Za-z]+ [a-z]{2}", string[0]) else string[0][1:-1]


def fit(count: int, least: int, most: int) -> float:
    """1 within the range, and falling away on either side."""
    return min(1.0, count / least, most / max(count, 1))


def _new(edit: Edit) -> list[str]:
    removed = set(edit.removed)
    return [line for line in live(edit.added) if line not in removed]


def _standing(edits: dict[str, Edit], today: dict[str, set[str]]) -> float:
    """The share of the added lines that are still there, and so can be taken out again."""
    kept = [line in today.get(path, ()) for path, edit in edits.items() for line in _new(edit)]
    return sum(kept) / len(kept) if kept else 0.5


def _sources(history: CodeHistory, commit: Commit) -> set[str]:
    """Its source files, with those that are gone: a revert deletes what it takes back."""
    return {history.today(path) for path in commit.paths if history.kinds.of(path) is Kind.SOURCE}


def _says_it_mends(subject: str) -> bool:
    return bool(_REPAIR.search(subject)) and not _CHORE.search(subject)


def _repairs(followup: Followup, lines: int) -> bool:
    soon = lines <= 60 and followup.days <= 365
    return followup.reverts or (soon and _says_it_mends(followup.subject))
