"""Post-processes a parsed run: makes its test ids stable, and classifies each failure."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Container, Iterable
from pathlib import Path

from rolling.languages import LANGUAGES
from rolling.languages.generic import GENERIC, REFUSED_DOWNLOAD
from rolling.languages.launch import Launch
from rolling.languages.protocols import Runner
from rolling.languages.results import Command, Failure, FailureKind, Run, Signs, explained
from rolling.shell.scripts import RAN_NOTHING, UP_TO_DATE

_COULD_NOT_START = (126, 127)  # a shell's exit codes for "not executable" and "not found"
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")  # as in `<Order object at 0x7f3a>`
_END_OF_PATH = re.compile(" > |: ")  # as in `/app/a.test.js > adds` and `/app/a.py: ImportError`
_ENDING_LENGTH = 4000  # how many characters at the end of the output are searched for a cause
_QUOTED_LENGTH = 300


def complete(run: Run, launch: Launch, command: Command) -> None:
    """Make a run's ids the same in every run and tree, and say why each failure happened."""
    signs = _signs_for(launch.runner)
    paths = _PathCleaner(launch.root, _root_as_runner_saw_it(run, launch))
    _explain_failures(run, paths, signs)
    # If tests share an id, a failure overrides a pass, and a pass overrides a skip.
    run.passed = paths.stable_ids(run.passed, excluding=run.failed)
    run.skipped = paths.stable_ids(run.skipped, excluding={*run.passed, *run.failed})

    if run.passed or run.failed or run.timed_out:
        return
    if not run.errors:
        run.errors = _why_nothing_ran(run, launch.runner, signs)
    if run.code:
        _note_refused_download(run, command)


class _PathCleaner:
    """Removes from ids and messages the parts that depend on where and when the tests ran."""

    def __init__(self, root: Path, seen_root: Path) -> None:
        either_root = f"{re.escape(str(seen_root))}|{re.escape(str(root))}"
        self._root_prefix = re.compile(rf"(?<![\w.])(?:{either_root})/")
        self._temporary = re.compile(re.escape(tempfile.gettempdir()) + r"/[\w.-]{6,}")

    def relative(self, text: str) -> str:
        """Return the text with each path in the repository given from its root."""
        return self._root_prefix.sub("", text)

    def stable_id(self, test: str) -> str:
        """Return a test's id without absolute paths, temporary names or memory addresses."""
        test = self._temporary.sub("<temp>", self.relative(test))
        return _ADDRESS.sub("", test)

    def stable_ids(self, tests: Iterable[str], excluding: Container[str]) -> list[str]:
        """Return the stable id of each test, once."""
        ids = dict.fromkeys(self.stable_id(test) for test in tests)
        return [test for test in ids if test not in excluding]


def _signs_for(runner: Runner) -> list[Signs]:
    its_languages = [language for language in LANGUAGES if runner in language.runners]
    if not its_languages:
        # A runner that belongs to no language may be running any of them.
        its_languages = list(LANGUAGES)
    return [language.signs for language in (*its_languages, GENERIC)]


def _root_as_runner_saw_it(run: Run, launch: Launch) -> Path:
    """Return the tree's real path, or its mount point in a container, inferred from results."""
    if not launch.apart:
        return launch.root.resolve()
    for name in (*run.passed, *run.troubles, *run.skipped):
        if not name.startswith("/"):
            continue
        parts = _END_OF_PATH.split(name)[0].split("/")
        # The first part is empty, and a mount point has at least one more.
        for depth in range(2, len(parts)):
            if os.path.isfile(launch.root.joinpath(*parts[depth:])):
                return Path("/".join(parts[:depth]))
    return launch.root.resolve()


def _explain_failures(run: Run, paths: _PathCleaner, signs: list[Signs]) -> None:
    def explain(failure: Failure, *, in_test: bool) -> Failure:
        relative = Failure(failure.kind, paths.relative(failure.message))
        return explained(relative, signs, in_test=in_test)

    run.errors = [explain(error, in_test=False) for error in run.errors]
    run.failed = {
        paths.stable_id(test): explain(failure, in_test=True)
        for test, failure in run.failed.items()
    }


def _why_nothing_ran(run: Run, runner: Runner, signs: list[Signs]) -> list[Failure]:
    """Return the cause, if the output shows that the command never got as far as a result."""
    ending = run.output[-_ENDING_LENGTH:].strip()
    if _never_started(run, runner, ending):
        return [Failure(FailureKind.ENVIRONMENT, ending or f"It did not start {runner.name}.")]
    failure = explained(Failure(FailureKind.BEHAVIOUR, ending), signs, in_test=False)
    if run.code and failure.kind is not FailureKind.BEHAVIOUR:
        return [failure]
    return []


def _never_started(run: Run, runner: Runner, ending: str) -> bool:
    if run.code in _COULD_NOT_START or re.search(RAN_NOTHING, ending):
        return True
    succeeded_with_no_report = runner.name and not run.code and not run.named
    if not succeeded_with_no_report:
        return False
    return not ending or bool(re.search(UP_TO_DATE, ending))


def _note_refused_download(run: Run, command: Command) -> None:
    """Record the cause and advice, if the run failed because downloads are disabled."""
    # If an error names a missing package, the code may be at fault, so keep that error.
    if any(error.names for error in run.errors):
        return
    for line in run.output.splitlines():
        if REFUSED_DOWNLOAD.search(line):
            message = (
                f"`{command.shell}` needs a download, and downloads are off in the toolkit's runs. "
                "Install what it needs by hand, and try again. "
                f"It said: {line.strip()[:_QUOTED_LENGTH]}"
            )
            run.output += f"\n{message}\n"
            run.errors = [Failure(FailureKind.ENVIRONMENT, message)]
            return
