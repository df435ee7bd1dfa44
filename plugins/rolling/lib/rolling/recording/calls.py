"""The calls of one test as a tree, with its loops folded and its secrets masked."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from rolling.languages.recorders import Event
from rolling.masking import MASKED, mask
from rolling.recording.model import RecordedTest, symbol_of
from rolling.recording.working_files import WorkingFiles
from rolling.text import short

_LONGEST_VALUE = 80
_MOST_LATER_RETURNS = 3
_SHORTEST_SECRET = 6  # A shorter one would be found by chance inside other values.
_DEEPEST = 40  # Calls below this depth, which only recursion gets to, are left out.
_TYPE_WITH_FIELDS = re.compile(r"<(\w+) ")  # as in `<Check status='down' n=3>`
_FIELD = re.compile(r""" (\w+)=('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^ >]+)""")


@dataclass
class TracedCall:
    """A call of a project function. If it stands for repeated calls, the values are the first's."""

    function: str
    args: dict[str, str] | None = None
    returns: str | None = None
    raises: bool = False
    times: int = 1
    later_returns: list[str] = field(default_factory=list)  # a few others, from the folded calls
    callees: list[TracedCall] = field(default_factory=list)


def from_events(events: Iterable[Event], files: WorkingFiles) -> list[TracedCall]:
    """Return the call trees of a test: its direct calls, each with its callees."""
    test = TracedCall("")
    by_id: dict[str, TracedCall] = {}
    for event in events:
        if "call" not in event:
            continue
        if "function" in event:
            parent = by_id.get(event["parent"], test)
            function = files.pointer(event["function"])
            by_id[event["call"]] = TracedCall(function, event["args"])
            parent.callees.append(by_id[event["call"]])
        elif event["call"] in by_id:
            by_id[event["call"]].returns = event.get("returns")
            by_id[event["call"]].raises = "raises" in event
    calls = _folded(test.callees, depth=0)
    secrets = _secrets(by_id.values())
    for _, call in flattened(calls):
        if call.args is not None:
            call.args = {name: _shown(value, secrets) for name, value in call.args.items()}
        if call.returns is not None:
            call.returns = _shown(call.returns, secrets)
        distinct = list(dict.fromkeys(call.later_returns))[: _MOST_LATER_RETURNS + 1]
        later = dict.fromkeys(_shown(value, secrets) for value in distinct)
        call.later_returns = [value for value in later if value != call.returns][
            :_MOST_LATER_RETURNS
        ]
    return calls


def from_record(test: RecordedTest) -> list[TracedCall]:
    """Return the first call of each function that a test reached, without values."""
    calls = {"": TracedCall("")}
    for function, caller in test.callers.items():
        calls[function] = TracedCall(function)
        calls[caller].callees.append(calls[function])
    return calls[""].callees


def flattened(calls: list[TracedCall], depth: int = 0) -> list[tuple[int, TracedCall]]:
    """Return each call with its depth, in the order that they were made."""
    found = []
    for call in calls:
        found.append((depth, call))
        if depth < _DEEPEST:
            found += flattened(call.callees, depth + 1)
    return found


def _folded(calls: list[TracedCall], depth: int) -> list[TracedCall]:
    """Merge sibling calls that have the same call tree, keeping the first and a count."""
    if depth > _DEEPEST:
        return []
    first_by_way: dict[tuple[object, ...], TracedCall] = {}
    for call in _named(calls):
        call.callees = _folded(call.callees, depth + 1)
        below = frozenset(each.function for _, each in flattened(call.callees))
        way = (call.function, call.raises, below)
        if way in first_by_way:
            first_by_way[way].times += 1
            if call.returns is not None:
                first_by_way[way].later_returns.append(call.returns)
        else:
            first_by_way[way] = call
    return list(first_by_way.values())


def _named(calls: list[TracedCall]) -> list[TracedCall]:
    """Replace each call whose function was not found in the source with its callees."""
    found = []
    for call in calls:
        found += [call] if call.function else _named(call.callees)
    return found


def _secrets(calls: Iterable[TracedCall]) -> dict[str, str]:
    """Map each value whose parameter name marks it as a secret to its masked form.

    The same value must also be masked where it is passed on under an innocent name.
    """
    named_values: set[tuple[str, str]] = set()
    for call in calls:
        named_values.update((call.args or {}).items())
        if call.returns:
            symbol = symbol_of(call.function)
            named_values.add((symbol.replace(".", "_"), call.returns))
    for name, value in list(named_values):
        named_values.update(_named_fields(name, value))
    secrets = {}
    for name, value in named_values:
        masked = mask(f"{name}={value}").removeprefix(f"{name}=")
        if masked != value:
            secrets[value] = masked
    return secrets


def _named_fields(name: str, value: str) -> list[tuple[str, str]]:
    """Pair each field of an object with every name that could mark it as a secret."""
    kind = _TYPE_WITH_FIELDS.match(value)
    if not kind:
        return []
    pairs = []
    for field_name, text in _FIELD.findall(value):
        pairs += [(each, text) for each in (name, kind[1], field_name, f"{kind[1]}_{field_name}")]
    return pairs


def _shown(value: str, secrets: dict[str, str]) -> str:
    if _TYPE_WITH_FIELDS.match(value):
        value = _FIELD.sub(lambda each: f" {each[1]}={secrets.get(each[2], each[2])}", value)
    value = secrets.get(value, value)
    for secret in secrets:
        bare = secret.strip("'\"")
        if len(bare) >= _SHORTEST_SECRET:
            value = value.replace(bare, MASKED)
    return short(value, _LONGEST_VALUE)
