"""Finds the functions that are known to call another, and not only one of the same name."""

from __future__ import annotations

import re

from rolling.exercises.candidates.functions import Code, Target, may_refer_to
from rolling.languages.recorders import Detail
from rolling.recording.reach import Reach


def known(code: Code, reach: Reach, target: Target) -> list[Target]:
    """Return the callers that a test was seen to run, and those that the target's file proves."""
    seen = _recorded(reach, target, Detail.CALLS)
    # Such a recorder saw both functions run, and the call between them was inferred by name.
    inferred = _recorded(reach, target, Detail.FUNCTIONS) if code.is_unique(target) else set()
    found = []
    for caller in code.possible_callers(target):
        is_inferred = caller.pointer in inferred and may_refer_to(caller, target)
        if caller.pointer in seen or is_inferred or _calls_in_own_file(code, caller, target):
            found.append(caller)
    return found


def _recorded(reach: Reach, target: Target, detail: Detail) -> set[str]:
    """Return the target's callers in the records that have this much detail."""
    callers = set()
    for record in reach.records():
        if record.detail == detail and target.pointer in record.functions:
            for test in reach.recording.tests_of(record.path):
                callers.add(test.callers.get(target.pointer, ""))
    return callers


def _calls_in_own_file(code: Code, caller: Target, target: Target) -> bool:
    """Say whether a function calls one of its own file or class, in a way that means no other."""
    if caller.path != target.path:
        return False
    name = target.function.name
    owners = target.function.definition.owners
    if owners:
        is_in_class = caller.function.definition.owners == owners
        call = rf"(?<![\w.])(self|this|cls)\.{re.escape(name)}(?![\w?!])"
        return is_in_class and bool(re.search(call, caller.code))
    namesakes = [each for each in code.targets(target.path) if each.function.name == name]
    call = rf"(?<![\w$.:>]){re.escape(name)}\("
    return len(namesakes) == 1 and bool(re.search(call, caller.code))
