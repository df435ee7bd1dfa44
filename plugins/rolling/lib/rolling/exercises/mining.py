"""What history offers a lesson: changes to redo, changes to review, and where the work goes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from rolling.exercises.followups import Followup, aftermath
from rolling.git.history import DAY, Change, Edit, History, live, size
from rolling.git.repo import Repo
from rolling.languages import Kind, kind
from rolling.shell.globs import covers

_MOST_FILES = 15  # beyond this a commit is a sweep, and says little about any one file
_REVIEWED = 500  # how many of the latest changes are read for what became of them
_CHECKS = re.compile(
    r"assert|expect|should|raises|require\.|\bt\.\w+\(|\b(test|it)\(|\b[tT]est_?\w"
)
_CHORE = re.compile(
    r"\b(refactor|renam|lint|typo|typing|mypy|pyright|ruff|comments?\b|doc(s|umentation)\b|example"
    r"|bump|clean ?up|deprecat|revert|wip\b)|♻|✅",
    re.I,
)
_BROWSER = re.compile(r"@playwright/|\bcy\.visit\(|\bselenium\b")
_ASIDE = re.compile(
    r"(^|/)_?(examples?|samples?|demos?|docs?|bench\w*|fuzz|scripts|generated)/|^testing/"
    r"|\.(json|ya?ml|(d|test-d|min|config|workspace|stories)\.\w+)$|(^|/)(Docker|Make)file$"
)
_REPAIR = re.compile(r"\b(fix|bug|regress|broke|crash|correct|hotfix)|🐛|🚑", re.I)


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


@dataclass
class Churn:
    changed: list[tuple[str, int]]  # source files under the paths, and their commits
    coupled: list[tuple[str, int]]  # source files outside, and the commits that they shared


def candidates(
    repo: Repo, paths: Sequence[str] = (), limit: int = 20, head: str = "HEAD"
) -> list[Candidate]:
    return ranked(History(repo, head), paths, limit)


def ranked(history: History, paths: Sequence[str] = (), limit: int = 20) -> list[Candidate]:
    """Changes of source and tests that would make good exercises, best first."""
    shortlist = _by_names_alone(history, paths)[: 2 * limit + 40]
    edits = history.edits([change for _, change in shortlist])
    texts = history.texts(sorted({path for c, _ in shortlist for path in c.scope + c.tests}))
    today = {path: set(map(str.strip, text.split("\n"))) for path, text in texts.items()}
    browser = {path for path, text in texts.items() if _BROWSER.search(text)}
    for candidate, _ in shortlist:
        if browser.issuperset(candidate.tests):
            candidate.score /= 10  # slow, and in need of services
        if candidate.fix in edits:
            _weigh(candidate, history.renamed(edits[candidate.fix]), today)
        else:
            candidate.score /= 100
    return sorted((c for c, _ in shortlist if c.score), key=lambda c: -c.score)[:limit]


def followups(repo: Repo, commit: str, head: str = "HEAD") -> list[Followup]:
    """Later commits that revert this one or rewrite its lines. A merge stands for its branch."""
    history, commit = History(repo, head), repo.commit_of(commit) or ""
    own = (repo.ask("rev-list", f"{commit}^..{commit}", "--") or "").split() if commit else []
    ages = [age for age, change in enumerate(history.changes) if change.commit in own]
    files = _names(history, (path for age in ages for path in history.changes[age].paths))
    since = history.changes[: max(ages, default=0) + 1]
    related = [change for change in since if files & _names(history, change.paths)]
    after = aftermath(history, related[-_REVIEWED:]).followups
    found = {f.commit: f for one in own for f in after.get(one, []) if f.commit not in own}
    return sorted(found.values(), key=lambda followup: followup.days)


def review_candidates(
    repo: Repo, paths: Sequence[str] = (), limit: int = 20, head: str = "HEAD"
) -> list[Candidate]:
    """Changes that were reverted, or soon repaired, best first."""
    history = History(repo, head)
    changes = [
        change
        for change in history.changes
        if len(change.paths) <= _MOST_FILES
        and any(_within(paths, p) for p in _names(history, change.paths))
    ][:_REVIEWED]
    after, sizes = aftermath(history, changes)
    found = []
    tested = {change.commit for change in changes if Kind.TEST in map(kind, change.paths)}
    for age, change in enumerate(changes):
        repairs = [f for f in after.get(change.commit, []) if f.reverts or _repairs(f, sizes)]
        if repairs and not change.subject.startswith("Revert"):
            candidate = _candidate(history, change)
            candidate.scope = candidate.scope or sorted(_names(history, change.paths))
            candidate.followups, candidate.lines = repairs, sizes[change.commit]
            # A repair that came with a test shows that behaviour was wrong, not only looks.
            plainest = max(
                (3 if f.reverts or f.commit in tested else 1) / (1 + f.days / 90) for f in repairs
            )
            candidate.score = plainest * _fit(candidate.lines, 10, 150) / (1 + age / 300)
            found.append(candidate)
    return sorted(found, key=lambda c: -c.score)[:limit]


def churn(repo: Repo, paths: Sequence[str], head: str = "HEAD") -> Churn:
    """The ten most changed files under `paths`, and the ten outside that most change with them."""
    history = History(repo, head)
    changed: Counter[str] = Counter()
    coupled: Counter[str] = Counter()
    for files in changed_together(history):
        inside = [path for path in files if _within(paths, path)]
        changed.update(inside)
        coupled.update(path for path in files if inside and path not in inside)
    return Churn(changed.most_common(10), coupled.most_common(10))


def changed_together(history: History) -> list[list[str]]:
    """The source files of each commit that was about something in particular, newest first."""
    focused = (change for change in history.changes if len(change.paths) <= _MOST_FILES)
    groups = ([p for p in history.surviving(change) if is_product(p)] for change in focused)
    return [group for group in groups if group]


@cache
def is_product(path: str) -> bool:
    """Source that is the project itself, not its examples, settings or tools."""
    return kind(path) == "source" and not _ASIDE.search(path)


def _within(paths: Sequence[str], path: str) -> bool:
    return not paths or covers(paths, path)


def _by_names_alone(history: History, paths: Sequence[str]) -> list[tuple[Candidate, Change]]:
    """Best first, before any line is read."""
    found = []
    for age, change in enumerate(history.changes):
        if not 1 < len(change.paths) <= _MOST_FILES or Kind.TEST not in map(kind, change.paths):
            continue
        candidate = _candidate(history, change)
        inside = [path for path in candidate.scope if is_product(path) and _within(paths, path)]
        if inside and candidate.tests:
            sources = max(len(inside), sum(map(is_product, change.paths)))
            candidate.score = len(inside) / sources * _promise(change, sources, age)
            # In a quiet project, few commits ago can be many toolchains ago.
            candidate.score /= 1 + max(0, history.changes[0].time - change.time) / (1500 * DAY)
            found.append((candidate, change))
    return sorted(found, key=lambda pair: -pair[0].score)


def _candidate(history: History, change: Change) -> Candidate:
    files = history.surviving(change)
    tests, scope = ([path for path in files if kind(path) == k] for k in ("test", "source"))
    return Candidate(change.commit, change.subject, tests, scope)


def _promise(change: Change, sources: int, age: int) -> float:
    """What names alone tell: few files, recent, and nothing to install or migrate."""
    counts = Counter(map(kind, change.paths))
    score = _fit(sources, 1, 2) * _fit(counts[Kind.TEST], 1, 2) / (1 + age / 300)
    if counts[Kind.DEPENDENCIES] or counts[Kind.SCHEMA]:
        score /= 5
    return score / 3 if _CHORE.search(change.subject) else score


def _weigh(candidate: Candidate, edits: dict[str, Edit], today: dict[str, set[str]]) -> None:
    """What lines tell: a small change of behaviour, newly tested, that still stands today."""
    source = {path: edit for path, edit in edits.items() if is_product(path)}
    tests = {path: edit for path, edit in edits.items() if kind(path) == "test"}
    candidate.lines = size(source.values())
    new_tests = [line for edit in tests.values() for line in _new(edit)]
    candidate.score *= _fit(candidate.lines, 3, 30) * _fit(len(new_tests), 1, 120)
    candidate.score *= (0.1 + _standing(source, today) ** 2) * (0.5 + _standing(tests, today))
    if not any(map(_CHECKS.search, new_tests)):
        candidate.score /= 3
    if len(new_tests) <= sum(len(live(edit.removed)) for edit in tests.values()):
        candidate.score /= 3  # the tests were only kept in step


def _fit(count: int, least: int, most: int) -> float:
    """1 within the range, and falling away on either side."""
    return min(1.0, count / least, most / max(count, 1))


def _new(edit: Edit) -> list[str]:
    removed = set(edit.removed)
    return [line for line in live(edit.added) if line not in removed]


def _standing(edits: dict[str, Edit], today: dict[str, set[str]]) -> float:
    """The share of the added lines that are still there, and so can be taken out again."""
    kept = [line in today.get(path, ()) for path, edit in edits.items() for line in _new(edit)]
    return sum(kept) / len(kept) if kept else 0.5


def _names(history: History, paths: Iterable[str]) -> set[str]:
    """The source files, with those that are gone: a revert deletes what it takes back."""
    return {history.today(path) or path for path in paths if kind(path) == "source"}


def _repairs(followup: Followup, sizes: dict[str, int]) -> bool:
    small = sizes[followup.commit] <= 60
    said = _REPAIR.search(followup.subject) and not _CHORE.search(followup.subject)
    return small and followup.days <= 365 and bool(said)
