"""The four forms of `rolling trace`: of a function, of a test, of a question, and of everything."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from rolling import languages
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.recorder import SHORT_SECONDS, Recorder, TracedTest
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.git import worktree
from rolling.languages.results import Command
from rolling.maps.model import Map
from rolling.recording import flows
from rolling.recording.model import RecordedFile
from rolling.recording.questions import Match, Question
from rolling.recording.reach import Reach, ReachingFile, ReachingTest, Way
from rolling.tracing import naming

_FILES_FOR_A_QUESTION = 30
_MOST_FLOWS = 5
_FUNCTIONS_CONSIDERED = 5


@dataclass(frozen=True)
class Coverage:
    """How much of the suite is recorded. Each test file is in one of the first three lists."""

    recorded: list[RecordedFile]  # up-to-date records
    waiting: list[str]  # files that can be recorded, and have not been
    unrecordable: list[str]  # files that no recorder supports
    sampled_tests: int  # how many tests of the waiting files are recorded


@dataclass(frozen=True)
class FunctionTrace:
    function: str
    tests: list[ReachingTest]  # those that call it, the most direct first
    files: list[ReachingFile]
    first: TracedTest | None


@dataclass(frozen=True)
class Answer:
    """The flows that match a question, and the matching functions that no recorded test calls."""

    matches: list[Match]
    not_run: list[str]
    is_best_not_run: bool = False  # no test reaches the function that fits the question best


@contextmanager
def recorder_for(
    check_runner: CheckRunner, map_: Map, commands: Mapping[str, Command]
) -> Iterator[Recorder]:
    """Yield a recorder of the working tree as it stands, uncommitted work included."""
    repo = check_runner.repo
    worktree.require_settled(repo)
    status = worktree.status(repo)
    not_code = [path for path in status.untracked if not languages.is_code(path)]
    tree = worktree.snapshot(repo, repo.head(), not_code, status).tree
    safe = SafeTests(repo, off_services(commands), map_.destructive_shells, map_.never_run, tree)
    with check_runner.swapping_trees("", committed=False):
        yield Recorder(check_runner, Reach(repo, map_.never_run), safe)


def coverage(recorder: Recorder) -> Coverage:
    """Say which test files are recorded as the code now stands."""
    reach = recorder.reach
    unrecordable = [path for path in reach.test_files if path not in recorder.recordable]
    waiting = recorder.missing()
    settled = set(recorder.recordable).difference(waiting)
    recorded = [record for record in reach.records() if record.path in settled]
    samples = [reach.recording.files[path] for path in waiting if recorder.is_sampled(path)]
    return Coverage(recorded, waiting, unrecordable, sum(each.test_count for each in samples))


def of_function(recorder: Recorder, typed: str) -> FunctionTrace:
    """Find the tests that reach a function, and trace the most direct one."""
    reach = recorder.reach
    function = naming.function(reach, typed)

    def fresh_files() -> list[ReachingFile]:
        return [file for file in reach.recorded_files([function]) if reach.is_fresh(file.path)]

    if not recorder.fill_if_short() and not fresh_files():
        recorder.record_tests_reaching([function], is_enough=lambda: bool(fresh_files()))
    tests = [test for test in reach.tests([function]) if reach.is_fresh(test.path)]
    guessed = [file for file in reach.guessed_files([function]) if file.way is Way.LIKELY]
    first = recorder.trace(tests[0].path, tests[0].id, watched=function) if tests else None
    return FunctionTrace(function, tests, fresh_files() or guessed, first)


def of_test(recorder: Recorder, typed: str, watched: str = "") -> tuple[str, TracedTest | None]:
    """Trace one test. Return its file and the run, which is None if no recorder supports it."""
    path = naming.test_file(recorder.reach, typed)
    if path not in recorder.recordable:
        return path, None
    return path, recorder.trace(path, naming.test_id(recorder, path, typed), watched=watched)


def of_question(recorder: Recorder, text: str) -> Answer:
    """Record the test files that are likeliest to show the answer, and match their flows."""
    reach = recorder.reach
    question = Question(reach, text)
    if question.terms and not recorder.fill_if_short():
        likeliest = question.test_files()[:_FILES_FOR_A_QUESTION]
        recorder.record_most_relevant(likeliest, question.relevance, SHORT_SECONDS)
    # A stale record could reveal which functions an exercise's solution calls.
    records = reach.fresh_records()
    matches = question.matches(flows.find(reach, records))[:_MOST_FLOWS]
    have_run: set[str] = set()
    for record in records:
        have_run.update(record.functions, record.fixtures, record.startup)
    best = question.functions()[:_FUNCTIONS_CONSIDERED]
    not_run = [function for function in best if function not in have_run]
    return Answer(matches, not_run, is_best_not_run=bool(not_run) and not_run[0] == best[0])
