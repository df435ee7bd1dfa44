"""What is kept of a recorded test file. A function is written `PATH#SYMBOL` throughout."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.records import Record


def path_of(function: str) -> str:
    """Return the file of a function. Given a path alone, return that."""
    return function.rpartition("#")[0] or function


def name_of(function: str) -> str:
    """Return a function's own name, without its file or its class."""
    return function.rpartition("#")[2].rpartition(".")[2]


@dataclass(frozen=True)
class RecordedTest:
    """One test, or a whole file whose recorder cannot tell its tests apart."""

    id: str  # as its runner names it. For a whole file it is empty
    seconds: float
    # The functions that the test itself reached, in the order of their first calls. Each has the
    # function that made that call, which is earlier in the order, or "" if the test made it.
    callers: dict[str, str]
    failed: bool = False

    def depths(self) -> dict[str, int]:
        """Return how many of the project's functions stand between the test and each function."""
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
    seconds: float  # what its tests took
    start_seconds: float  # what the runner took besides, in the run that recorded it
    functions: dict[str, int]  # reached by the tests themselves, each with its least depth
    fixtures: list[str]  # reached as they were set up and torn down
    startup: list[str]  # reached before any test, as in an import
    digests: dict[str, str]  # of this file, and of each that it reached
    problem: str  # why its tests may reach more than this, as when one of them failed
    made_at: float  # by `time.time`
    # If its run was stopped, the seconds that it had. It is recorded again once it can have more.
    stopped_after: float
    size: int  # of its text, by which the time of a file that is not recorded is estimated
