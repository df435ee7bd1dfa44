"""Choosing the command for a test file, running it, and reading which tests passed.

An exit code can be wrong about success or failure, so results come from the runner's per-test
report.
"""

from __future__ import annotations

import posixpath
import re
import shlex
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from rolling import languages
from rolling.languages import TOOLCHAIN, diagnosis, recorders, reports, routes
from rolling.languages.checkers import complaints
from rolling.languages.finding import STEMS_VARIABLE, find_runner
from rolling.languages.generic import EXIT_CODE, JUNIT
from rolling.languages.launch import Launch, Request, Route, Words
from rolling.languages.project import ON_SERVICES
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Command, Failure, FailureKind, Run
from rolling.shell.recipes import MAKEFILES
from rolling.shell.scripts import ARGUMENTS, Scripts, read_project_file
from rolling.system import process
from rolling.text import short, tail

# Where a command takes its arguments: `$@`, `${@}` or `$*`.
_USES_ARGUMENTS = re.compile(r"\$\{?[@*]")
_ARGUMENTS_WITH_QUOTES = re.compile(r'"?\$\{?[@*]\}?"?')
# `.DEFAULT_GOAL` only tells make which target to take when none is named.
_SETS_VARIABLES = re.compile(
    r"(?m)^(?!\.DEFAULT_GOAL\b)[^\t\n#].*=|^(export|-?include|\.EXPORT_ALL)"
)
_PLAIN_WORDS = re.compile(r"[\w ./=:,-]+")
_CONTROL_CHARACTERS = re.compile(r"[\x0e-\x1f]")
_IN_WORDS = 'part of "'  # how a line begins that describes a run, and is no command
# A line in which a verbose runner says that a test has begun or passed.
_PASSING_LINE = re.compile(
    r"""^(
    (\[gw\d+\]\ .{0,20})?PASSED\ \S+::.*         # pytest with workers, or its summary
    | \S+\.py::[\w:]+(\[.*\])?\ (PASSED\b.*)?    # pytest
    | .*\ \.\.\.\ ok                             # unittest and cargo
    | \ *([✓✔√]|PASS|---\ PASS:|===\ RUN)\ .*    # JavaScript's runners and Go
    )\r?\n""",
    re.MULTILINE | re.VERBOSE,
)
# pytest lists its warnings after the failures, often at far greater length.
_WARNINGS = re.compile(r"(?ms)^=+ warnings summary =+$.*?^-- Docs: [^\n]*\n")
# How many characters are kept of the start of a run's output, and of its end.
_OUTPUT_HEAD = 4000
_OUTPUT_TAIL = 16_000


def launch_of(root: Path, command: Command) -> Launch:
    """Follow a command to its runner, and work out how to pass arguments to that runner."""
    packages = [command.root] if command.root else []
    steps = Scripts(root, packages, deep=True).steps(command.shell)
    launch = find_runner(root, command, steps)
    routes.find(launch, command.shell, steps)
    return launch


def detect(root: Path, command: Command) -> str | None:
    """Return the name of the runner that a command starts, if it is a known one."""
    return launch_of(root, command).runner.name or None


def records(root: Path, command: Command) -> Detail:
    """Say what a run of the command can record. Nothing can be recorded in a container."""
    launch = launch_of(root, command)
    return Detail.GUESS if _is_shut_out(launch) else launch.runner.records


def can_overlay(root: Path, command: Command) -> bool:
    """Say whether the command's tests can be made to load other text in place of a file's own."""
    launch = launch_of(root, command)
    return not _is_shut_out(launch) and launch.runner.can_overlay(launch)


def _is_shut_out(launch: Launch) -> bool:
    """Say whether our code has no way into the runner's process."""
    return launch.apart or bool(launch.runner.hook and not launch.hooked)


def select(
    root: Path, commands: Mapping[str, Command], tests: Mapping[str, str]
) -> list[tuple[str, Words]]:
    """Return the calls that run `tests`, which has a text for each path.

    A call is the key of a command, and the words to give it. A file that nothing runs is left out.
    """
    calls = []
    for key, paths in assign(root, commands, tests).items():
        launch = launch_of(root, commands[key])
        its_tests = {_from_runners_folder(launch, path): tests[path] for path in paths}
        calls += [(key, words) for words in _words(launch, its_tests)]
    return list(dict.fromkeys(calls))


def assign(
    root: Path, commands: Mapping[str, Command], tests: Mapping[str, str]
) -> dict[str, list[str]]:
    """Return the paths of `tests` under the key of the command that suits each best."""
    launches = {key: launch_of(root, command) for key, command in commands.items()}
    paths_by_key: dict[str, list[str]] = {}
    for path, text in tests.items():
        ranks = {}
        for key, launch in launches.items():
            if _fits(key, launch, path, text):
                ranks[key] = _rank(f"{key} {commands[key].shell}", launch, path)
        if ranks:
            best = max(ranks, key=lambda key: ranks[key])
            paths_by_key.setdefault(best, []).append(path)
    return paths_by_key


def with_workers(root: Path, command: Command, words: Sequence[str], count: int) -> Words:
    """Return the words of a call, changed to use `count` processes if the runner can be told."""
    launch = launch_of(root, command)
    # If a command has no arguments, adding some could replace its default tests.
    if not launch.reached or launch.stems or not (words or launch.route is Route.HOOK):
        return tuple(words)
    return (*words, *launch.runner.workers(launch, count))


def only(root: Path, command: Command, words: Sequence[str], tests: Sequence[str]) -> Words:
    """Return the words of a call, narrowed to the tests with these ids if the runner can be."""
    launch = launch_of(root, command)
    if not tests or not launch.reached or launch.stems:
        return tuple(words)
    return launch.runner.only(launch, tuple(words), tests)


def _from_runners_folder(launch: Launch, path: str) -> str:
    return posixpath.relpath(path, launch.folder or ".")


def _fits(key: str, launch: Launch, path: str, text: str) -> bool:
    """Say whether the map's command with this key can run a test file."""
    language = languages.of(path)
    runner = launch.runner
    if not (runner.out_of_source or PurePosixPath(path).is_relative_to(launch.folder)):
        return False
    if runner is EXIT_CODE:
        # An unknown runner is only a guess, so never use one that may need a real service.
        if ON_SERVICES.search(" ".join([key, *launch.words])) or re.search(language.browser, text):
            return False
        return "test" in key or "spec" in key
    if launch.calls == 1 and runner.leaves_out(launch, _from_runners_folder(launch, path)):
        return False
    return runner is JUNIT or (runner in language.runners and runner.takes(text))


def _rank(name: str, launch: Launch, path: str) -> tuple[int, ...]:
    """Score a command for a test file. The highest wins, and earlier parts count for more."""
    folders = tuple(posixpath.join(launch.folder, folder, "") for folder in launch.test_folders)
    return (
        launch.runner is not EXIT_CODE,
        not ON_SERVICES.search(name),
        launch.runner is not JUNIT,
        len(launch.folder),  # the nearest to the file
        not folders or path.startswith(folders),
        launch.reached,
        launch.passes_arguments,
        -len(launch.words),  # the shortest, so not the one with coverage or a filter
    )


def _words(launch: Launch, tests: Mapping[str, str]) -> list[Words]:
    """Return the words of each call of one command that it takes to run these files."""
    if launch.stems:
        return [tuple(tests)]
    whole_command: list[Words] = [()]
    if not launch.reached:
        return whole_command
    is_compiled = any(path.endswith(languages.of(path).compiled) for path in tests)
    if is_compiled and launch.runner in (JUNIT, EXIT_CODE):
        return whole_command
    return launch.runner.select(launch, tests)


def run(
    root: Path,
    command: Command,
    words: Sequence[str],
    seconds: float,
    recording: RecordingRequest | None = None,
) -> Run:
    """Run any command, test runner or not. Its own failure is a result, never an exception."""
    launch = launch_of(root, command)
    stems = ",".join(PurePosixPath(word).stem for word in words if languages.is_code(word))
    if launch.stems and not _USES_ARGUMENTS.search(command.shell):
        words = [word for word in words if not languages.is_code(word)]
    line = _line(command, launch, words)
    if launch.stems:
        line = f"export {STEMS_VARIABLE}={shlex.quote(stems)}; {line}"

    obstacle = routes.obstacle(launch)
    if obstacle:
        failure = Failure(FailureKind.ENVIRONMENT, obstacle)
        return Run(line, code=1, timed_out=False, output=obstacle, errors=[failure])

    temporary_folder = tempfile.TemporaryDirectory(prefix="rolling-")
    with temporary_folder as scratch, _container_report(launch) as container_report:
        pipe = Path(scratch, "report.xml")
        request = Request(launch, command.shell, list(words), pipe, Path(scratch))
        request.env.update({**TOOLCHAIN.unattended, **TOOLCHAIN.offline})
        request.env.update({"ROLLING_REPORT": str(pipe), STEMS_VARIABLE: stems})
        if container_report:
            request.report = container_report.relative_to(launch.directory)
        _let_runners_adjust(request)
        if recording:
            recording.write()
            request.env[recorders.VARIABLE] = str(recording.folder)
            launch.runner.record(request, recording)

        junit_folders = [launch.directory, request.scratch] if launch.runner.leaves_junit else []
        old_files = reports.xml_files(*junit_folders)
        arguments = routes.send(request)
        finished = process.execute(root, request.shell, arguments, seconds, pipe, request.env)

        report = finished.report
        if container_report and container_report.is_file():
            report += container_report.read_text("utf-8", "replace")
        result = Run(line, finished.code, finished.timed_out, _output_to_keep(finished, launch))
        reports.record_junit_files(result, reports.xml_files(*junit_folders) - old_files)

    if len(report) > process.LIMIT // 2 and process.CUT in report:
        result.unreadable(f"it is longer than {process.LIMIT:,} bytes")
    else:
        launch.runner.read(result, report, finished.output)
    # Some runners report the tests that our own filter left out as skipped.
    result.skipped = [test for test in result.skipped if launch.runner.is_asked_for(words, test)]
    diagnosis.complete(result, launch, command)
    if result.code and not launch.runner.name:
        result.complaints = complaints.found_in(finished.output.replace(f"{root}/", ""))
    if recording:
        launch.runner.convert(request, recording, result)
        _add_compile_errors(result, recording)
    return result


def _add_compile_errors(result: Run, recording: RecordingRequest) -> None:
    """Report an overlay that does not compile, since the project may have caught the error."""
    if recording.overlay:
        for path, message in recording.compile_errors().items():
            result.error(f"{path} does not compile: {message}", FailureKind.SYNTAX)


def _let_runners_adjust(request: Request) -> None:
    """Have the runners add their flags and variables to a request."""
    launch = request.launch
    had_words = bool(request.words)
    for runner in (*launch.others, launch.runner):
        runner.prepare(request)
    launch.runner.ask(request)
    if request.words and not had_words and launch.route is Route.ARGUMENTS:
        # Our flags would take the place of a script's default, as in `${@:-tests}`.
        request.words += _default_arguments(launch)


def _default_arguments(launch: Launch) -> list[str]:
    defaults: list[str] = []
    for word in launch.words:
        placeholder = ARGUMENTS.fullmatch(word)
        if placeholder and placeholder[1]:
            defaults += placeholder[1].split()
    return defaults


@contextmanager
def _container_report(launch: Launch) -> Iterator[Path | None]:
    """Provide a report file for a runner in a container: inside the tree, but hidden from git."""
    began = time.monotonic()
    if not (launch.apart and launch.directory.is_dir()):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix=".rolling-run-", dir=launch.directory) as folder:
        Path(folder, ".gitignore").write_text("*\n")
        Path(folder).chmod(0o777)  # the container may have another user
        yield launch.directory / Path(folder).name / "report.txt"
    # We cannot disable caches in the container, and Python's bytecode cache misses an edit made
    # within the same second. So make each run last at least a second.
    time.sleep(max(0, began + 1 - time.monotonic()))


def as_typed(root: Path, command: Command, words: Sequence[str]) -> str:
    """Return a command line that runs just these tests, or a description if there is none."""
    return _line(command, launch_of(root, command), words)


def is_command(line: str) -> bool:
    """Say whether a run's line can be typed, and is not a description."""
    return not line.startswith(_IN_WORDS)


def quoted_line(line: str, limit: int) -> str:
    """Return a run's line for a reply. Only one that can be typed is marked as code."""
    return f"`{short(line, limit)}`" if is_command(line) else short(line, limit)


def _only_starts_runner(launch: Launch, command: Command) -> bool:
    """Say whether a make target only calls its runner, so the user can call the runner directly.

    Any variable or other step might be what keeps the tests off real data.
    """
    steps = Scripts(launch.root, [], deep=True).steps(command.shell)
    if len(steps) != 1 or launch.operands or launch.call_chain[:1] != ("make",):
        return False
    makefiles = [read_project_file(launch.directory, name) for name in MAKEFILES]
    has_variables = _SETS_VARIABLES.search("\n".join(makefiles))
    if has_variables or "=" in command.shell:
        return False
    return bool(_PLAIN_WORDS.fullmatch(" ".join(launch.words)))


def _line(command: Command, launch: Launch, words: Sequence[str]) -> str:
    """Return the command or its runner with `words` as arguments, or else a description."""
    if not words:
        return command.shell
    if not launch.passes_arguments and _only_starts_runner(launch, command):
        line = shlex.join([*launch.words, *words])
        return f"(cd {shlex.quote(launch.folder)} && {line})" if launch.folder else line
    would_add_to_its_tests = launch.operands and launch.route in (Route.HOOK, Route.SHIM)
    would_be_lost = launch.reached and not launch.passes_arguments
    if would_add_to_its_tests or would_be_lost:
        # Pasted into a shell, this is a syntax error, so it cannot start the whole suite.
        return f'{_IN_WORDS}{command.shell}" (only {shlex.join(words)})'
    arguments = shlex.join([*launch.dashes, *words])
    return arguments.join(_ARGUMENTS_WITH_QUOTES.split(process.with_arguments(command.shell)))


def _output_to_keep(finished: process.Finished, launch: Launch) -> str:
    """Keep both ends: a compiler's first error is at the start, and a summary at the end."""
    output = finished.output
    if finished.code and launch.runner.name and not finished.timed_out:
        for noise in (_WARNINGS, _PASSING_LINE):  # These would crowd out the failure.
            output = noise.sub("", output)
    kept = output[:_OUTPUT_HEAD] + tail(output[_OUTPUT_HEAD:], _OUTPUT_TAIL)
    return _CONTROL_CHARACTERS.sub("", kept)
