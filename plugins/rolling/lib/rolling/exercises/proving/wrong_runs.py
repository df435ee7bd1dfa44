"""Runs a start's checks on wrong versions of its reference."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass

from rolling.exercises.proof import Check
from rolling.exercises.proving import defects
from rolling.exercises.proving.start_runs import StartRuns
from rolling.exercises.running.judge import judge
from rolling.git import trees
from rolling.languages import running
from rolling.languages.results import Failure, Observation, Run
from rolling.languages.wrong_versions import Defect, WrongVersion

# A version is taken to loop for ever after this many times the check's usual time, and a pause.
_HANG_FACTOR = 3
_HANG_SECONDS = 3


@dataclass(frozen=True)
class Attempt:
    """What the checks made of one wrong version."""

    version: WrongVersion
    tree: str  # the green tree with the version in it
    runs: list[Run]
    is_caught: bool

    @property
    def counts(self) -> bool:
        """Say whether the version compiled and was loaded, so that its result means something."""
        if any(run.timed_out for run in self.runs):
            return True
        is_loaded = not all(run.ignored_overlay for run in self.runs)
        return is_loaded and not any(run.errors for run in self.runs)

    @property
    def failures(self) -> list[Failure]:
        """The failures of the tests that caught it."""
        return list(self.runs[-1].failed.values())


class WrongRuns:
    """Tries wrong versions, in the test process alone wherever the runner has a way in."""

    def __init__(self, start_runs: StartRuns, checks: list[Check]) -> None:
        self.start_runs = start_runs
        self.checks = checks
        self._check_runner = start_runs.check_runner
        self._repo = self._check_runner.repo
        self._green = start_runs.start.green
        self._setup = [*start_runs.setup, *start_runs.reference_setup]
        root = self._repo.root
        self.can_overlay = all(running.can_overlay(root, check.command) for check in checks)
        self.wanted = defects.WantedCode(self._repo, start_runs.start)
        self.versions = [each for each in self.wanted.wrong_versions() if not self._is_start(each)]
        if not self.can_overlay:
            # This one will be in the working tree, so it must be one that does nothing.
            self.versions = [each for each in self.versions if each.defect is Defect.EMPTY][:1]
        self.runs_made = 0
        self.seconds = 0.0

    def observing_reference(self) -> AbstractContextManager[object]:
        """Have the runs of the reference in a block note what they execute."""
        return self._check_runner.observing(self._green, self.wanted.lines)

    def fails_under_recorder(self) -> bool:
        """Say whether a test passes only when it is not observed. If so, forget the observed run.

        Otherwise the run that this makes is the proof's own first.
        """
        for check in self.checks:
            with self.observing_reference():
                observed = self.start_runs.green(check)
            if not (observed.seen and observed.failed):
                continue
            plain = self.start_runs.green(check, again=1)
            if set(plain.passed).intersection(observed.failed):
                self._check_runner.forget(self._green, check, self._setup)
                self.start_runs.greens.clear()
                return True
        return False

    def observations(self) -> list[Observation | None]:
        """Return what each check was seen to execute with the reference."""
        return [self.start_runs.green(check).seen for check in self.checks]

    def is_out_of_reach(self) -> bool:
        """Say whether the tests run the answer where no recorder follows, as in another process.

        They do run it, since they fail without it. An overlay would not be loaded there either.
        """
        observations = list(filter(None, self.observations()))
        called: set[str] = set()
        for seen in observations:
            called.update(seen.called, seen.called_around)
        return bool(observations) and called.isdisjoint(self.wanted.functions)

    def unrun(self, path: str) -> list[int]:
        """Return the answer's lines in a file that every check was seen not to execute."""
        lines = self.wanted.lines[path]
        for seen in self.observations():
            unrun = seen.unrun.get(path, []) if seen and seen.unrun else []
            lines = [line for line in lines if line in unrun]
        return lines

    def is_unrun(self, version: WrongVersion) -> bool:
        """Say whether no test executes the line that a version alters, so none can catch it."""
        return not defects.is_lazy(version) and version.line in self.unrun(version.path)

    def attempt(self, version: WrongVersion) -> Attempt:
        """Run the checks on a version, until one of them fails."""
        tree = self._tree_with(version)
        runs = []
        for check in self.checks:
            run = self._check_runner.run(tree, check, self._setup, within=self._time_limit(check))
            runs.append(run)
            self.runs_made += 1
            self.seconds += run.seconds
            if not judge(check, run).ok:
                return Attempt(version, tree, runs, is_caught=True)
        return Attempt(version, tree, runs, is_caught=False)

    def _is_start(self, version: WrongVersion) -> bool:
        """Say whether a version only undoes the fix. The start itself must never be overlaid."""
        entry = trees.entries(self._repo, self.start_runs.start.red, [version.path])
        return version.text in (trees.exact_text(self._repo, each) for each in entry.values())

    def _tree_with(self, version: WrongVersion) -> str:
        original = trees.entries(self._repo, self._green, [version.path])[version.path]
        wrong = trees.store_text(self._repo, version.text, original)
        if self.can_overlay:
            self._check_runner.overlays.add(version.path, wrong, original)
        return trees.edited(self._repo, self._green, {version.path: wrong})

    def _time_limit(self, check: Check) -> float:
        usual = self.start_runs.green(check).seconds
        return min(self._check_runner.clock.limit, _HANG_FACTOR * usual + _HANG_SECONDS)
