"""Chooses the wrong versions of a reference that are worth running, and safe to run."""

from __future__ import annotations

from itertools import chain, zip_longest

from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages import wrong_versions
from rolling.languages.codebase import Codebase
from rolling.languages.wrong_versions import Defect, WrongVersion
from rolling.recording.model import path_of

_DEEPEST_CALLEE = 3


def is_lazy(version: WrongVersion) -> bool:
    """Say whether a version does none of the function's work."""
    return version.defect in (Defect.EMPTY, Defect.CONSTANT)


def of_reference(repo: Codebase, start: Start) -> list[WrongVersion]:
    """Return wrong versions of the code that the learner is to write, the most telling first."""
    if start.function:
        path = path_of(start.function)
        code = Code(repo, start.green, [path])
        [target] = [each for each in code.targets(path) if each.pointer == start.function]
        return _of_function(repo, start, code, target)

    changed = list(trees.changes(repo, start.red, start.green))
    code = Code(repo, start.green, changed)
    by_function = []
    for path in code.paths:
        lines = set(chain.from_iterable(trees.hunks(repo, start.red, start.green, path)))
        for target in code.targets(path):
            if lines.intersection(_lines_of(target)):
                versions = _of_function(repo, start, code, target)
                by_function.append(_about_change(versions, target, lines))
    # Each function gets a version run before any gets a second.
    by_function.sort(key=len, reverse=True)
    return list(filter(None, chain.from_iterable(zip_longest(*by_function))))


def _about_change(
    versions: list[WrongVersion], target: Target, changed: set[int]
) -> list[WrongVersion]:
    """Return the versions that get a change wrong, and not the code that was already there."""
    small = [each for each in versions if each.line in changed and not is_lazy(each)]
    empty = [each for each in versions if each.defect is Defect.EMPTY]
    is_new = changed.issuperset(_lines_of(target))
    # The empty body is also all that can be tried where there is no overlay, so it stays, last.
    return empty + small if is_new else small + empty


def _of_function(repo: Codebase, start: Start, code: Code, target: Target) -> list[WrongVersion]:
    entry = trees.entries(repo, start.green, [target.path])[target.path]
    text = trees.exact_text(repo, entry)
    versions = wrong_versions.of_function(target.path, text, target.function.symbol)
    if _calls_danger(code, target):
        return list(filter(is_lazy, versions))
    return versions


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
