"""Adds the recorder to a Go build, and converts the logs that it writes into events.

With `-overlay`, Go compiles copies of the project's files in which each function has a probe, and
finds the recorder in a virtual folder of the module. Go's coverage cannot do this job: it gives one
profile per process, and would affect plugins and the project's own coverage.
"""

from __future__ import annotations

import json
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rolling.languages import go_probes
from rolling.languages.go_probes import Addition, Insertion, Probe
from rolling.languages.launch import INSIDE, Request
from rolling.languages.recorders import Event, RecordingRequest
from rolling.languages.source import Syntax, blanked

_RECORDER_FOLDER = "_rolling"  # `./...` skips a folder whose name begins with an underscore
_PROBES_FILE = "go-probes.json"
# Go accepts each of these flags once, so ours would override the project's.
_TAKEN_FLAG = re.compile(r"(^|\s|=[\"']?)--?(overlay|toolexec)\b")
_MARK = re.compile(r"(?m)^mark (\d+)\n")
_MODULE_PATH = re.compile(r'(?m)^module\s+"?([^\s"]+)')
_NOT_THE_PROJECTS = re.compile(r"(^|/)(vendor|testdata)/")


class _Module(NamedTuple):
    folder: str
    import_path: str


def has_own_flags(words: Sequence[str]) -> bool:
    """Say whether a command has an `-overlay` or a `-toolexec`, which leaves no way in."""
    return bool(_TAKEN_FLAG.search(" ".join(words)))


class _Build:
    """The copies of the project's files that one run compiles, and the probes in them."""

    def __init__(self, recording: RecordingRequest, scratch: Path, syntax: Syntax) -> None:
        self._recording = recording
        self._scratch = scratch
        self._syntax = syntax
        self._root = recording.root.resolve()
        self._recorded: set[str] = set()
        if recording.wants_functions:
            self._recorded = {*recording.sources, *recording.helpers, *recording.tests}
        self.probes: list[Probe] = []
        self.marks: list[Event] = []  # the event for each number that `Mark` may be given
        # These go by the full path of the file in the tree.
        self.replacements: dict[str, str] = {}
        self.insertions: dict[str, list[Insertion]] = {}
        self.overlaid: dict[str, str] = {}  # a copy of the overlay's text, with no probes
        self.recorders: set[str] = set()
        for path in sorted({*self._recorded, *recording.overlay, *recording.lines}):
            module = path.endswith(".go") and _module_of(self._root, path)
            if module and not _NOT_THE_PROJECTS.search(path):
                self._add(path, module)

    def _add(self, path: str, module: _Module) -> None:
        file = str(self._root / path)
        text = self._recording.text(path)
        if path in self._recording.overlay:
            text += "\n"  # The last probe needs a line of its own.
            self.overlaid[file] = self._copy("plain", path, text)
            self.replacements[file] = self.overlaid[file]
        code = blanked(text, self._syntax)
        recorder = f"{module.import_path}/{_RECORDER_FOLDER}"
        found = go_probes.insertions(text, code, recorder, self._additions(path, text, code))
        if found:
            self.replacements[file] = self._copy("overlay", path, go_probes.inserted(text, found))
            self.insertions[file] = found
            self.recorders.add(str(self._root / module.folder / _RECORDER_FOLDER / "recorder.go"))

    def _additions(self, path: str, text: str, code: str) -> list[Addition]:
        additions = []
        if path in self._recorded:
            additions += go_probes.for_functions(path, text, code, self.probes)
        if path in self._recording.overlay:
            additions.append(go_probes.for_loading(path, text, self.marks))
        if path in self._recording.lines:
            lines = self._recording.lines[path]
            additions += go_probes.for_lines(path, text, code, lines, self.marks)
            statements = list(go_probes.statements_of(text, code))
            self._recording.add(
                [{"statements": path, "lines": statements}, {"executed": path, "lines": []}]
            )
        return additions

    def _copy(self, folder: str, path: str, text: str) -> str:
        copy = self._scratch / folder / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text.encode("utf-8", "surrogateescape"))
        return str(copy)


def load(request: Request, recording: RecordingRequest, syntax: Syntax) -> None:
    """Write the overlay, and have the run use it."""
    takes_our_flags = request.launch.reached and request.launch.seen and not request.launch.apart
    if not takes_our_flags or has_own_flags([*request.given, request.env["GOFLAGS"]]):
        return
    build = _Build(recording, request.scratch, syntax)
    recorders = dict.fromkeys(sorted(build.recorders), str(INSIDE / "go/recorder.go"))
    overlay = request.scratch / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {**build.replacements, **recorders}}))
    plan = request.scratch / "cover.json"
    steps = {"insertions": build.insertions, "overlaid": build.overlaid, "recorders": [*recorders]}
    plan.write_text(json.dumps(steps))
    (recording.folder / _PROBES_FILE).write_text(json.dumps([build.probes, build.marks]))

    wrapper = ["sh", str(INSIDE / "go/toolexec.sh"), sys.executable, str(plan)]
    toolexec = " ".join(f'"{word}"' for word in wrapper)
    # These are not in GOFLAGS, which would give them to the command's linters and builds too. Vet
    # is off because it has to enter each package's folder, and the recorder's is not there.
    request.add(f"-overlay={overlay}", f"-toolexec={toolexec}", "-vet=off")
    request.env["ROLLING_GO_FUNCTIONS"] = str(len(build.probes))
    request.env["ROLLING_GO_MARKS"] = str(len(build.marks))
    # Through a symlink, Go would see paths that do not match the overlay's.
    request.env["PWD"] = str(recording.root.resolve())


def _read(file: Path) -> str:
    """Return a file's text with every byte kept, or nothing if there is no such file."""
    try:
        return file.read_bytes().decode("utf-8", "surrogateescape")
    except OSError:
        return ""


def _module_of(root: Path, path: str) -> _Module | None:
    """Return the module that the nearest go.mod above a file declares."""
    for folder in PurePosixPath(path).parents:
        declared = _MODULE_PATH.search(_read(root / folder / "go.mod"))
        if declared:
            return _Module(str(folder), declared[1])
    return None


@dataclass
class _Test:
    """What a log says of one test, or of all that ran outside the tests."""

    file: str = ""
    name: str = ""
    seconds: float = 0
    reached: list[Probe] = field(default_factory=list)
    children: list[_Test] = field(default_factory=list)  # a suite's methods, or the top-level tests


def convert(recording: RecordingRequest) -> None:
    """Write events for the logs of a run, and remove those, since another run may follow."""
    for log in sorted(recording.folder.glob("*.golog")):
        probes, marks = json.loads((recording.folder / _PROBES_FILE).read_text())
        recording.add(marks[int(number)] for number in _MARK.findall(_read(log)))
        recording.add(_events(recording.root, _read_log(log, probes)))
        log.unlink()


def _read_log(log: Path, probes: list[tuple[str, int, str]]) -> _Test:
    """Return what ran outside the tests of one process, with those tests as its children."""
    tests = {"0": _Test()}
    for line in _read(log).splitlines():
        with suppress(ValueError, KeyError):  # A full disk may cut a line short, or lose one.
            kind, number, *values = line.split(" ")
            if kind == "begin":
                parent, function, name = values
                tests[number] = _Test(Probe(*probes[int(function)]).path, name)
                tests[parent].children.append(tests[number])
            elif kind == "reach":
                [function] = values
                tests[number].reached.append(Probe(*probes[int(function)]))
            elif kind == "end":
                [seconds] = values
                tests[number].seconds = float(seconds)
    return tests["0"]


def _events(root: Path, outside: _Test) -> Iterator[Event]:
    """Yield the events of one package's process."""
    if not outside.children:
        return
    package = _package_of(root, outside.children[0].file)
    # Each package has its own start-up, so report that as a fixture of its files only.
    yield from _fixture_events(outside)
    for test in outside.children:
        if test.children:
            yield from _fixture_events(test)
        for each in (test, *test.children):
            about = {"file": each.file, "test": f"{package}::{each.name}"}
            if not each.children:
                for function in each.reached:
                    yield {**about, "part": "own", "function": function}
            in_methods = sum(method.seconds for method in each.children)
            yield {**about, "seconds": max(0, each.seconds - in_methods)}


def _fixture_events(around: _Test) -> Iterator[Event]:
    """Yield what ran around some tests, as a fixture of each file that has one of them."""
    for file in sorted(_files(around)):
        for function in around.reached:
            yield {"file": file, "part": "fixture", "function": function}


def _files(test: _Test) -> set[str]:
    """Return the files of a test and of all those that it ran."""
    files = {test.file} if test.file else set()
    for child in test.children:
        files.update(_files(child))
    return files


def _package_of(root: Path, path: str) -> str:
    """Return the import path of the package that a file is in."""
    module = _module_of(root, path) or _Module(".", "")
    folder = PurePosixPath(path).parent.relative_to(module.folder)
    return posixpath.normpath(f"{module.import_path}/{folder}")
