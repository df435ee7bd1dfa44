"""The `rolling` command line."""

from __future__ import annotations

from rolling.commands import context, exercises, journey, records
from rolling.commands.boundary import CommandLine


def main() -> int:
    cli = CommandLine("rolling", "The tutor's toolkit. In a terminal, you are the learner.")
    for verbs in (context, journey, exercises, records):
        verbs.register(cli)
    return cli.run()
