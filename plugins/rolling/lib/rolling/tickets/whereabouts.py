"""Finds where a ticket's work is: its files, its functions, and the flow that they are in."""

from __future__ import annotations

from collections.abc import Sequence

from rolling.languages import Kind
from rolling.languages.tracked import is_written
from rolling.recording import flows
from rolling.recording.flows import Passage
from rolling.recording.model import path_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach, ReachingTest
from rolling.tickets import scores
from rolling.tickets.recent import RecentCommits

_MOST_PATHS = 5
_MOST_FILES_PARSED = 40
_MOST_FLOWS = 5
_PER_DEPTH = 0.7
_MOST_FUNCTIONS = 3
_LEAST_SHARE_OF_BEST_FUNCTION = 0.6
_MOST_TESTS_TRIED = 5

# How much each kind of evidence counts towards a path.
_BY_WORDS = 2
_BY_FUNCTION = 1
_BY_LIKE_COMMITS = 1
_BY_FLOW = 0.3


def likely_paths(reach: Reach, question: Question, recent: RecentCommits) -> list[str]:
    """Return the source files that a ticket's words point to, the best first."""
    sources = set(filter(is_written, filter(reach.repo.kinds.is_product, reach.paths)))
    by_words = question.score_files(sorted(sources))
    by_function: dict[str, float] = {}
    functions = question.score_functions(scores.best(by_words, _MOST_FILES_PARSED))
    for function, score in functions.items():
        _raise_to(by_function, path_of(function), score)
    totals = scores.combined(
        (_BY_WORDS, by_words),
        (_BY_FUNCTION, by_function),
        (_BY_LIKE_COMMITS, recent.files_of_like_commits(Kind.SOURCE)),
        (_BY_FLOW, _files_of_flows(reach, question)),
    )
    return scores.best({path: totals[path] for path in totals if path in sources}, _MOST_PATHS)


def likely_functions(question: Question, paths: Sequence[str]) -> list[str]:
    """Return the functions of these files that best match a ticket's words."""
    by_words = question.score_functions(paths)
    return scores.best(by_words, _MOST_FUNCTIONS, _LEAST_SHARE_OF_BEST_FUNCTION)


def passage_through(reach: Reach, question: Question, places: Sequence[str]) -> Passage | None:
    """Return a recorded test's steps through the first place that is in any flow.

    A place is a function or a whole file. A file's flow must begin in it, since any page's flow
    may pass through some helper there that has nothing to do with the ticket.
    """
    for place in places:
        for reaching in _best_named_first(question, reach.tests([place]))[:_MOST_TESTS_TRIED]:
            in_file = {test.id: test for test in reach.recording.tests_of(reaching.path)}
            test = in_file[reaching.id]
            steps = flows.steps_of(reach, test)
            entry = next(iter(steps), "")
            is_through = place in steps or place == path_of(entry)
            # An old record may have functions that are gone.
            if is_through and all(map(reach.working.defines, steps)):
                return Passage(reaching.path, test, steps)
    return None


def _best_named_first(question: Question, tests: list[ReachingTest]) -> list[ReachingTest]:
    by_name = question.score_names(test.id or test.path for test in tests)
    return sorted(tests, key=lambda test: (test.failed, -by_name.get(test.id or test.path, 0)))


def _files_of_flows(reach: Reach, question: Question) -> dict[str, float]:
    """Score the files of the best matching flows, those near each entry highest."""
    by_path: dict[str, float] = {}
    for match in question.matches(flows.find(reach, reach.records()))[:_MOST_FLOWS]:
        for function, depth in match.passage.steps.items():
            _raise_to(by_path, path_of(function), match.score * _PER_DEPTH**depth)
    return by_path


def _raise_to(by_path: dict[str, float], path: str, score: float) -> None:
    by_path[path] = max(score, by_path.get(path, 0))
