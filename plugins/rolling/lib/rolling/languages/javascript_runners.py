"""JavaScript's test runners: Jest, Vitest, Mocha and node:test."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from rolling.languages import jest_report, reports, statements
from rolling.languages.javascript_source import SUFFIXES, SYNTAX
from rolling.languages.launch import INSIDE, Launch, Request, Route, Words
from rolling.languages.protocols import Runner
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Failure, FailureKind, Run
from rolling.paths import join_path
from rolling.shell.scripts import read_project_file
from rolling.system import process

_RECORDER = INSIDE / "javascript"

# `from "vitest"` or `require("@jest/globals")`. The group is the runner's name.
_IMPORTS_RUNNER = re.compile(r"(?:from |require\()['\"]@?(node:test|vitest|jest|playwright)\b")
_ASCII_PUNCTUATION_OR_SPACE = re.compile(r"(?!\w)[ -~]")
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]+")
_SPECIAL_IN_REGEX = re.compile(r"[][(){}+*?^$|]")
_SPECIAL_IN_GLOB = re.compile(r"[][*(]")
_NODE_BEFORE_21 = re.compile(r"v(1\d|20)\.")
# These keep compilers from storing an overlay's text, and from using what they stored of the file.
_NO_CACHES = {
    "BABEL_DISABLE_CACHE": "1",
    "JITI_FS_CACHE": "false",
    "NODE_DISABLE_COMPILE_CACHE": "1",
    "TSX_DISABLE_CACHE": "1",
}
# What Node and the compilers say of code that they refuse. `JSON.parse` says the first of bad data.
_DOES_NOT_COMPILE = re.compile(
    r"(?m)^\W*(\w*Error\b.*)?(SyntaxError\b(?!.*JSON)|error TS\d|Transform failed|Parse failure"
    r"|Failed to parse source|PARSE_ERROR)"
)


def _load_at_start(request: Request, script: Path, arguments: list[str]) -> None:
    """Have each Node process of a run call a copy of a script, which has its neighbours too."""
    # A project's coverage and compilers skip whatever is in a folder of this name.
    copy = request.scratch / "node_modules" / script.stem
    if copy.exists():  # A command may start several of these runners.
        return
    copy.mkdir(parents=True)
    for file in script.parent.glob("*.cjs"):
        shutil.copyfile(file, copy / file.name)
    loader = copy / "load.cjs"
    loader.write_text(f'require("./{script.name}")(...{json.dumps(arguments)});\n')
    request.extend("NODE_OPTIONS", f"--require {json.dumps(str(loader), ensure_ascii=False)}")


class _NodeRunner(Runner):
    """A runner into which Node loads our hook, `inside/preload.cjs`.

    An id is `path > suite > test`.
    """

    hook = "NODE_OPTIONS"
    interpreter = "node"
    title_flags: Words = ("--testNamePattern", "-t")  # these choose tests, and we use the first
    records = Detail.FUNCTIONS

    def prepare(self, request: Request) -> None:
        # Turborepo hides most variables from a task, but not this one. So the hook is loaded
        # from the run's own folder, where it finds the request.
        _load_at_start(request, INSIDE / "preload.cjs", [str(request.scratch)])
        # Even a forced task writes to the cache, and its output may be from a swapped-in tree.
        request.env["TURBO_CACHE_DIR"] = str(request.scratch / "turbo")

    def record(self, request: Request, recording: RecordingRequest) -> None:
        folder = str(recording.folder)
        if recording.overlay:
            _load_at_start(request, _RECORDER / "overlay-start.cjs", [folder])
            request.env.update(_NO_CACHES)
        if _wants_counts(recording):
            _load_at_start(request, _RECORDER / "recorder.cjs", [folder, self.name])
            statements.declare(recording, SUFFIXES, SYNTAX, statements.in_javascript)
        request.flags += self._recording_flags(recording)

    def _recording_flags(self, recording: RecordingRequest) -> list[str]:
        """Return the flags that the runner needs for a recording."""
        return []

    def convert(self, request: Request, recording: RecordingRequest, run: Run) -> None:
        """Tell an overlay that does not compile from a wrong result, if a test was loading it."""
        if not recording.overlay:
            return
        for test, failure in run.failed.items():
            if not failure.is_assertion and _DOES_NOT_COMPILE.search(failure.message):
                run.failed[test] = Failure(FailureKind.SYNTAX, failure.message)

    def takes(self, text: str) -> bool:
        imported = _IMPORTS_RUNNER.search(text)
        return imported is None or imported[1] == self.name

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        return (*words, *self._title_filter(launch, tests))

    def is_asked_for(self, words: Sequence[str], test: str) -> bool:
        filters = [word for word in words if word.startswith(f"{self.title_flags[0]}=")]
        _path, *titles = test.split(" > ")
        # A subtest is chosen by its parent's title.
        own = [_title_pattern(" > ".join(titles[: n + 1])) for n in range(len(titles))]
        return all(any(pattern in word for pattern in own) for word in filters)

    def read(self, run: Run, report: str, output: str) -> None:
        self._read_report(run, report)
        distinct_passes = set(run.passed) - set(run.failed)
        run.namesakes = len(run.passed) - len(distinct_passes)

    def _read_report(self, run: Run, report: str) -> None:
        reports.record_json_lines(run, report)

    def _title_filter(self, launch: Launch, tests: Sequence[str]) -> Words:
        """Return the flag that chooses the tests with these ids, if one can."""
        if _flag_names(launch).intersection(self.title_flags):
            return ()  # the command has a filter of its own
        patterns = []
        for test in tests:
            _path, _, titles = test.partition(" > ")
            if not titles or "<temp>" in titles:  # an id has that in place of a temporary path
                return ()
            patterns.append(_title_pattern(titles))
        alternatives = "|".join(dict.fromkeys(patterns))
        return (f"{self.title_flags[0]}={alternatives}",)

    def _add_flags(self, request: Request, *flags: str) -> None:
        """Have the flags added as the runner starts, however deep in scripts that is."""
        launch = request.launch
        request.flags = list(flags)
        if launch.route is Route.HOOK:
            return
        ends_its_options = bool(launch.words) and launch.words[-1] == "--"
        if request.words and not ends_its_options:
            request.add("--no-color", first=True)  # or a last `--silent` would swallow a path
        if not launch.hooked:
            request.add(*flags)


class Jest(_NodeRunner):
    name = "jest"
    starts = r"jest(\.js)?|react-scripts test"
    hook_undoes = "-[uof]|--(update(Snapshot)?|only(Changed|Failures)|changed(Since)?|lastCommit)"

    def ask(self, request: Request) -> None:
        request.choose(SUFFIXES)
        _escape_paths(request, _SPECIAL_IN_REGEX, r"\\\g<0>")  # with a backslash before each
        flags = ["--json", f"--outputFile={request.report}", "--ci"]
        # ts-jest caches a file's type check, even when an indirect import changes.
        manifests = {"package.json", join_path(request.launch.folder, "package.json")}
        if any("ts-jest" in read_project_file(request.launch.root, path) for path in manifests):
            flags.append("--no-cache")
        self._add_flags(request, *flags)

    def _read_report(self, run: Run, report: str) -> None:
        jest_report.read(run, report)

    def _recording_flags(self, recording: RecordingRequest) -> list[str]:
        # With --no-cache, Jest would still write to its cache.
        return [f"--cacheDirectory={recording.folder / 'jest'}"] if recording.overlay else []


class Vitest(Jest):
    name = "vitest"
    starts = r"vitest(\.mjs)?"

    def ask(self, request: Request) -> None:
        request.choose(SUFFIXES)
        flags = ["--run", "--reporter=default", "--reporter=json"]
        flags.append(f"--outputFile.json={request.report}")
        if not request.launch.hooked:
            flags.append(f"--reporter={request.inside('vitest.cjs')}")
            if "run" in request.launch.words or "--run" in request.launch.words:
                flags.remove("--run")
        self._add_flags(request, *flags)

    def _recording_flags(self, recording: RecordingRequest) -> list[str]:
        flags = []
        if _wants_counts(recording):
            flags.append(f"--reporter={_RECORDER / 'vitest-reporter.cjs'}")
        if recording.overlay:
            flags.append(f"--reporter={_RECORDER / 'vitest-overlay.cjs'}")
            # Coverage loads files that no test did, and copies their text into its report.
            flags.append("--coverage.enabled=false")
        return flags


class Mocha(_NodeRunner):
    name = "mocha"
    starts = r"_?mocha(\.js)?"
    title_flags = ("--grep", "-g", "--fgrep", "-f")

    def ask(self, request: Request) -> None:
        request.choose(SUFFIXES)
        self._add_flags(request, f"--reporter={request.inside('mocha.cjs')}", "--no-bail")


class NodeTest(_NodeRunner):
    name = "node:test"
    aliases = ("node",)
    starts = r"(node|tsx) (.* )?--test"
    title_flags = ("--test-name-pattern",)
    shim_drops = "--test-update-snapshots|--watch"

    def route(self, launch: Launch) -> Route:
        """Use the hook only if it is needed, and only if each test file gets its own process."""
        may_share_a_process = any("isolation" in word for word in launch.words)
        if launch.route is Route.HOOK and (launch.bare or may_share_a_process):
            return Route.ARGUMENTS if launch.passes_arguments else Route.NONE
        return launch.route

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """Narrow by the outermost title, since a subtest runs only if its parent does."""
        if launch.operands or not launch.passes_arguments:
            return words  # Node reads its own options, and only those before the first path
        outermost = []
        for test in tests:
            path_and_first_title = test.split(" > ")[:2]
            outermost.append(" > ".join(path_and_first_title))
        return (*self._title_filter(launch, outermost), *words)

    def ask(self, request: Request) -> None:
        launch = request.launch
        request.choose(SUFFIXES)
        # Since Node 21, a path is a glob. npm would let the shell undo an escape, but it quotes a
        # `?`.
        looks_like_glob = any(_SPECIAL_IN_GLOB.search(word) for word in request.words)
        if looks_like_glob and not _NODE_BEFORE_21.match(process.ask("node --version")):
            _escape_paths(request, _SPECIAL_IN_GLOB, "?")
        if launch.route is Route.HOOK and launch.passes_arguments:
            request.arguments = request.words
            request.words = []
        flags = self._reporter_flags(request)
        if launch.apart:
            request.add(*flags, first=True)
        else:
            request.extend("NODE_OPTIONS", " ".join(flags))

    def _reporter_flags(self, request: Request) -> list[str]:
        """Return the flags that add our reporter, and keep one that a person can read."""
        given_flags = _flag_names(request.launch)
        reporter = request.inside("node.cjs")
        if not request.launch.apart:
            reporter = Path(reporter).as_uri()
        flags = [f"--test-reporter={reporter}"]
        if "--test-reporter" not in given_flags:
            flags.append("--test-reporter=spec")
        # Node wants as many destinations as reporters, counting the command's own.
        flags.append("--test-reporter-destination=stdout")
        if "--test-reporter-destination" not in given_flags:
            flags.append("--test-reporter-destination=stdout")
        return flags


def _wants_counts(recording: RecordingRequest) -> bool:
    """Say whether a recording needs V8 to count what runs."""
    return recording.wants_functions or any(path.endswith(SUFFIXES) for path in recording.lines)


def _flag_names(launch: Launch) -> set[str]:
    """Return the command's words, each without any `=value`."""
    return {word.partition("=")[0] for word in launch.words}


def _title_pattern(titles: str) -> str:
    """Return a pattern for `suite > test` that no shell or wrapper on the way can misread.

    Punctuation becomes `.`. Other characters and the separator between titles become `.+`.
    """
    pattern = _ASCII_PUNCTUATION_OR_SPACE.sub(".", titles.replace(" > ", "\n"))
    return _NOT_PRINTABLE_ASCII.sub(".+", pattern) + "$"


def _escape_paths(request: Request, special: re.Pattern[str], replacement: str) -> None:
    """Escape special characters in the paths, for a runner that treats a path as a pattern."""
    words = []
    for word in request.words:
        words.append(special.sub(replacement, word) if request.is_file(word) else word)
    request.words = words
