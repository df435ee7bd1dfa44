"""The `rolling` command line."""

from __future__ import annotations

import sys
from importlib import import_module

from rolling.cli.boundary import CommandLine

# Each module with its verbs. Importing them all would take longer than most verbs do.
_MODULES = {
    "context": "context",
    "journey": "profile route lessons status open skip detour close pause cancel resume",
    "exercises": "begin seal brief verify restart",
    "changes": "diff reveal",
    "records": "note escalate watch turns export import doctor",
}
# The skills' names, which people type at a terminal too.
_INSTEAD = {
    "start": "Type /rolling:start in Claude Code. Here, use `rolling profile --course NAME`.",
    "next": "Type /rolling:next in Claude Code. Here, use `rolling route`, then `rolling open`.",
    "lesson": "Type /rolling:lesson in Claude Code. Here, `rolling brief --show` has the exercise.",
    "task": "Type /rolling:task in Claude Code. Here, use `rolling begin`.",
    "done": "Type /rolling:done in Claude Code. Here, use `rolling verify`, then `rolling close`.",
    "check": "`rolling verify` checks your change, and `rolling-map check` the map.",
}


def main() -> int:
    cli = CommandLine("rolling", "The tutor's toolkit. In a terminal, you are the learner.")
    verb = "".join(sys.argv[1:2])
    for name in [name for name, verbs in _MODULES.items() if verb in verbs.split()] or _MODULES:
        import_module(f"rolling.cli.{name}").register(cli)
    return cli.run(_INSTEAD)
