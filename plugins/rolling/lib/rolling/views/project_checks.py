"""What a draft says of the project's checks: which `verify` runs, and which it does not."""

from __future__ import annotations

from typing import Any

from rolling.languages.checkers.finding import UnrunCheck
from rolling.maps.model import Map
from rolling.text import as_code, counted, short

_MOST_SHOWN = 8
_LONGEST_COMMAND = 150


def lines(map_: Map, unrun: list[UnrunCheck]) -> list[str]:
    """Name the checks that the map has, and those that are left to the person."""
    found = []
    if map_.also_verify:
        found.append(f"Besides the tests, `verify` runs {as_code(map_.also_verify_shells)}.")
    for check in unrun[:_MOST_SHOWN]:
        found.append(check.sentence(f"`{short(check.shell, _LONGEST_COMMAND)}`"))
    if len(unrun) > _MOST_SHOWN:
        found.append(f"`--json` lists {counted(len(unrun) - _MOST_SHOWN, 'more check')}.")
    if unrun:
        found.append(
            "Run such a check by hand, or put it under `commands` in map.md and its key under "
            "`also-verify`."
        )
    return found


def data(map_: Map, unrun: list[UnrunCheck]) -> dict[str, Any]:
    """Return the same as the data of `--json`."""
    not_run = [
        {"command": check.shell, "origin": check.origin, "reason": check.reason} for check in unrun
    ]
    return {"also_verify": map_.also_verify_shells, "checks_not_run": not_run}
