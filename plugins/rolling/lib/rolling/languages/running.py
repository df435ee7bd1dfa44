"""Choosing the command for a test file, running it, and reading which tests passed.

Exit codes mislead both ways, so results go by the names in each runner's own report.
"""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from rolling import languages
from rolling.languages import LANGUAGES, RUNNERS, TOOLCHAIN, reports, routes
from rolling.languages.generic import EXIT_CODE, GENERIC, JUNIT, REFUSED_DOWNLOAD
from rolling.languages.project import ON_SERVICES
from rolling.languages.protocols import TAKES_A_VALUE, Launch, Request, Route, Runner, Words
from rolling.languages.results import Command, Failure, FailureKind, Run, Signs, explained
from rolling.paths import join_path
from rolling.shell.scripts import ARGUMENTS, RAN_NOTHING, UP_TO_DATE, Scripts, Step
from rolling.system import process
from rolling.text import tail

_STEMS = "ROLLING_STEMS"


def trace(root: Path, command: Command) -> Launch:
    """Follow a command to its runner, and find the way by which words get there."""
    scripts = Scripts(root, [command.root] if command.root else [], deep=True)
    steps = scripts.steps(command.shell)
    started = [(step, one) for step in steps for one in RUNNERS.values() if _starts(step, one)]
    wanted = [pair for pair in started if command.runner in (None, pair[1].name)]
    if wanted:
        step, runner = wanted[0]
    else:
        step, runner = _unseen_step(command, steps), RUNNERS.get(command.runner or "", EXIT_CODE)
    folder = join_path(command.root or step.folder)
    launch = Launch(runner, step.words, root, folder, step.reached, step.dashes, bool(wanted))
    launch.through = step.through
    launch.direct = step.script is None and list(step.through) == step.words
    launch.stems = any(_STEMS in text for text in (command.shell, *(each.text for each in steps)))
    own = [each for each, one in wanted if one is runner]
    launch.calls = len(own)
    launch.operands = [word for each in own for word in _operands(each, runner)]
    # A command that hides its runner may start any.
    others = [one for _, one in started] or RUNNERS.values()
    launch.others = [one for one in dict.fromkeys(others) if one is not runner]
    routes.find(launch, command.shell, steps, own)
    return launch


def _starts(step: Step, runner: Runner) -> bool:
    idle = {"echo", "install", "which", "command"} & set(step.words)
    return not idle and bool(re.search(routes.starting(runner), " ".join(step.words)))


def _unseen_step(command: Command, steps: Sequence[Step]) -> Step:
    """Return the whole command as one step, for a runner that cannot be found in it."""
    last = next((step for step in reversed(steps) if step.reached), None)
    words = command.shell.split()
    through = tuple(word for step in steps for word in step.words)
    return Step(words, "", "make" not in words, last.dashes if last else (), through=through)


def _operands(step: Step, runner: Runner) -> list[str]:
    """Return the words after the runner's own name that may say which tests it runs."""
    start = 1
    while not re.search(routes.starting(runner), " ".join(step.words[:start])):
        start += 1
    found = []
    for before, word in zip(step.words[start - 1 :], step.words[start:]):
        if not (word.startswith("-") or TAKES_A_VALUE.match(before) or ARGUMENTS.fullmatch(word)):
            found.append(word)
    return found


def detect(root: Path, command: Command) -> str | None:
    return trace(root, command).runner.name or None


def select(
    root: Path, commands: Mapping[str, Command], tests: Mapping[str, str]
) -> list[tuple[str, Words]]:
    """The calls that run `tests`, a text for each path. A file that nothing runs is left out."""
    launches = {key: trace(root, command) for key, command in commands.items()}
    chosen: dict[str, dict[str, str]] = {}
    for path, text in tests.items():
        ranks = {
            key: _rank(f"{key} {commands[key].shell}", launch, path)
            for key, launch in launches.items()
            if _fits(key, launch, path, text)
        }
        if ranks:
            key = max(ranks, key=ranks.__getitem__)
            chosen.setdefault(key, {})[posixpath.relpath(path, launches[key].folder or ".")] = text
    calls = ((key, words) for key in chosen for words in _words(launches[key], chosen[key]))
    return list(dict.fromkeys(calls))


def only(root: Path, command: Command, words: Sequence[str], tests: Sequence[str]) -> Words:
    """The words of a call, narrowed to these tests where its runner can be told."""
    launch = trace(root, command)
    told = launch.reached and tests and not launch.stems
    return launch.runner.only(launch, (*words,), tests) if told else (*words,)


def _fits(key: str, launch: Launch, path: str, text: str) -> bool:
    language, runner = languages.of(path), launch.runner
    if not (runner.out_of_source or PurePosixPath(path).is_relative_to(launch.folder)):
        return False
    if runner is EXIT_CODE:  # a guess, so never at a suite that may need a real service
        heavy = ON_SERVICES.search(" ".join([key, *launch.words])) or re.search(
            language.browser, text
        )
        return bool(re.search("test|spec", key)) and not heavy
    if launch.calls == 1 and runner.leaves_out(
        launch, posixpath.relpath(path, launch.folder or ".")
    ):
        return False
    return runner is JUNIT or (runner in language.runners and runner.takes(text))


def _rank(name: str, launch: Launch, path: str) -> tuple[int, ...]:
    named = tuple(posixpath.join(launch.folder, folder, "") for folder in launch.test_folders)
    return (
        launch.runner is not EXIT_CODE,
        not ON_SERVICES.search(name),
        launch.runner is not JUNIT,
        len(launch.folder),
        not named or path.startswith(named),
        launch.reached,
        launch.passes_arguments,
        -len(launch.words),  # the plainest: not the one with coverage or a filter
    )


def _words(launch: Launch, tests: Mapping[str, str]) -> list[Words]:
    if launch.stems:
        return [tuple(tests)]
    compiled = any(path.endswith(languages.of(path).compiled) for path in tests)
    whole = not launch.reached or (compiled and launch.runner in (JUNIT, EXIT_CODE))
    return [()] if whole else launch.runner.select(launch, tests)


def run(root: Path, command: Command, words: Sequence[str], seconds: float) -> Run:
    """Run any command, test runner or not. Its own failure is a result, never an exception."""
    launch = trace(root, command)
    stems = ",".join(PurePosixPath(word).stem for word in words if languages.is_code(word))
    if launch.stems and not re.search(r"\$\{?[@*]", command.shell):
        words = [word for word in words if not languages.is_code(word)]
    line = f"export {_STEMS}={shlex.quote(stems)}; " * launch.stems + _line(command, launch, words)
    if obstacle := routes.obstacle(launch):
        return Run(line, 1, False, obstacle, errors=[Failure(FailureKind.ENVIRONMENT, obstacle)])
    with tempfile.TemporaryDirectory(prefix="rolling-") as folder, _carrier(launch) as carried:
        report = Path(folder, "report.xml")
        request = Request(launch, command.shell, [*words], report, Path(folder))
        request.env.update({**TOOLCHAIN.unattended, **TOOLCHAIN.offline})
        request.env.update({"ROLLING_REPORT": str(report), _STEMS: stems})
        if carried:
            request.report = carried.relative_to(root / launch.folder)
        for runner in (*launch.others, launch.runner):
            runner.prepare(request)
        launch.runner.ask(request)
        if request.words and not words and launch.route is Route.ARGUMENTS:
            # Our flags would take the place of a script's default.
            defaults = (ARGUMENTS.fullmatch(word) for word in launch.words)
            request.words += [word for each in defaults if each for word in (each[1] or "").split()]
        watched = (root / launch.folder, report.parent) if launch.runner.leaves_junit else ()
        stale = reports.xml_files(*watched)
        arguments = routes.send(request)
        done = process.execute(root, request.shell, arguments, seconds, report, request.env)
        if carried:
            done.report += carried.read_text("utf-8", "replace") if carried.is_file() else ""
        result = Run(line, done.code, done.timed_out, _ends(done.output))
        for file, _, _ in sorted(reports.xml_files(*watched) - stale):
            if "<testsuite" in (text := file.read_text("utf-8", "replace")):
                reports.junit(result, text)
    if len(done.report) > process.LIMIT // 2 and process.CUT in done.report:
        result.unreadable(f"it is longer than {process.LIMIT:,} bytes")
    else:
        launch.runner.read(result, done.report, done.output)
    # A runner that belongs to no language may be running any of them.
    spoken = [one for one in LANGUAGES if launch.runner in one.runners] or LANGUAGES
    signs = [language.signs for language in (*spoken, GENERIC)]
    _settle(result, root, signs, _mount(result, root) if launch.apart else root.resolve())
    if not (result.passed or result.failed or result.errors or result.timed_out):
        result.errors = _why_nothing(result, launch.runner, signs)
    if result.code and not (result.passed or result.failed or result.timed_out):
        result.errors = _refused_download(result, command) or result.errors
    return result


@contextmanager
def _carrier(launch: Launch) -> Iterator[Path | None]:
    """For a runner in a container, a place in the tree for its report, which git does not see."""
    here, began = launch.root / launch.folder, time.monotonic()
    if not (launch.apart and here.is_dir()):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix=".rolling-run-", dir=here) as folder:
        Path(folder, ".gitignore").write_text("*\n")
        Path(folder).chmod(0o777)  # the container may have another user
        yield here / Path(folder).name / "report.txt"
    # Caches there are beyond our reach, and Python's takes edits within one second for the same.
    time.sleep(max(0, began + 1 - time.monotonic()))


def _mount(result: Run, root: Path) -> Path:
    """Where a container has the tree, going by the paths in its results."""
    for name in (*result.passed, *result.troubles, *result.skipped):
        parts = re.split(" > |: ", name)[0].split("/") if name.startswith("/") else []
        for at in range(2, len(parts)):
            if os.path.isfile(root.joinpath(*parts[at:])):
                return Path("/".join(parts[:at]))
    return root.resolve()


def as_typed(root: Path, command: Command, words: Sequence[str]) -> str:
    """Return a line that a person can type to run these tests, if perhaps with others."""
    return _line(command, trace(root, command), words)


def _line(command: Command, launch: Launch, words: Sequence[str]) -> str:
    if not words:
        return command.shell
    narrowed = launch.operands and launch.route in (Route.HOOK, Route.SHIM)
    if narrowed or (launch.reached and not launch.passes_arguments):
        # Typed as arguments, they would be lost or would add to the command's own tests.
        return f"{command.shell}  # with {shlex.join(words)}"
    typed = shlex.join([*launch.dashes, *words])
    return re.sub(r'"?\$\{?[@*]\}?"?', lambda _: typed, process.with_arguments(command.shell))


def _ends(output: str) -> str:
    """A compiler's first error is at the start, and a runner's summary at the end."""
    return re.sub(r"[\x0e-\x1f]", "", output[:4000] + tail(output[4000:], 16_000))


def _settle(result: Run, root: Path, signs: list[Signs], real: Path) -> None:
    """Make ids the same in every run and tree. Of tests that share one, a failure stands."""
    temporary = re.compile(re.escape(tempfile.gettempdir()) + r"/[\w.-]{6,}")

    def relative(text: str) -> str:
        return re.sub(rf"(?<![\w.])(?:{re.escape(str(real))}|{re.escape(str(root))})/", "", text)

    def stable(name: str) -> str:
        return re.sub(r" at 0x[0-9a-f]+", "", temporary.sub("<temp>", relative(name)))

    def why(failure: Failure, in_test: bool) -> Failure:
        return explained(Failure(failure.kind, relative(failure.message)), signs, in_test=in_test)

    result.errors = [why(error, in_test=False) for error in result.errors]
    result.failed = {stable(name): why(one, in_test=True) for name, one in result.failed.items()}
    result.passed = [n for n in dict.fromkeys(map(stable, result.passed)) if n not in result.failed]
    ran = {*result.passed, *result.failed}
    result.skipped = [n for n in dict.fromkeys(map(stable, result.skipped)) if n not in ran]


def _why_nothing(result: Run, runner: Runner, signs: list[Signs]) -> list[Failure]:
    """The cause, where the output shows that the command never got as far as a result."""
    ending = result.output[-4000:].strip()
    silent = runner.name and not (result.code or result.named or ending)
    idle = runner.name and not (result.code or result.named) and re.search(UP_TO_DATE, ending)
    if result.code in (126, 127) or silent or idle or re.search(RAN_NOTHING, ending):
        return [Failure(FailureKind.ENVIRONMENT, ending or f"It did not start {runner.name}.")]
    failure = explained(Failure(FailureKind.BEHAVIOUR, ending), signs, in_test=False)
    return [failure] if result.code and failure.kind is not FailureKind.BEHAVIOUR else []


def _refused_download(result: Run, command: Command) -> list[Failure]:
    """Return the cause and the way out, if the run failed because downloads are off."""
    for line in result.output.splitlines():
        if REFUSED_DOWNLOAD.search(line):
            message = (
                f"`{command.shell}` needs a download, and downloads are off in the toolkit's runs. "
                f"Install what it needs by hand, and try again. It said: {line.strip()[:300]}"
            )
            # A missing package may be the code's own doing, and then its name is the evidence.
            if not any(error.names for error in result.errors):
                result.output += f"\n{message}\n"
                return [Failure(FailureKind.ENVIRONMENT, message)]
    return []
