"""The contract between the toolkit and a recorder, which runs inside a project's tests.

A recorder is a source file under `inside/`, which its runner's `record` has loaded into the tests.
It installs nothing, writes nothing in the tree and changes no test's result. The variable
`ROLLING_RECORDING` names a folder, in which `wanted.json` says what to record:

    root     the repository's real path
    sources  the project's own source files, as paths from the root
    helpers  its other code, such as tests and fixtures, whose functions are no steps of a run
    calls    false to record which functions each test reaches, and true to record every call
    only     the id of the one test whose calls are wanted, or nothing for every test that runs
    tests    the test files that the run is for
    overlay  the text to load in place of a file's own, by its path
    lines    the numbers of the lines to watch, by the path of their file

With no sources and no helpers, no test is followed and no function is recorded.

The recorder adds events to files named `*.jsonl` in that folder, as one JSON object to a line. A
function in an event is `[path, line, name]`, with a path from the root and any line of its
definition. Where the line is not known it is null, and the name decides.

    {"file": PATH, "test": ID, "part": PART, "function": F, "caller": F}
        A test has reached a function of a source or a helper. The `part` is "own", "fixture" or
        "startup", and an event of the start-up needs no file or test. The `caller` is the nearest
        source function on the stack, or null. A recorder that cannot see callers leaves it out.
    {"file": PATH, "test": ID, "seconds": N}
        A test has ended. Its id is the one that the runner's `read` gives it. A recorder that
        cannot tell the tests of a file apart leaves `test` out of both kinds of event.

Where `calls` is wanted, a recorder that can see them writes these for the tests' own calls of
source functions. A value is text, which shows plain data as it is and anything else as `<Type>`,
or with a few plain fields as `<Type name=VALUE>`.

    {"call": ID, "parent": ID, "function": F, "args": {NAME: VALUE}}
    {"call": ID, "returns": VALUE}
    {"call": ID, "raises": true}

The text of an overlay may be wrong on purpose, and so dangerous. It is loaded only by the process
that runs the tests and by those that it starts, and never by another step of the command. It is
written to no cache that another run reads, and no cached copy of the real file is used for it.

    {"overlaid": PATH}
        The text was loaded. Without this event, the run says nothing about the text.
    {"uncompiled": PATH, "message": TEXT}
        The text does not compile. `running.run` adds that to the run's errors.

A line is unrun if it begins a statement and nothing executed it, not even an import.

    {"statements": PATH, "lines": [N]}
        No other watched line of the file begins a statement. The runner's `record` may write this
        too, and a line counts only if every such event has it.
    {"executed": PATH, "lines": [N]}
        These lines were executed. An empty list says that the file is being watched, and null says
        that it was loaded in a way that hides its lines.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling.records import StrEnum

VARIABLE = "ROLLING_RECORDING"

Event = dict[str, Any]


class Detail(StrEnum):
    """How much is known of what a test does."""

    CALLS = "calls"  # which function called which
    FUNCTIONS = "functions"  # which functions ran. Their order is read from the source
    GUESS = "guess"  # nothing was recorded, so we guess from names and imports


@dataclass(frozen=True)
class RecordingRequest:
    """What to record in one run. Paths are from the repository's root."""

    folder: Path  # outside the tree, and empty before the run
    root: Path
    sources: list[str]
    helpers: list[str]
    tests: list[str]  # the test files that the run is for
    calls: bool = False
    # The id of the one test to trace. A runner that selects tests by title may run others too.
    only: str = ""
    # The text that the tests load in place of a file's own, by its path.
    overlay: Mapping[str, str] = field(default_factory=dict)
    # The lines that `unrun` is to answer for, by the path of their file.
    lines: Mapping[str, Collection[int]] = field(default_factory=dict)

    @property
    def wants_functions(self) -> bool:
        return bool(self.sources or self.helpers)

    def write(self) -> None:
        """Leave the request where the recorder reads it."""
        wanted = {
            "root": str(self.root.resolve()),
            "sources": self.sources,
            "helpers": self.helpers,
            "calls": self.calls,
            "only": self.only,
            "tests": self.tests,
            "overlay": dict(self.overlay),
            "lines": {path: sorted(numbers) for path, numbers in self.lines.items()},
        }
        (self.folder / "wanted.json").write_text(json.dumps(wanted))

    def text(self, path: str) -> str:
        """Return the text that the tests are to load, with every byte kept. It may be empty."""
        if path in self.overlay:
            return self.overlay[path]
        try:
            return (self.root / path).read_bytes().decode("utf-8", "surrogateescape")
        except OSError:
            return ""

    def add(self, events: Iterable[Event]) -> None:
        """Add events that the toolkit has worked out for a recorder."""
        with (self.folder / "toolkit.jsonl").open("a") as file:
            file.writelines(json.dumps(event) + "\n" for event in events)

    def clear(self) -> None:
        """Forget the events so far, since the run is to be made again."""
        for file in self.folder.glob("*.jsonl"):
            file.unlink()

    def events(self) -> Iterator[Event]:
        """Yield the events that the run has left."""
        for file in sorted(self.folder.glob("*.jsonl")):
            with file.open("rb") as lines:
                for line in lines:
                    with suppress(ValueError):  # A process may be killed in the middle of a line.
                        yield json.loads(line)

    def overlaid(self) -> set[str]:
        """Return the paths whose text in `overlay` was really loaded."""
        return {event["overlaid"] for event in self.events() if "overlaid" in event}

    def compile_errors(self) -> dict[str, str]:
        """Return what the compiler said of each text in `overlay` that it refused, by path."""
        refusals = [event for event in self.events() if "uncompiled" in event]
        return {event["uncompiled"]: event["message"] for event in refusals}

    def watched(self) -> set[str]:
        """Return the paths of `lines` that a recorder could see. Nothing is known of the others."""
        return set(self._unrun_by_watched_path())

    def executed(self, path: str) -> set[int]:
        """Return the lines of a watched file that were seen to be executed."""
        lines: set[int] = set()
        for event in self.events():
            if event.get("executed") == path:
                lines.update(event["lines"] or ())
        return lines

    def unrun(self) -> dict[str, list[int]] | None:
        """Return those of `lines` that begin a statement and that no run so far has executed.

        A file that has none is left out. Return None if no file's lines could be seen.
        """
        by_path = self._unrun_by_watched_path()
        if self.lines and not by_path:
            return None
        return {path: sorted(numbers) for path, numbers in by_path.items() if numbers}

    def _unrun_by_watched_path(self) -> dict[str, set[int]]:
        left = {path: set(numbers) for path, numbers in self.lines.items()}
        watched = set()
        hidden = set()
        for event in self.events():
            if event.get("statements") in left:
                left[event["statements"]].intersection_update(event["lines"])
            elif event.get("executed") in left and event["lines"] is None:
                hidden.add(event["executed"])
            elif event.get("executed") in left:
                watched.add(event["executed"])
                left[event["executed"]].difference_update(event["lines"])
        return {path: left[path] for path in sorted(watched - hidden)}
