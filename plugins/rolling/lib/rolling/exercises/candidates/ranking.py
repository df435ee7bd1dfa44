"""Commits and functions in one order: by what each would teach, then by its chance of proving."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar, Union

from rolling import languages
from rolling.exercises import size
from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.candidates.mining import Candidate, fit
from rolling.text import stems

ANY_LENGTH = range(1, 100_000)
_LEAD = 2


@dataclass
class Focus:
    """What is to be learnt."""

    paths: Collection[str] = ()  # the lesson's files, tests too
    symbols: Collection[str] = ()  # that it names in them
    subject: str = ""  # its title and topics, and the learner's goal
    gaps: Collection[str] = ()  # the learner's
    lengths: range = ANY_LENGTH
    lead: str = ""  # the file that it points at first


@dataclass
class CommitOption:
    fix: str
    lines: int
    score: float


@dataclass
class FunctionOption:
    function: str  # as PATH#SYMBOL
    lines: int
    score: float
    tests: list[str]


Option = Union[CommitOption, FunctionOption]
_Option = TypeVar("_Option", bound=Option)


def commits(code: Code, focus: Focus, found: list[Candidate]) -> list[CommitOption]:
    options = []
    for one in found:
        added = "\n".join(one.added)
        inside = sum(one.touched[path] for path in one.scope if path in focus.paths)
        share = inside / max(1, sum(one.touched[path] for path in one.scope))
        about = " ".join([one.subject, *one.scope, *one.tests])
        worth = _worth(focus, one.lines or 1, len(code.parts(added)), about, added)
        # A real change also shows how the project's people work, and why.
        score = 2 * worth * (0.3 + 0.7 * share) * min(1, one.score) ** 0.5
        score *= _LEAD if focus.lead in one.scope else 1
        options.append(CommitOption(one.fix, one.lines or 0, score / (1000 if one.cosmetic else 1)))
    return options


def functions(code: Code, focus: Focus, most: int) -> list[FunctionOption]:
    """Best first. What goes with a function's body is worked out only for a shortlist."""
    targets = (
        target for path in sorted(focus.paths) for target in code.targets(path) if target.length
    )
    fitting = (one for one in targets if one.length < focus.lengths.stop)
    promising = sorted(fitting, key=lambda one: -_promise(code, focus, one, one.length))
    shortlist = best(_reached(code, focus, promising[: 10 * most + 100]))[: 2 * most]
    for option in shortlist:
        [target] = code.named(*option.function.split("#", 1))[:1]
        option.lines = size.between(
            code.kinds, target.path, code.stubbed(target, target.text), target.text
        )
        option.score *= _length(focus, option.lines) / _length(focus, target.length)
    return best(option for option in shortlist if option.lines in focus.lengths)[:most]


def best(options: Iterable[_Option]) -> list[_Option]:
    return sorted(options, key=lambda option: -option.score)


def _reached(code: Code, focus: Focus, targets: list[Target]) -> Iterator[FunctionOption]:
    for target in targets:
        if (reach := code.reach(target)).tests:
            lesson_with_link_titles = (
                1.5 if any(path in focus.paths for path in reach.likely) else 1
            )
            score = _promise(code, focus, target, target.length) * lesson_with_link_titles
            score *= reach.chance * (1 - reach.share) ** 2
            yield FunctionOption(target.pointer, target.length, score, reach.likely)


def _promise(code: Code, focus: Focus, target: Target, lines: int) -> float:
    function = target.function
    named = {function.name, *function.definition.owners}.intersection(focus.symbols)
    parts = code.parts(target.code) - {function.name}
    worth = _worth(focus, lines, len(parts), f"{function.symbol}", target.body)
    worth *= _LEAD if target.path == focus.lead else 1
    # A constructor mostly copies its arguments, and every test of the class fails without it.
    if function.name in (languages.of(target.path).constructor, *function.definition.owners):
        worth /= 4
    return worth * (2.5 if function.name in named else 1.3 if named else 1)


def _worth(focus: Focus, lines: int, parts: int, about: str, code: str) -> float:
    own = stems(about)
    on_subject = 1.7 ** min(2, len(own & stems(focus.subject)))
    gaps = list(filter(None, map(stems, focus.gaps)))
    in_name, in_code = (any(gap <= said for gap in gaps) for said in (own, stems(code)))
    needed = 4 if in_name else 2.5 if in_code else 1
    return _length(focus, lines) * (1 + min(parts, 6) / 3) * on_subject * needed


def _length(focus: Focus, lines: int) -> float:
    """Most for 10 to 50 lines, or for the nearest to that of what was asked for."""
    least = min(max(10, focus.lengths.start * 3 // 2), max(1, focus.lengths.stop // 2))
    most = min(max(50, 2 * least), max(1, focus.lengths.stop * 2 // 3))
    return fit(max(lines, 1), least, most) ** 2
