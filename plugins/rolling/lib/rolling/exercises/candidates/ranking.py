"""Scores commits and functions, by teaching value and by the chance of a proof."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from rolling import languages
from rolling.exercises import size
from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.candidates.scoring import Candidate, fit
from rolling.recording.reach import Reach, Way
from rolling.text import stems

ANY_LENGTH = range(1, 100_000)
_IDEAL_FEWEST_LINES = 10
_IDEAL_MOST_LINES = 50
_MOST_TESTS_NAMED = 3

# A score is multiplied by each of these that applies.
_IN_LEAD_FILE = 2
_OUTSIDE_THE_FLOW = 0.1
_TESTED_IN_LESSON = 1.5
_NAMED_BY_LESSON = 2.5
_OWNER_NAMED_BY_LESSON = 1.3
_WORD_OF_SUBJECT = 1.7  # for each of up to two words
_GAP_IN_NAME = 4
_GAP_IN_CODE = 2.5

# A branch or a loop, a call whose result is not used, or an assignment to an attribute.
_DECIDES_OR_ACTS = re.compile(
    r"\b(if|unless|case|switch|match|for|while)\b"
    r"|^\s*(await )?[\w.]+\("
    r"|^\s*(@|\w+\.)[\w.]+ [-+|]?= ",
    re.M,
)


@dataclass
class Focus:
    """What is to be learnt."""

    paths: Collection[str] = ()  # the lesson's files, tests too
    symbols: Collection[str] = ()  # the symbols that the lesson names in those files
    subject: str = ""  # the lesson's title and topics, and the learner's goal
    gaps: Collection[str] = ()  # the topics that the learner has struggled with
    lengths: range = ANY_LENGTH
    lead: str = ""  # the first file that the lesson points at
    steps: Collection[str] = ()  # the functions of the lesson's flow, if it has one


@dataclass
class FunctionOption:
    """A function that could be rebuilt, and the test files that are likely to reach it."""

    function: str  # as PATH#SYMBOL
    lines: int
    score: float
    tests: list[str]


def commit_score(focus: Focus, candidate: Candidate, share_in_lesson: float) -> float:
    """Score a commit, given how much of it is in the lesson's code."""
    about = " ".join([candidate.subject, *candidate.scope, *candidate.tests])
    worth = _worth(focus, candidate.lines or 1, about, "\n".join(candidate.added))
    chance_of_proof: float = min(1, candidate.score) ** 0.5
    score = worth * (0.3 + 0.7 * share_in_lesson) * chance_of_proof
    if focus.lead in candidate.scope:
        score *= _IN_LEAD_FILE
    return score


def functions(
    code: Code,
    reach: Reach,
    focus: Focus,
    most: int,
    is_wanted: Callable[[Target], bool] = lambda _: True,
) -> list[FunctionOption]:
    """Return the best functions to rebuild. The costly steps are taken only for a shortlist."""
    targets = [each for each in _targets(code, focus) if is_wanted(each)]
    shortlist = _best_tested(code, reach, focus, targets, most)[: 2 * most]
    for option in shortlist:
        _measure_exactly(code, focus, option)
    return _best(option for option in shortlist if option.lines in focus.lengths)[:most]


def hunts(code: Code, reach: Reach, focus: Focus, most: int) -> list[FunctionOption]:
    """Return the best functions in which to make a bug. With a flow, they are its steps.

    Those that decide or do something come first. The flow's entry is the last of them, since it is
    where anyone would look first.
    """
    targets = _targets(code, focus)
    if focus.steps:
        targets = [each for each in targets if each.pointer in focus.steps]
    plain = {each.pointer for each in targets if not _DECIDES_OR_ACTS.search(each.code)}
    entry = next(iter(focus.steps), None)
    options = _best_tested(code, reach, focus, targets, most)
    options.sort(key=lambda option: (option.function in plain, option.function == entry))
    return options[:most]


def _best(options: Iterable[FunctionOption]) -> list[FunctionOption]:
    return sorted(options, key=lambda option: -option.score)


def _targets(code: Code, focus: Focus) -> list[Target]:
    targets = []
    for path in sorted(focus.paths):
        targets += [each for each in code.targets(path) if 0 < each.length < focus.lengths.stop]
    return targets


def _best_tested(
    code: Code, reach: Reach, focus: Focus, targets: list[Target], most: int
) -> list[FunctionOption]:
    """Return those of the most promising functions that some test reaches, best first."""
    if not targets:
        return []
    by_worth = sorted(targets, key=lambda target: -_function_worth(code, focus, target))
    reach.prepare(code.paths)
    return _best(_reached_by_tests(code, reach, focus, by_worth[: 10 * most + 100]))


def _measure_exactly(code: Code, focus: Focus, option: FunctionOption) -> None:
    """Update an option's size and score to include helpers and imports removed with the body."""
    path, _, symbol = option.function.partition("#")
    target = code.named(path, symbol)[0]
    stubbed = code.stubbed(target, target.text)
    option.lines = size.between(code.kinds, target.path, stubbed, target.text)
    option.score *= _length_score(focus, option.lines) / _length_score(focus, target.length)


def _reached_by_tests(
    code: Code, reach: Reach, focus: Focus, targets: list[Target]
) -> Iterator[FunctionOption]:
    for target in targets:
        files = reach.files([target.pointer])
        tests = [file.path for file in files if file.way is not Way.WEAK_GUESS][:_MOST_TESTS_NAMED]
        if not tests:
            continue
        score = _function_worth(code, focus, target)
        if any(path in focus.paths for path in tests):
            score *= _TESTED_IN_LESSON
        # A function that every test needs is a poor exercise: nothing works until it is done.
        score *= reach.chance(target.pointer) * (1 - reach.share(target.pointer)) ** 2
        yield FunctionOption(target.pointer, target.length, score, tests)


def _function_worth(code: Code, focus: Focus, target: Target) -> float:
    function = target.function
    owners = function.definition.owners
    parts = code.parts(target.code) - {function.name}
    worth = _worth(focus, target.length, function.symbol, target.body)
    worth *= 1 + min(len(parts), 6) / 3
    if target.path == focus.lead:
        worth *= _IN_LEAD_FILE
    if focus.steps and target.pointer not in focus.steps:
        worth *= _OUTSIDE_THE_FLOW
    # A constructor mostly copies its arguments, and every test of the class fails without it.
    if function.name == languages.of(target.path).constructor or function.name in owners:
        worth /= 4
    if function.name in focus.symbols:
        worth *= _NAMED_BY_LESSON
    elif any(owner in focus.symbols for owner in owners):
        worth *= _OWNER_NAMED_BY_LESSON
    return worth


def _worth(focus: Focus, lines: int, about: str, code: str) -> float:
    """Estimate how much writing some code would teach. `about` is its name or its description."""
    about_words = stems(about)
    shared_words = about_words & stems(focus.subject)
    worth = _length_score(focus, lines)
    worth *= _WORD_OF_SUBJECT ** min(2, len(shared_words))
    if _mentions_a_gap(focus, about_words):
        worth *= _GAP_IN_NAME
    elif _mentions_a_gap(focus, stems(code)):
        worth *= _GAP_IN_CODE
    return worth


def _mentions_a_gap(focus: Focus, words: Collection[str]) -> bool:
    for gap in focus.gaps:
        gap_words = stems(gap)
        if gap_words and gap_words.issubset(words):
            return True
    return False


def _length_score(focus: Focus, lines: int) -> float:
    """Score a line count from 0 to 1, favouring counts well inside the requested range."""
    wanted = focus.lengths
    fewest = max(_IDEAL_FEWEST_LINES, wanted.start * 3 // 2)
    fewest = min(fewest, max(1, wanted.stop // 2))
    most = max(_IDEAL_MOST_LINES, 2 * fewest)
    most = min(most, max(1, wanted.stop * 2 // 3))
    return fit(max(lines, 1), fewest, most) ** 2
