"""The `rolling` command line."""

from __future__ import annotations

from rolling.commands import context, exercises, journey, records
from rolling.commands.boundary import CommandLine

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
    for verbs in (context, journey, exercises, records):
        verbs.register(cli)
    return cli.run(_INSTEAD)
