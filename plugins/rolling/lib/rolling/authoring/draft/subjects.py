"""The subjects that people work on. A test file names a behaviour, so its fixes make one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from rolling.authoring.draft.naming import is_index, stem, topic
from rolling.authoring.draft.tree import Tree
from rolling.exercises.candidates.mining import Candidate
from rolling.languages import running
from rolling.languages.results import Command
from rolling.text import words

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
    namesakes = {stem(topic(tree.kinds, path)): path for path in reversed(list(code))}
    tested: dict[str, list[Candidate]] = {}
    main_files = {}
    for fix in fixes:
        if placed := [path for path in fix.scope if path in code and any(tree.definitions(path))]:
            main_files[fix.fix] = max(placed, key=fix.touched.__getitem__)
            tested.setdefault(
                topic(tree.kinds, max(fix.tests, key=fix.touched.__getitem__)), []
            ).append(fix)
    groups: dict[str, Subject] = {}
    for name, fix in ((name, fix) for name, group in tested.items() for fix in group):
        main, namesake = main_files[fix.fix], namesakes.get(stem(name))
        # A test of one file often covers a fix in another, which is then that file's subject.
        if namesake or not (name_parts(tree, main, name) or _is_theme(name, tested[name])):
            name = (
                topic(tree.kinds, namesake if namesake and namesake in fix.scope else main)
                or "core"
            )
        groups.setdefault(stem(name), Subject(name, [], [])).fixes.append(fix)
    found = list(groups.values())
    for one in found:
        one.fixes.sort(key=lambda fix: -fix.score)
        counts = Counter(main_files[fix.fix] for fix in one.fixes[:FIXES])
        mains = [path for path, _ in counts.most_common(3)]
        one.files = list(dict.fromkeys([namesakes.get(stem(one.name), mains[0]), *mains]))
    found.sort(key=lambda one: -sum(fix.score for fix in one.fixes[:4]) * len(one.fixes) ** 0.4)
    lesson_with_link_titles = {one.files[0] for one in found}
    rest = [
        path for path in code if path not in lesson_with_link_titles and any(tree.definitions(path))
    ]
    rest = [path for path in rest if not is_index(path)] or rest
    for path in rest:
        if stem(name := topic(tree.kinds, path) or "core") not in groups:
            found.append(groups.setdefault(stem(name), Subject(name, [path], [])))
    return found


def name_parts(tree: Tree, path: str, name: str) -> list[str]:
    """The file's definitions that a subject is named for, as `res-send-file` is for `sendFile`."""
    ends = {stem("".join(name.split("-")[at:])) for at in range(name.count("-") + 1)}
    return [one.name for one in tree.definitions(path) if stem("".join(words(one.name))) in ends]


def _is_theme(name: str, fixes: list[Candidate]) -> bool:
    """One that runs through several files, such as `inheritance`, and is fixed again and again."""
    return len(fixes) > 1 and name not in (
        "",
        "api",
        "core",
        "exports",
        "functional",
        "old",
        "smoke",
    )
