"""The `rolling-map` command line."""

from __future__ import annotations

from rolling.cli import checking, drafting, proving, sharing
from rolling.cli.boundary import CommandLine

# The skills' names, which people type at a terminal too.
_INSTEAD = {
    "init": "Type /rolling-author:init in Claude Code. Here, use `rolling-map draft`.",
    "verify": "Type /rolling-author:verify in Claude Code. Here, use `rolling-map check`, then "
    "`rolling-map prove`.",
}


def main() -> int:
    cli = CommandLine("rolling-map", "Write, check and share a Rolling Start map.")
    drafting.register(cli)
    checking.register(cli)
    proving.register(cli)
    sharing.register(cli)
    return cli.run(_INSTEAD)
