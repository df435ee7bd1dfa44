"""The subjects that people work on. A test file names a behaviour, so its fixes make one."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from rolling.authoring.draft.naming import is_index, stem, topic
from rolling.authoring.draft.tree import Tree
from rolling.exercises.candidates.scoring import Candidate
from rolling.languages import running
from rolling.languages.results import Command
from rolling.text import words

FIXES = 5  # for each lesson; enough that one usually still applies to today's code
_VAGUE_TOPICS = ("", "api", "core", "exports", "functional", "old", "smoke")


@dataclass
class Subject:
    name: str
    files: list[str]  # the main one first
    fixes: list[Candidate]  # the best first


def can_run(tree: Tree, commands: dict[str, Command]) -> Callable[[str], bool]:
    return cache(lambda test: bool(running.select(tree.root, commands, {test: tree.text(test)})))


def runnable(runs: Callable[[str], bool], fixes: list[Candidate]) -> Iterator[Candidate]:
    """Yield the fixes that have a test which a command can run, with only those tests."""
    for fix in fixes:
        fix.tests = list(filter(runs, fix.tests))
        if fix.tests:
            yield fix


def subjects(tree: Tree, code: Collection[str], fixes: Iterable[Candidate]) -> list[Subject]:
    """Return the subjects with the best exercises first, then files that no fix leads to."""
    namesakes = {stem(topic(tree.kinds, path)): path for path in reversed(list(code))}
    by_test_topic: dict[str, list[Candidate]] = {}
    main_files = {}
    for fix in fixes:
        changed = [path for path in fix.scope if path in code and any(tree.definitions(path))]
        if changed:
            main_files[fix.fix] = max(changed, key=fix.touched.__getitem__)
            main_test = max(fix.tests, key=fix.touched.__getitem__)
            by_test_topic.setdefault(topic(tree.kinds, main_test), []).append(fix)

    groups: dict[str, Subject] = {}
    for test_topic, topic_fixes in by_test_topic.items():
        namesake = namesakes.get(stem(test_topic))
        is_theme = _is_theme(test_topic, topic_fixes)
        for fix in topic_fixes:
            main = main_files[fix.fix]
            name = test_topic
            # A test of one file often covers a fix in another, which is then that file's subject.
            if namesake or not (name_parts(tree, main, name) or is_theme):
                file = namesake if namesake and namesake in fix.scope else main
                name = topic(tree.kinds, file) or "core"
            groups.setdefault(stem(name), Subject(name, [], [])).fixes.append(fix)

    found = list(groups.values())
    for subject in found:
        subject.fixes.sort(key=lambda fix: -fix.score)
        counts = Counter(main_files[fix.fix] for fix in subject.fixes[:FIXES])
        mains = [path for path, _ in counts.most_common(3)]
        first = namesakes.get(stem(subject.name), mains[0])
        subject.files = list(dict.fromkeys([first, *mains]))
    found.sort(key=_worth, reverse=True)
    return found + _without_fixes(tree, code, found)


def _worth(subject: Subject) -> float:
    best_scores = sum(fix.score for fix in subject.fixes[:4])
    return best_scores * math.pow(len(subject.fixes), 0.4)


def _without_fixes(tree: Tree, code: Collection[str], known: list[Subject]) -> list[Subject]:
    """Return a subject for each other file, unless one has its name already."""
    taught = {subject.files[0] for subject in known}
    stems = {stem(subject.name) for subject in known}
    rest = [path for path in code if path not in taught and any(tree.definitions(path))]
    rest = [path for path in rest if not is_index(path)] or rest
    found = []
    for path in rest:
        name = topic(tree.kinds, path) or "core"
        if stem(name) not in stems:
            stems.add(stem(name))
            found.append(Subject(name, [path], []))
    return found


def name_parts(tree: Tree, path: str, name: str) -> list[str]:
    """Return the definitions that a subject is named for, as `res-send-file` is for `sendFile`."""
    ends = {stem("".join(name.split("-")[at:])) for at in range(name.count("-") + 1)}
    return [one.name for one in tree.definitions(path) if stem("".join(words(one.name))) in ends]


def _is_theme(name: str, fixes: list[Candidate]) -> bool:
    """Say whether a topic, such as `inheritance`, means something and is fixed repeatedly."""
    return len(fixes) > 1 and name not in _VAGUE_TOPICS
