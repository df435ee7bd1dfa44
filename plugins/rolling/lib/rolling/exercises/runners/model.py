"""A command, and what came of running it."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Failure:
    kind: str  # behaviour, name, import, syntax or environment
    message: str
    names: list[str] = field(default_factory=list)  # what the message says is missing


@dataclass
class Run:
    """Skipped tests, expected failures and tests never reached are neither passed nor failed."""

    line: str  # as a person would type it
    code: int
    timed_out: bool
    output: str
    passed: list[str] = field(default_factory=list)
    failed: dict[str, Failure] = field(default_factory=dict)
    errors: list[Failure] = field(default_factory=list)  # what did not load, compile or start
    named: bool = False  # the runner's own report was read, even if it names no test
    skipped: list[str] = field(default_factory=list)  # with the expected failures

    def unreadable(self, why: object) -> None:
        if not self.timed_out:
            self.errors.append(Failure("environment", f"Its report could not be read: {why}."))

    @property
    def troubles(self) -> list[str]:
        """What went wrong, in a form that can be compared with another run."""
        return [*self.failed, *(error.message for error in self.errors)]
