"""Running checks on the two sides of a start, for no longer and on no more than is needed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rolling import languages
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.starts.protocol import Start
from rolling.languages import running
from rolling.languages.codebase import Codebase
from rolling.languages.results import FailureKind, Run
from rolling.text import as_code

_MOST_NAMED = 50  # tests on one command line
_SLOWER = 10  # times its usual time, after which a run is taken to hang


@dataclass
class StartRuns:
    check_runner: CheckRunner
    start: Start
    setup: Sequence[str] = ()
    reference_setup: Sequence[str] = ()
    greens: list[tuple[Check, Run]] = field(default_factory=list)  # so far, however they ended

    def red(self, check: Check, again: int = 0) -> Run:
        return require_ran(self.run(self.start.red, check, again))

    def green(self, check: Check, again: int = 0) -> Run:
        return require_ran(self.run(self.start.green, check, again, solved=True))

    def run(self, tree: str, check: Check, again: int = 0, *, solved: bool = False) -> Run:
        check_runner, setup = (
            self.check_runner,
            [*self.setup, *(self.reference_setup if solved else ())],
        )
        today = check_runner.repo.tree_of(check_runner.original_tree)
        within = None if tree == today else self._patience(check)
        run = check_runner.run(tree, check, setup, again, within)
        if run.timed_out and within and check_runner.usual_time(check) is None:
            # It hangs, or it is only slow. Today's code tells which.
            check_runner.run(today, check, [*self.setup, *self.reference_setup])
            within = None if check_runner.usual_time(check) is None else self._patience(check)
            run = check_runner.run(tree, check, setup, again, within)
        if tree == self.start.green:
            self.greens.append((check, run))
        if run.timed_out:
            raise NoProof(Verdict.TIMED_OUT, check_runner.timeout_message(run, within))
        return run

    def _patience(self, check: Check) -> float | None:
        """None for the whole limit, which a run that may have much to build gets."""
        check_runner, limit = self.check_runner, self.check_runner.clock.limit
        seconds = max(5, limit / 5, _SLOWER * (check_runner.usual_time(check) or 0))
        builds = any(path.endswith(languages.of(path).compiled) for path in self.start.held)
        return seconds if seconds < limit and not builds else None

    def narrowed_to(self, check: Check, tests: Sequence[str]) -> Check | None:
        return narrowed(self.check_runner.repo, check, tests)

    def reference_failure(self, green: Run) -> NoProof:
        """Why the reference fails: the environment, if that is what the failures point to."""
        missing = {n for f in green.failures if f.kind is FailureKind.IMPORT for n in f.names}
        paths = self.check_runner.repo.files(self.start.green) if missing else []
        if packages := sorted(name for name in missing if _is_package(name, paths)):
            lead = f"Not installed here: {as_code(packages)}."
            return NoProof.of(Verdict.COULD_NOT_RUN, green, lead)
        ours = {failure.kind for failure in green.failures} != {FailureKind.ENVIRONMENT}
        return NoProof.of(Verdict.REFERENCE_FAILS if ours else Verdict.COULD_NOT_RUN, green)


def narrowed(repo: Codebase, check: Check, tests: Sequence[str]) -> Check | None:
    """Return a check that runs only these tests, where its runner can do that."""
    if not all(tests) or len(tests) > _MOST_NAMED:
        return None
    words = list(running.only(repo.root, check.command, check.words, tests))
    return None if words == check.words else Check.of(check.command, *words)


def require_ran(run: Run) -> Run:
    if any(error.kind is FailureKind.ENVIRONMENT for error in run.errors) and not run.passed:
        raise NoProof.of(Verdict.COULD_NOT_RUN, run)
    if run.named and not run.passed and not run.troubles:
        raise NoProof.of(Verdict.COULD_NOT_RUN, run, "No test ran.")
    return run


def names_file(word: str, path: str) -> bool:
    """Whether a runner's word means this file, as a path from any root, a module or a class."""
    bare = re.sub(r"^-[\w-]+=|\\", "", word).removeprefix("./").partition("::")[0]
    stem = path.rpartition(".")[0]
    return f"/{path}".endswith(f"/{bare}") or f"/{stem}".endswith(f"/{bare.replace('.', '/')}")


def _is_package(name: str, paths: list[str]) -> bool:
    """Whether an import is of something to install, and not of a file inside the project."""
    first, *inner = re.split(r"[/.]", name)
    own = any(p.startswith(f"{first}/") or (inner and first in re.split("[/.]", p)) for p in paths)
    return bool(re.match(r"@?\w", first)) and not own
