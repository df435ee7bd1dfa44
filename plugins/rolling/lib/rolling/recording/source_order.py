"""Putting functions that ran in order by reading their source, where a recorder gives no order."""

from __future__ import annotations

from rolling.languages.source import IDENTIFIER
from rolling.recording.model import name_of
from rolling.recording.working_files import WorkingFiles


def callers(files: WorkingFiles, functions: list[str]) -> dict[str, str]:
    """Return each function with one of the others that names it, or with "" if none does."""
    callees = _callees(files, functions)
    called = set()
    for names in callees.values():
        called.update(names)
    # Functions that name only each other come last, and the first of them stands for the rest.
    entries = sorted(functions, key=lambda function: function in called)

    found: dict[str, str] = {}
    for entry in entries:
        if entry in found:
            continue
        found[entry] = ""
        # Breadth first, so that each function is put at the least depth that it can have.
        queue = [entry]
        for caller in queue:
            for callee in callees[caller]:
                if callee not in found:
                    found[callee] = caller
                    queue.append(callee)
    return found


def _callees(files: WorkingFiles, functions: list[str]) -> dict[str, list[str]]:
    """Return for each function those of the others that its body names, in that order."""
    by_name: dict[str, list[str]] = {}
    for function in functions:
        by_name.setdefault(name_of(function), []).append(function)
    callees: dict[str, list[str]] = {}
    for function in functions:
        callees[function] = []
        for name in dict.fromkeys(IDENTIFIER.findall(files.body(function))):
            callees[function] += [each for each in by_name.get(name, ()) if each != function]
    return callees
