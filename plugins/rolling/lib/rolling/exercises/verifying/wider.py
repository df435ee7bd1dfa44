"""Runs the other tests that reach the learner's change, and then the suite if it is short."""

from __future__ import annotations

from collections.abc import Iterator

from rolling.exercises.proof import Check
from rolling.exercises.running import checks
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.exercises.running.recorder import SHORT_SECONDS
from rolling.exercises.verifying import changed_code, past_failures, silenced
from rolling.exercises.verifying.baseline import Baseline
from rolling.languages import running
from rolling.languages.results import Command, Run
from rolling.recording.reach import ReachingTest, Way
from rolling.text import counted

SLOW_NOTE = "It does not end within the time limit, which `--timeout SECONDS` raises."
WAITING_NOTE = "They wait until these checks pass."
UNSAFE_NOTE = "Tests that may need a real service or destroy data are never run: see `never-run`."
_OFFER = "`rolling verify --suite` runs them."

_RELATED_SHARE = 0.6  # of the time limit, since a failure has to be run again
_SLICE_SHARE = 0.5
_SURELY_LONG_SECONDS = 200  # a suite estimated from file sizes to take this long is not tried
_MOST_RERUN_FAILURES = 20
_HANG_FACTOR = 4  # A run hangs if it is this many times as slow as at the start.


class WiderTests:
    """The tests besides those that the task requires. The learner's tree must be in place."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._check_runner = baseline.check_runner
        self._tree = baseline.work.tree
        self._recorder = baseline.recorder
        self._selection = baseline.recorder.selection
        self._files_run = set(baseline.own_tests)
        # A held check ran the held versions of its files, and the learner's versions may differ.
        task_checks = baseline.plan.checks
        self._lines_run = {check.line for check in task_checks if not check.held or not check.words}

    def outcomes(self, *, whole_suite: bool) -> Iterator[Outcome]:
        """Yield the outcomes of this call's tests, and then of any that an earlier one saw fail."""
        all_passed = True
        for outcome in self._chosen_outcomes(whole_suite=whole_suite):
            all_passed = all_passed and outcome.ok
            yield outcome
        if all_passed:
            for role, check in past_failures.of_wider_tests(self._baseline):
                run = self._check_runner.run(self._tree, check)
                outcome = self._baseline.judge_against_start(role, check, run)
                outcome = silenced.fail_if_silenced(self._baseline, check, run, outcome)
                yield self._noted(check, outcome)

    def _noted(self, check: Check, outcome: Outcome) -> Outcome:
        """Return an outcome, having noted it for later calls."""
        past_failures.note(self._baseline, check, outcome)
        return outcome

    def _chosen_outcomes(self, *, whole_suite: bool) -> Iterator[Outcome]:
        """Yield the outcomes of the related tests, and then of each suite if those pass."""
        all_passed = True
        for outcome in self._related_outcomes(with_offer=not whole_suite):
            all_passed = all_passed and outcome.ok
            yield outcome
        for command, paths in self._suites():
            if not all_passed:
                yield Outcome.skipped(Role.SUITE, command.shell, WAITING_NOTE)
            elif whole_suite:
                yield from self._in_slices(command, paths)
            else:
                yield from self._if_short(command, paths)

        unsafe = self._selection.safe.unsafe
        if unsafe:
            note = (
                f"{counted(len(unsafe), 'test file')}. {UNSAFE_NOTE} "
                "A suite that is run file by file also leaves out any file named like a helper."
            )
            yield Outcome.skipped(Role.SUITE, "", note)

    def _related_outcomes(self, *, with_offer: bool) -> Iterator[Outcome]:
        """Run the tests that reach the change, most direct first, as far as time allows."""
        tests, files = self._related()
        seconds = _RELATED_SHARE * self._check_runner.clock.limit
        chosen: list[ReachingTest] = []
        for test in tests:
            if chosen and test.seconds > seconds:
                break
            chosen.append(test)
            seconds -= test.seconds
        files = next(self._selection.durations.slices(files, min(seconds, SHORT_SECONDS)), [])

        related_checks = self._selection.of_recorded(chosen)
        for paths in self._selection.safe.by_command(files).values():
            related_checks += self._recorded_if_new(paths)
        for check in related_checks:
            if check.line not in self._lines_run:
                self._lines_run.add(check.line)
                yield from self._run(Role.RELATED, check, self._check_runner.clock.limit)
        if len(chosen) < len(tests) and with_offer:
            left = counted(len(tests) - len(chosen), "more test")
            yield Outcome.skipped(Role.RELATED, "", f"{left} that reach the change. {_OFFER}")

    def _recorded_if_new(self, paths: list[str]) -> list[Check]:
        """Return the checks for one command's files, first recording any file that has no record.

        The recording runs are cached, so judging the checks does not run them again.
        """
        recorder = self._recorder
        their_checks = self._selection.of_files(paths)
        new = [
            path for path in recorder.missing(paths) if not recorder.reach.has_whole_record(path)
        ]
        time_outs = self._check_runner.time_outs
        if new and not any(
            time_outs.would_be_stopped(check, self._limit) for check in their_checks
        ):
            recorder.run_recorded(their_checks, new)
            self._selection = recorder.selection
        return their_checks

    def _related(self) -> tuple[list[ReachingTest], list[str]]:
        """Return the recorded tests that reach the change, and other files that are likely to."""
        reach = self._recorder.reach
        plan = self._baseline.plan
        places = changed_code.places(reach.repo, self._baseline.work.changes)
        safe = set(self._selection.safe.paths) - self._files_run
        # A ticket says where its tests are expected.
        files = [path for path in plan.scope if path in safe and not plan.checks]
        # The checks may have run only a few tests of the held files.
        recorded = {file.path for file in reach.recorded_files(places)}
        recorded.update(filter(reach.is_known, plan.held))
        if any(check.whole_words is not None for check in plan.checks):
            files += [path for path in plan.held if path in safe and path not in recorded]
        by_fixtures = []
        for file in reach.files(places):
            # Run a weak guess only if the file cannot be recorded, so no better answer exists.
            is_poor = file.way is Way.WEAK_GUESS and file.path in self._recorder.recordable
            if file.path not in safe or is_poor:
                continue
            # A ticket has no proven tests, so a sample of a file is too little to go by.
            is_too_little = not plan.checks and not reach.has_whole_record(file.path)
            if file.way.is_guess or is_too_little or not reach.has_same_tests(file.path):
                files.append(file.path)
            elif file.way is not Way.DIRECT or reach.is_in_fixtures(file.path, places):
                by_fixtures += reach.all_tests(file.path)

        tests: dict[tuple[str, str], ReachingTest] = {}
        passed = set(plan.deciding)
        for test in [*reach.tests(places), *by_fixtures]:
            if test.path in safe and test.path not in files and test.id not in passed:
                tests.setdefault((test.path, test.id), test)
        return list(tests.values()), list(dict.fromkeys(files))

    def _suites(self) -> Iterator[tuple[Command, list[str]]]:
        """Yield each test command with its files, the one nearest to the change first."""
        safe = self._selection.safe
        plan = self._baseline.plan
        near = [path for path in (*plan.held, *self._baseline.work.changes) if path in safe.paths]
        by_command = safe.by_command(dict.fromkeys(near + safe.paths))
        deciding = {check.shell for check in plan.checks if check.deciding}
        for key, command in safe.commands.items():
            if command.shell in deciding:
                by_command.setdefault(key, [])
        for key, paths in by_command.items():
            if safe.commands[key].shell not in self._lines_run:
                self._lines_run.add(safe.commands[key].shell)
                yield safe.commands[key], paths

    def _if_short(self, command: Command, paths: list[str]) -> Iterator[Outcome]:
        """Run a suite unless it is known to be slow.

        If it is slow, offer it to the user instead.
        """
        durations = self._selection.durations
        seconds = durations.start + durations.of(paths)
        is_measured = durations.are_measured(paths)
        if durations.of(paths) > (SHORT_SECONDS if is_measured else _SURELY_LONG_SECONDS):
            length = f"take about {seconds:.0f} s" if is_measured else "are many"
            note = f"Its tests {length}. {_OFFER}"
            yield Outcome.skipped(Role.SUITE, command.shell, note)
            return
        # Allow extra time if the runner is slow to start.
        allowed = max(SHORT_SECONDS, 2 * self._check_runner.longest_run())
        suite_checks = self._suite_checks(command, paths)
        if not suite_checks and self._rest_of(paths):
            yield Outcome.skipped(
                Role.SUITE, command.shell, f"It cannot be run in part. {UNSAFE_NOTE}"
            )
        for check in suite_checks:
            for outcome in self._run(Role.SUITE, check, allowed):
                if outcome.note == SLOW_NOTE:
                    note = f"Its tests take more than {min(allowed, self._limit):.0f} s. {_OFFER}"
                    yield Outcome.skipped(Role.SUITE, command.shell, note)
                    return
                yield outcome

    def _suite_checks(self, command: Command, paths: list[str]) -> list[Check]:
        """Return the command by itself, or with the files that are safe if some are not."""
        if self._selection.safe.whole_is_safe(command):
            return [self._selection.sized(Check.of(command), self._selection.durations.of(paths))]
        return self._selection.of_files(self._rest_of(paths))

    def _rest_of(self, paths: list[str]) -> list[str]:
        return [path for path in paths if path not in self._files_run]

    def _in_slices(self, command: Command, paths: list[str]) -> Iterator[Outcome]:
        """Run all of a suite, in as many runs and calls as that takes."""
        durations = self._selection.durations
        seconds = _SLICE_SHARE * self._limit
        whole = self._suite_checks(command, paths)
        is_too_slow = any(self._check_runner.time_outs.would_be_stopped(c, seconds) for c in whole)
        if durations.are_measured(paths):
            is_too_slow = is_too_slow or durations.of(paths) > seconds
        rest = self._rest_of(paths)
        can_be_sliced = all(check.words for check in self._selection.of_files(rest[:1]))
        if not can_be_sliced:
            for check in whole:
                yield from self._run(Role.SUITE, check, self._limit, must_end=True)
        elif is_too_slow:
            for group in durations.slices(rest, seconds):
                yield from self._halving(group, self._selection.of_files(group))
        else:
            yield from self._halving(rest, whole)

    def _halving(self, paths: list[str], their_checks: list[Check]) -> Iterator[Outcome]:
        """Run the checks for `paths`.

        If they time out, split the files in half and run each half.
        """
        outcomes: list[Outcome] = []
        for check in their_checks:
            outcomes += self._run(Role.SUITE, check, self._limit, must_end=True)
        if len(paths) > 1 and any(outcome.note == SLOW_NOTE for outcome in outcomes):
            middle = len(paths) // 2
            for half in (paths[:middle], paths[middle:]):
                yield from self._halving(half, self._selection.of_files(half))
        else:
            yield from outcomes

    @property
    def _limit(self) -> float:
        return self._check_runner.clock.limit

    def _run(
        self, role: Role, check: Check, seconds: float, *, must_end: bool = False
    ) -> Iterator[Outcome]:
        """Run a check unless it is known to need more than `seconds`, and report a timeout.

        With `must_end`, or for related tests, the run is left for the next call if this call has
        less time than that left.
        """
        check_runner = self._check_runner
        seconds = min(seconds, self._limit)
        if check_runner.time_outs.would_be_stopped(check, seconds):
            yield from self._stopped(role, check, seconds)
            return
        run: Run | None
        has_full_time = must_end or role is Role.RELATED
        if has_full_time:
            run = check_runner.run(self._tree, check, within=seconds)
        else:
            run = check_runner.try_run(self._tree, check, seconds)

        if run and not run.timed_out:
            yield from self._judged(role, check, run)
        elif run and has_full_time and self._hangs(check, run.seconds):
            note = "It did not finish, though it is quick without this change."
            hung = Outcome(run.line, held=False, status=Status.TIMED_OUT, note=note, role=role)
            yield self._noted(check, hung)
        else:
            if run:
                check_runner.time_outs.note(check, run.seconds)
                self._baseline.remember(
                    list(run.failed)[:_MOST_RERUN_FAILURES], "failed", check.line
                )
            yield from self._stopped(role, check, seconds)

    def _judged(self, role: Role, check: Check, run: Run) -> Iterator[Outcome]:
        did_something = run.named or run.code or run.output.strip()
        if not check.words and not did_something:
            yield Outcome.skipped(
                role, check.line, "Given no file, it shows no sign of running a test."
            )
            return
        outcome = self._baseline.judge_against_start(role, check, run)
        if check.whole_words is not None and self._may_need_neighbours(outcome):
            yield from self._run(role, checks.whole(check), self._limit)
        else:
            outcome = silenced.fail_if_silenced(self._baseline, check, run, outcome)
            yield self._noted(check, outcome)

    def _may_need_neighbours(self, outcome: Outcome) -> bool:
        """Say whether a failure may only mean that a test depends on others in its file."""
        failing = set(outcome.already_failing) - set(self._baseline.plan.outdated)
        recording = self._recorder.reach.recording
        for record in self._recorder.reach.records() if failing else ():
            if record.problem:
                failing -= {test.id for test in recording.tests_of(record.path) if test.failed}
        return bool(failing)

    def _stopped(self, role: Role, check: Check, seconds: float) -> Iterator[Outcome]:
        """Report a check that is too slow, after any failure that it had already shown."""
        yield from self._early_failures(role, check, seconds)
        line = running.as_typed(self._check_runner.repo.root, check.command, check.words)
        yield Outcome.skipped(role, line, SLOW_NOTE)

    def _early_failures(self, role: Role, check: Check, seconds: float) -> Iterator[Outcome]:
        """Run again the tests that had failed when a slow run was stopped.

        One that passes by itself may fail only after its neighbours, so its file is run next.
        """
        failed = self._baseline.recall("failed", check.line)
        narrow = checks.few(self._check_runner.repo, check, failed) if failed else None
        if not narrow:
            return
        run = self._check_runner.run(self._tree, narrow)
        outcome = self._baseline.judge_against_start(role, narrow, run)
        yield self._noted(narrow, outcome)
        if not outcome.ok:
            return
        paths = self._rest_of(self._selection.files_of(run.passed))
        for file_check in self._selection.in_order(paths):
            if file_check.line not in self._lines_run:
                self._lines_run.add(file_check.line)
                yield from self._run(role, file_check, seconds, must_end=True)

    def _hangs(self, check: Check, waited: float) -> bool:
        """Say whether a check that was stopped is much quicker without the learner's change.

        A hang has often used up the call's time, and then the next call finds this out.
        """
        start = self._baseline.start
        if not start:
            return False
        run = self._check_runner.run(start, check, within=waited / _HANG_FACTOR)
        if run.timed_out:
            return False
        # At the start of an exercise, a slow test may be quick only because it fails.
        return not (run.troubles and self._baseline.plan.reference)
