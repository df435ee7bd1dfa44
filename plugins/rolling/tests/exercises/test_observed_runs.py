"""A run can carry what it was seen to execute."""

import math
from contextlib import suppress

import pytest
from tiny import FIXED, OLD_TEST, TEST

from rolling.exercises.proof import Check
from rolling.exercises.running.check_runner import CheckRunner, Clock, Unfinished
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.recorders import RecordingRequest

UNITTEST = Check("python3 -m unittest")
LINES = {"calc.py": [2, 3, 10]}
CODE = FIXED + "\n\ndef unit():\n    return 1\n\n\ndef unused():\n    return 0\n\n\nONE = unit()\n"


@pytest.fixture
def new_runner(clone, tmp_path):
    """Return a function that makes a check runner, as a new call of the toolkit does."""
    clone.commit("Begin", {"calc.py": CODE, "tests/__init__.py": "", TEST: OLD_TEST})
    repo = Repo.find(clone.root)

    def make(report=print):
        clock = Clock(60, math.inf)
        return CheckRunner(Codebase(repo), Journal(repo, print), tmp_path, clock, report)

    return make


def test_what_was_seen_is_kept_for_a_resumed_call(new_runner):
    progress = []

    def call():
        runner = new_runner(progress.append)
        with suppress(Unfinished), runner.resumable(), runner.swapping_trees("", committed=False):
            runner.run("", UNITTEST)
            with runner.observing(lines=LINES):
                seen = runner.run("", UNITTEST).seen
                assert runner.run("", Check("true")).seen is None
            assert [run.seen for run in runner.observed_runs("", LINES)] == [seen]
            raise Unfinished
        return seen

    seen = call()
    assert seen.test_files == [TEST]
    assert (seen.called, seen.called_around) == (["calc.py#double"], ["calc.py#unit"])
    assert seen.unrun == {"calc.py": [10]}
    assert len(progress) == 3  # The plain run could not stand in for the observed one.
    assert call() == seen
    assert len(progress) == 3


def test_a_run_with_an_overlay_is_not_remembered(new_runner, clone, tmp_path):
    runner = new_runner()
    overlay = {"calc.py": CODE.replace("n * 2", "n + 2")}
    request = RecordingRequest(tmp_path, clone.root, ["calc.py"], [TEST], [TEST], overlay=overlay)
    with runner.swapping_trees("", committed=False):
        assert runner.run_recorded(UNITTEST, request).passed
        assert runner.earlier_run("", UNITTEST, ()) is None
        assert runner.usual_time(UNITTEST) is None
