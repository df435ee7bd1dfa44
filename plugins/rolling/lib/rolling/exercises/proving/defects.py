"""Chooses the wrong versions of a reference that are worth running, and safe to run."""

from __future__ import annotations

import re
from itertools import chain, zip_longest

from rolling import languages
from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages import wrong_versions
from rolling.languages.codebase import Codebase
from rolling.languages.source import IDENTIFIER, blanked
from rolling.languages.wrong_versions import Defect, WrongVersion
from rolling.languages.wrong_versions.dialect import QUIET_CALL
from rolling.languages.wrong_versions.original import inline_code
from rolling.recording.model import path_of

_DEEPEST_CALLEE = 3


def is_lazy(version: WrongVersion) -> bool:
    """Say whether a version does none of the function's work."""
    return version.defect in (Defect.EMPTY, Defect.CONSTANT)


class WantedCode:
    """The part of a reference that the learner is to write: a function, or a change's lines."""

    def __init__(self, repo: Codebase, start: Start) -> None:
        self._repo = repo
        self._start = start
        self.lines: dict[str, list[int]] = {}  # by path, in the green tree
        self._targets: list[Target] = []
        changed = trees.changes(repo, start.red, start.green)
        paths = [path_of(start.function)] if start.function else list(changed)
        self._code = Code(repo, start.green, paths)
        for path in self._code.paths:
            hunks = set(chain.from_iterable(trees.hunks(repo, start.red, start.green, path)))
            for target in self._code.targets(path):
                own = set(_lines_of(target))
                is_wanted = target.pointer == start.function if start.function else own & hunks
                if is_wanted:
                    self._targets.append(target)
                    lines = own if start.function else own & hunks
                    self.lines[path] = sorted(lines.union(self.lines.get(path, [])))

    @property
    def functions(self) -> list[str]:
        return [target.pointer for target in self._targets]

    def wrong_versions(self) -> list[WrongVersion]:
        """Return its wrong versions, the most telling first."""
        by_function = []
        for target in self._targets:
            versions = self._versions_of(target)
            if not self._start.function:
                versions = _about_change(versions, target, set(self.lines[target.path]))
            by_function.append(versions)
        # Each function gets a version run before any gets a second.
        by_function.sort(key=len, reverse=True)
        return list(filter(None, chain.from_iterable(zip_longest(*by_function))))

    def _versions_of(self, target: Target) -> list[WrongVersion]:
        entry = trees.entries(self._repo, self._start.green, [target.path])[target.path]
        text = trees.exact_text(self._repo, entry)
        versions = wrong_versions.of_function(target.path, text, target.function.symbol)
        if _calls_danger(self._code, target):
            return list(filter(is_lazy, versions))
        return versions

    def without_logging(self, path: str, lines: list[int]) -> list[int]:
        """Return those of a file's lines that do more than log, print or assert."""
        text = next(each.text for each in self._targets if each.path == path).split("\n")
        return [line for line in lines if not re.match(QUIET_CALL, text[line - 1].strip())]

    def describe_dropped(self, path: str, line: int) -> str:
        """Describe the version that lacks one of its lines, with the line above to place it."""
        around = [each for each in self._targets if each.path == path and line in _lines_of(each)]
        target = around[-1]
        lines = target.text.split("\n")
        before = blanked("\n".join(lines[: line - 1]), languages.of(path).syntax)
        # A comment or a lone bracket would say nothing of where the line is.
        last_word = max((word.start() for word in IDENTIFIER.finditer(before)), default=0)
        above = inline_code(lines[target.text.count("\n", 0, last_word)].strip())
        dropped = inline_code(lines[line - 1].strip())
        return f"in `{target.function.symbol}`, {dropped} after {above} is left out"


def _about_change(
    versions: list[WrongVersion], target: Target, changed: set[int]
) -> list[WrongVersion]:
    """Return the versions that get a change wrong, and not the code that was already there."""
    small = [each for each in versions if each.line in changed and not is_lazy(each)]
    empty = [each for each in versions if each.defect is Defect.EMPTY]
    is_new = changed.issuperset(_lines_of(target))
    # The empty body is also all that can be tried where there is no overlay, so it stays, last.
    return empty + small if is_new else small + empty


def _calls_danger(code: Code, target: Target) -> bool:
    """Say whether a function leads to one that deletes, starts a process or uses the network.

    This reads the source, since the call that no test makes is the one that a turned guard would.
    """
    seen = {target.pointer}
    callers = [target]
    for _ in range(_DEEPEST_CALLEE):
        callees = {each.pointer: each for caller in callers for each in code.callees(caller)}
        callers = [callee for pointer, callee in callees.items() if pointer not in seen]
        seen.update(callees)
        for callee in callers:
            if wrong_versions.is_dangerous(callee.path, callee.text, callee.function.symbol):
                return True
    return False


def _lines_of(target: Target) -> range:
    start, end = target.function.body
    first = target.text.count("\n", 0, start) + 1
    return range(first, first + target.text[start:end].rstrip().count("\n") + 1)
