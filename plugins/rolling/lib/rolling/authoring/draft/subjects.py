"""The subjects that people work on. A test file names a behaviour, so its fixes make one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from rolling.authoring.draft.naming import is_index, topic
from rolling.authoring.draft.tree import Tree
from rolling.exercises.mining import Candidate
from rolling.languages import running
from rolling.languages.results import Command

FIXES = 5  # for each lesson; enough that one usually still applies to today's code


@dataclass
class Subject:
    name: str
    files: list[str]  # the main one first
    fixes: list[Candidate]  # the best first


def can_run(tree: Tree, commands: dict[str, Command]) -> Callable[[str], bool]:
    return cache(lambda test: bool(running.select(tree.root, commands, {test: tree.text(test)})))


def runnable(runs: Callable[[str], bool], fixes: list[Candidate]) -> Iterator[Candidate]:
    """With only the tests that a command can run, and only where some are left."""
    for fix in fixes:
        fix.tests = list(filter(runs, fix.tests))
        if fix.tests:
            yield fix


def subjects(tree: Tree, code: Collection[str], fixes: Iterable[Candidate]) -> list[Subject]:
    """Those with the best exercises first, then the files of `code` that no fix leads to."""
    namesakes = {topic(path): path for path in reversed(list(code))}
    groups: dict[str, list[Candidate]] = {}
    main_files = {}
    for fix in fixes:
        if placed := [path for path in fix.scope if path in code]:
            main = main_files[fix.fix] = max(placed, key=fix.touched.__getitem__)
            name = topic(max(fix.tests, key=fix.touched.__getitem__))
            # A test of one file often covers a fix in another, which is then that file's subject.
            if not name or namesakes.get(name, main) not in fix.scope:
                name = topic(main) or "core"
            groups.setdefault(name, []).append(fix)
    found = []
    for name, group in groups.items():
        counts = Counter(main_files[fix.fix] for fix in group[:FIXES])
        mains = [path for path, _ in counts.most_common(3)]
        files = dict.fromkeys([namesakes.get(name, mains[0]), *mains])
        found.append(Subject(name, list(files), group))
    found.sort(key=lambda one: -sum(fix.score for fix in one.fixes[:4]) * len(one.fixes) ** 0.4)
    taught = {one.files[0] for one in found}
    rest = [path for path in code if path not in taught and any(tree.definitions(path))]
    rest = [path for path in rest if not is_index(path)] or rest
    return found + [Subject(topic(p) or "core", [p], []) for p in rest if topic(p) not in groups]
