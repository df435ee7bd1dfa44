"""Running a map's commands, and reading which tests passed and why the others did not.

Exit codes mislead both ways, so results go by the names in each runner's own report. A command
whose runner is `junit` writes its XML to the file that $ROLLING_REPORT names, or to `.xml` files
anywhere under its root. Only those that the run itself wrote are read.
"""

from __future__ import annotations

import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rolling.exercises import process
from rolling.exercises.model import Command
from rolling.exercises.runners import asking, failures, reports, transcripts, wrappers
from rolling.exercises.runners.cutting import without
from rolling.exercises.runners.model import Failure, Run
from rolling.exercises.runners.selection import select
from rolling.exercises.runners.wrappers import detect
from rolling.text import tail

__all__ = ["Command", "Failure", "Run", "detect", "run", "select", "without"]

_FROM_REPORT = {
    "pytest": reports.junit,
    "junit": reports.junit,
    "unittest": reports.lines,
    "jest": reports.jest,
    "vitest": reports.jest,
    "node:test": reports.jest,
}
_FROM_OUTPUT = {"unittest": transcripts.unittest, "go": transcripts.go, "cargo": transcripts.cargo}


def run(root: Path, command: Command, words: Sequence[str], seconds: float) -> Run:
    """Run any command, test runner or not. Its own failure is a result, never an exception."""
    launch = wrappers.trace(root, command)
    with tempfile.TemporaryDirectory(prefix="rolling-") as folder:
        report = Path(folder, "report.xml")
        watched = (root / launch.folder, report.parent) if launch.runner == "junit" else ()
        stale = reports.xml_files(*watched)
        env = {"ROLLING_REPORT": str(report), **asking.environment(launch, report)}
        passed = _through(launch, asking.arguments(root, launch, words, report))
        done = process.execute(
            root, asking.shell(launch, command.shell), passed, seconds, report, env
        )
        line = _line(command, _through(launch, words))
        result = Run(line, done.code, done.timed_out, _ends(done.output))
        for file, _, _ in sorted(reports.xml_files(*watched) - stale):
            if "<testsuite" in (text := wrappers.read(file)):
                reports.junit(result, text)
    if len(done.report) > process.LIMIT // 2 and "\n[cut: " in done.report:
        result.unreadable(f"it is longer than {process.LIMIT:,} bytes")
    elif done.report and launch.runner in _FROM_REPORT:
        _FROM_REPORT[launch.runner](result, done.report)
    elif launch.runner in _FROM_OUTPUT:
        _FROM_OUTPUT[launch.runner](result, done.output)
    _settle(result, root)
    if not (result.passed or result.failed or result.errors or result.timed_out):
        result.errors = _why_nothing(result, launch)
    return result


def _through(launch: wrappers.Launch, words: Sequence[str]) -> list[str]:
    return [*launch.dashes, *words] if words else []


def _line(command: Command, words: Sequence[str]) -> str:
    if not words:
        return command.shell
    typed = shlex.join(words)
    return re.sub(r'"?\$\{?[@*]\}?"?', lambda _: typed, process.with_arguments(command.shell))


def _ends(output: str) -> str:
    """A compiler's first error is at the start, and a runner's summary at the end."""
    return (output[:4000] + tail(output[4000:], 16_000)).replace("\x16", "")


def _settle(result: Run, root: Path) -> None:
    """Make ids the same in every run and tree. Of tests that share one, a failure stands."""
    temporary = re.compile(re.escape(tempfile.gettempdir()) + r"/[\w.-]{6,}")

    def relative(text: str) -> str:
        return text.replace(f"{root.resolve()}/", "").replace(f"{root}/", "")

    def stable(name: str) -> str:
        return re.sub(r" at 0x[0-9a-f]+", "", temporary.sub("<temp>", relative(name)))

    result.failed = {stable(name): failure for name, failure in result.failed.items()}
    result.passed = [n for n in dict.fromkeys(map(stable, result.passed)) if n not in result.failed]
    ran = {*result.passed, *result.failed}
    result.skipped = [
        name for name in dict.fromkeys(map(stable, result.skipped)) if name not in ran
    ]
    for failure in (*result.failed.values(), *result.errors):
        failure.message = relative(failure.message)
        failure.names = [relative(name) for name in failure.names]


def _why_nothing(result: Run, launch: wrappers.Launch) -> list[Failure]:
    """The cause, where the output shows that the command never got as far as a result."""
    ending = result.output[-4000:]
    if result.code in (126, 127):
        return [Failure("environment", ending.strip())]
    if result.code:
        failure = failures.of_loading(ending)
        return [] if failure.kind == "behaviour" else [failure]
    # pnpm succeeds when its filter or its script matches nothing, and may not even say so.
    skipped = re.search(
        r"No projects matched the filters|None of the selected packages has", ending
    )
    if skipped or (launch.runner and not result.named and not ending.strip()):
        return [Failure("environment", ending.strip() or f"It did not start {launch.runner}.")]
    return []
