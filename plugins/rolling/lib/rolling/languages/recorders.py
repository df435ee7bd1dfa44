"""The contract between the toolkit and a recorder, which runs inside a project's tests.

A recorder is a source file under `inside/`, which its runner's `record` has loaded into the tests.
It installs nothing, writes nothing in the tree and changes no test's result. The variable
`ROLLING_RECORDING` names a folder, in which `wanted.json` says what to record:

    root     the repository's real path
    sources  the project's own source files, as paths from the root
    helpers  its other code, such as tests and fixtures, whose functions are no steps of a run
    calls    false to record which functions each test reaches, and true to record every call
    only     the id of the one test whose calls are wanted, or nothing for every test that runs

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
source functions. A value is text, which shows plain data as it is and anything else as `<Type>`.

    {"call": ID, "parent": ID, "function": F, "args": {NAME: VALUE}}
    {"call": ID, "returns": VALUE}
    {"call": ID, "raises": true}
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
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
    # For Go, the text to compile in place of a file's own, by its path.
    overlay: Mapping[str, str] = field(default_factory=dict)

    def write(self) -> None:
        """Leave the request where the recorder reads it."""
        wanted = {
            "root": str(self.root.resolve()),
            "sources": self.sources,
            "helpers": self.helpers,
            "calls": self.calls,
            "only": self.only,
        }
        (self.folder / "wanted.json").write_text(json.dumps(wanted))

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
