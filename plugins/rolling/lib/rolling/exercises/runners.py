"""The names by which `rolling.languages` is still imported."""

from collections.abc import Callable, Iterable

from rolling import languages
from rolling.exercises.model import Command
from rolling.languages import running
from rolling.languages.results import Failure, Run

__all__ = ["Command", "Failure", "Run", "detect", "run", "select", "without"]

detect: Callable[..., "str | None"] = running.detect
run: Callable[..., Run] = running.run
select: Callable[..., list[tuple[str, tuple[str, ...]]]] = running.select


def without(path: str, text: str, test_ids: Iterable[str]) -> str:
    return languages.of(path).without(path, text, test_ids)
