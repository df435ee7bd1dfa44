"""Infers who called whom from the source, for recorders that report only what ran."""

from __future__ import annotations

from rolling.languages.source import IDENTIFIER
from rolling.recording.model import name_of
from rolling.recording.working_files import WorkingFiles


def callers(files: WorkingFiles, functions: list[str]) -> dict[str, str]:
    """Map each function to another whose body names it, or to "" if there is none."""
    callees = _callees(files, functions)
    called = set()
    for names in callees.values():
        called.update(names)
    # Functions that name only each other come last, and the first of them becomes an entry.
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
    """Map each function to the others that its body names, in order of appearance."""
    by_name: dict[str, list[str]] = {}
    for function in functions:
        by_name.setdefault(name_of(function), []).append(function)
    callees: dict[str, list[str]] = {}
    for function in functions:
        callees[function] = []
        for name in dict.fromkeys(IDENTIFIER.findall(files.body(function))):
            callees[function] += [each for each in by_name.get(name, ()) if each != function]
    return callees
