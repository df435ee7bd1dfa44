"""Ranks the test files that a ticket's work is likeliest to extend.

Dozens of files may reach one source file, so the ticket's words and the history choose among them.
"""

from __future__ import annotations

from collections.abc import Sequence

from rolling.languages import Kind
from rolling.recording.questions import Question
from rolling.recording.reach import Reach, Way
from rolling.tickets import scores
from rolling.tickets.recent import RecentCommits

_MOST_TESTS = 5
_LEAST_SHARE_OF_BEST = 0.25

# How much each kind of evidence counts towards a test file.
_BY_WORDS = 3
_BY_FILE = 1
_BY_FUNCTION = 1
_BY_SHARED_COMMITS = 1
_BY_LIKE_COMMITS = 0.5


def ranked(
    reach: Reach,
    question: Question,
    recent: RecentCommits,
    paths: Sequence[str],
    functions: Sequence[str],
) -> list[str]:
    """Return the test files for some source files and their chosen functions, the best first."""
    reaching = _reaching(reach, paths)
    of_functions = [
        (weight, scores.by_rank(_reaching(reach, [function])))
        for function, weight in scores.by_rank(functions).items()
    ]
    # Tests that are never run are among these, since the learner may still have to extend one.
    tests = [path for path in recent.history.files if reach.repo.kinds.of(path) is Kind.TEST]
    totals = scores.combined(
        (_BY_WORDS, question.score_files(tests)),
        (_BY_FILE, scores.by_rank(reaching)),
        (_BY_FUNCTION, scores.combined(*of_functions)),
        (_BY_SHARED_COMMITS, recent.tests_changed_with(paths)),
        (_BY_LIKE_COMMITS, recent.files_of_like_commits(Kind.TEST)),
    )
    # The recording rules a test out only for code that it can see, which a template is not.
    if reach.recorded_files(paths):
        for path in set(totals).difference(reaching):
            if reach.has_whole_record(path):
                del totals[path]
    present = {path: totals[path] for path in totals if reach.working.size(path)}
    return scores.best(present, _MOST_TESTS, _LEAST_SHARE_OF_BEST)


def _reaching(reach: Reach, places: Sequence[str]) -> list[str]:
    return [file.path for file in reach.files(places) if file.way is not Way.WEAK_GUESS]
