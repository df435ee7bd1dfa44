"""Makes up for a runner that vets the code only in a run with no recorder, as `go test` does."""

from __future__ import annotations

import posixpath

from rolling import languages
from rolling.exercises.running import checks
from rolling.exercises.running.judge import Outcome, Role
from rolling.exercises.verifying.baseline import Baseline
from rolling.languages import running

_NO_TEST = "::TestThatIsNotThere"


def failures(baseline: Baseline) -> list[Outcome]:
    """Have each such runner vet the changed folders, with no test. Return the runs that object."""
    check_runner = baseline.check_runner
    repo = check_runner.repo
    folders = {posixpath.dirname(path) for path in filter(languages.is_code, baseline.work.changes)}
    by_folder = {posixpath.dirname(path): path for path in baseline.safe.paths}
    test_files = [path for folder, path in by_folder.items() if folder in folders]

    outcomes = []
    with check_runner.unobserved():
        for whole in baseline.safe.checks(test_files):
            if not running.launch_of(repo.root, whole.command).runner.vets:
                continue
            check = checks.narrowed(repo, whole, [_NO_TEST]) or whole
            run = check_runner.run(baseline.work.tree, check)
            if run.code and not run.timed_out:
                outcomes.append(baseline.judge_against_start(Role.RELATED, check, run))
    return outcomes
