"""Runs checks on a start's red and green trees, and stops early a run that seems to hang."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rolling import languages
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.starts.protocol import Start
from rolling.languages.results import FailureKind, Run
from rolling.text import as_code

# A run is treated as hung once it exceeds all three of these thresholds.
_HANG_SECONDS = 5
_HANG_DIVISOR = 5  # the time limit is divided by this
_HANG_FACTOR = 10  # times the check's usual time

# An argument may be an option, as in `-Dtest=CartTest`, and may have backslashes as escapes.
_OPTION_NAME_OR_BACKSLASH = re.compile(r"^-[\w-]+=|\\")
# A package's name begins with a letter or a scope, as in `@scope/name`.
_PACKAGE_START = re.compile(r"@?\w")


@dataclass
class StartRuns:
    """Makes the runs of one start, each after its setup operations."""

    check_runner: CheckRunner
    start: Start
    setup: Sequence[str] = ()
    reference_setup: Sequence[str] = ()
    # These are the runs of the green tree so far, however they ended.
    greens: list[tuple[Check, Run]] = field(default_factory=list)

    def red(self, check: Check, again: int = 0) -> Run:
        """Run a check without the solution, and raise `NoProof` if no test could run."""
        return require_ran(self.run(self.start.red, check, again))

    def green(self, check: Check, again: int = 0) -> Run:
        """Run a check with the solution, and raise `NoProof` if no test could run."""
        return require_ran(self.run(self.start.green, check, again, solved=True))

    def run(self, tree: str, check: Check, again: int = 0, *, solved: bool = False) -> Run:
        """Run a check on any tree, and raise `NoProof` if it times out.

        `solved` says that the tree has the reference, and so needs the reference's setup too.
        """
        check_runner = self.check_runner
        solved_setup = [*self.setup, *self.reference_setup]
        setup = solved_setup if solved else self.setup
        today = check_runner.repo.tree_of(check_runner.original_tree)
        within = None if tree == today else self._shorter_limit(check)
        if check_runner.time_outs.would_be_stopped(check, check_runner.clock.limit):
            raise NoProof(Verdict.TIMED_OUT, check_runner.timeout_message(check.line))
        run = check_runner.run(tree, check, setup, again, within)
        if run.timed_out and within and check_runner.usual_time(check) is None:
            # Either it hangs or it is only slow. A run of today's code tells which.
            if check_runner.run(today, check, solved_setup).timed_out:
                raise self._too_slow(check)
            within = None if check_runner.usual_time(check) is None else self._shorter_limit(check)
            run = check_runner.run(tree, check, setup, again, within)
        if tree == self.start.green:
            self.greens.append((check, run))
        if run.timed_out and tree == today:
            raise self._too_slow(check)
        if run.timed_out:
            raise NoProof(Verdict.TIMED_OUT, check_runner.timeout_message(run.line, within))
        return run

    def _too_slow(self, check: Check) -> NoProof:
        """Record that a check times out even on today's code, and return that failure."""
        self.check_runner.time_outs.note(check, self.check_runner.clock.limit)
        return NoProof(Verdict.TIMED_OUT, self.check_runner.timeout_message(check.line))

    def _shorter_limit(self, check: Check) -> float | None:
        """Return the seconds after which a run is taken to hang, or None for the whole limit."""
        if any(path.endswith(languages.of(path).compiled) for path in self.start.held):
            return None  # it may have much to build
        limit = self.check_runner.clock.limit
        usual_time = self.check_runner.usual_time(check) or 0
        seconds = max(_HANG_SECONDS, limit / _HANG_DIVISOR, _HANG_FACTOR * usual_time)
        return seconds if seconds < limit else None

    def narrowed_to(self, check: Check, tests: Sequence[str]) -> Check | None:
        """Return a check that runs only these tests, where its runner can do that."""
        return checks.few(self.check_runner.repo, check, tests)

    def reference_failure(self, green: Run) -> NoProof:
        """Return the failure to raise for a failed green run.

        Its verdict may be `COULD_NOT_RUN`.
        """
        packages = self._missing_packages(green)
        if packages:
            lead = f"Not installed here: {as_code(packages)}."
            return NoProof.of(Verdict.COULD_NOT_RUN, green, lead)
        kinds = {failure.kind for failure in green.failures}
        if kinds == {FailureKind.ENVIRONMENT}:
            return NoProof.of(Verdict.COULD_NOT_RUN, green)
        return NoProof.of(Verdict.REFERENCE_FAILS, green)

    def _missing_packages(self, green: Run) -> list[str]:
        failed_imports: set[str] = set()
        for failure in green.failures:
            if failure.kind is FailureKind.IMPORT:
                failed_imports.update(failure.names)
        if not failed_imports:
            return []
        paths = self.check_runner.repo.files(self.start.green)
        return sorted(name for name in failed_imports if _is_package(name, paths))


def require_ran(run: Run) -> Run:
    """Return the run, or raise `NoProof` if it failed before running any test."""
    if any(error.kind is FailureKind.ENVIRONMENT for error in run.errors) and not run.passed:
        raise NoProof.of(Verdict.COULD_NOT_RUN, run)
    if run.named and not run.passed and not run.troubles:
        raise NoProof.of(Verdict.COULD_NOT_RUN, run, "No test ran.")
    return run


def names_file(word: str, path: str) -> bool:
    """Say whether a runner's argument refers to this file, as a path, a module or a class."""
    value = _OPTION_NAME_OR_BACKSLASH.sub("", word)
    name = value.removeprefix("./").partition("::")[0]
    if f"/{path}".endswith(f"/{name}"):
        return True
    path_without_suffix = path.rpartition(".")[0]
    module_as_path = name.replace(".", "/")
    return f"/{path_without_suffix}".endswith(f"/{module_as_path}")


def _is_package(name: str, paths: list[str]) -> bool:
    """Say whether an import is of something to install, and not of a file inside the project."""
    top_name, *inner_names = re.split(r"[/.]", name)
    for path in paths:
        if path.startswith(f"{top_name}/"):
            return False
        if inner_names and top_name in re.split(r"[/.]", path):
            return False
    return bool(_PACKAGE_START.match(top_name))
