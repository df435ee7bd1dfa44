"""The `rolling-map` command line."""

from __future__ import annotations

from rolling.commands import checking, drafting, proving, sharing
from rolling.commands.boundary import CommandLine


def main() -> int:
    cli = CommandLine("rolling-map", "Write, check and share a Rolling Start map.")
    drafting.register(cli)
    checking.register(cli)
    proving.register(cli)
    sharing.register(cli)
    return cli.run()
