"""The stored record of a test file. A function is written `PATH#SYMBOL` throughout."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.records import Record


def path_of(function: str) -> str:
    """Return the file of a function. Given a path alone, return that."""
    return function.rpartition("#")[0] or function


def symbol_of(function: str) -> str:
    """Return a function's name with its class, and without its file."""
    return function.rpartition("#")[2]


def name_of(function: str) -> str:
    """Return a function's own name, without its file or its class."""
    return symbol_of(function).rpartition(".")[2]


@dataclass(frozen=True)
class RecordedTest:
    """One test, or a whole file whose recorder cannot tell its tests apart."""

    id: str  # the runner's id for the test, or empty for a whole file
    seconds: float
    # Maps each function that the test reached to its first caller, or to "" if that was the test.
    # The keys are in order of first call, so a caller always comes before its callees.
    callers: dict[str, str]
    failed: bool = False

    def depths(self) -> dict[str, int]:
        """Return each function's call depth. A function that the test calls directly has 0."""
        depths = {"": -1}
        for function, caller in self.callers.items():
            depths[function] = depths[caller] + 1
        del depths[""]
        return depths

    def path_to(self, function: str) -> list[str]:
        """Return the calls that lead from the test to a function, ending with that function."""
        path = []
        while function:
            path.append(function)
            function = self.callers[function]
        return path[::-1]


@dataclass(frozen=True)
class RecordedFile(Record):
    """What a test file reached, in all of its tests together."""

    path: str
    detail: str  # a value of `Detail`
    test_count: int
    seconds: float  # the total time of its tests
    start_seconds: float  # the runner's start-up and shutdown time in that run
    functions: dict[str, int]  # called by the tests themselves, each with its smallest call depth
    fixtures: list[str]  # functions called during test setup and teardown
    startup: list[str]  # functions called before any test, as during an import
    digests: dict[str, str]  # content digests of the test file and of each file that it reached
    problem: str  # why the record may be incomplete, such as a failed test
    made_at: float  # by `time.time`
    # The time limit in seconds, if the run timed out. A longer limit triggers a new recording.
    stopped_after: float
    size: int  # the bytes of the tests that ran, used to estimate the time of unrecorded files
    is_sample: bool = False  # only some of its tests were run
