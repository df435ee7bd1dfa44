"""The one place where results and errors become output and exit codes."""

from __future__ import annotations

import argparse
import errno
import json
import os
import signal
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.text import nearest

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some disk space.",
    errno.EDQUOT: "Free some disk space.",
    errno.EROFS: "If Claude Code's sandbox is on, list Rolling Start's state folder under "
    "`sandbox.filesystem.allowWrite` in your settings.",
}


@dataclass
class Reply:
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    ok: bool = True


Handler = Callable[[argparse.Namespace], Reply]


class CommandLine:
    """An executable's verbs. Each takes `--json`."""

    def __init__(self, name: str, description: str) -> None:
        self.parser = argparse.ArgumentParser(name, description=description, allow_abbrev=False)
        self._verbs = self.parser.add_subparsers(required=True, metavar="COMMAND")

    def verb(self, name: str, handler: Handler, summary: str) -> argparse.ArgumentParser:
        parser = self._verbs.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        parser.add_argument("--json", action="store_true", help="print data instead of text")
        parser.set_defaults(handler=handler)
        return parser

    def run(self, instead: Mapping[str, str] | None = None) -> int:
        """`instead` has the advice for words that people take for verbs."""
        if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
            # Maps and git both spell paths in UTF-8, whatever the locale says.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
        for name in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(name, signal.default_int_handler)
        args = self._parse(sys.argv[1:], instead or {})
        reply = attempt(lambda: args.handler(args))
        data = {"ok": reply.ok, "message": reply.text, **reply.data}
        say(json.dumps(data) if args.json else reply.text)
        return 0 if reply.ok else 1

    def _parse(self, words: list[str], instead: Mapping[str, str]) -> argparse.Namespace:
        verbs = self._verbs.choices
        if not words:
            self.parser.exit(2, self.parser.format_help())
        verb, *rest = [*words[1:], "--help"] if words[0] == "help" else words
        if verb in ("-h", "--help"):
            self.parser.print_help()
            self.parser.exit()
        if verb not in verbs:
            name = self.parser.prog
            advice = instead.get(verb, f"`{name} --help` lists the commands.")
            guess = "" if verb in instead else nearest(verb, verbs)
            self.parser.exit(2, f"`{name}` has no command `{verb}`.{guess}\n{advice}\n")
        # By the verb's own parser, so that a stray word is answered with that verb's usage.
        return verbs[verb].parse_args(rest)


def attempt(work: Callable[[], Reply]) -> Reply:
    """The work's reply, or one that explains why there is none."""
    again = "Run the command again: it first undoes anything that was left half done."
    try:
        return work()
    except Refusal as refusal:
        cause, advice = refusal.cause, refusal.advice
    except KeyboardInterrupt:
        cause, advice = "Interrupted.", again
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        advice = f"{_REMEDIES.get(error.errno, 'Put that right.')} {again}"
    except Exception as error:
        if os.environ.get("ROLLING_DEBUG"):
            raise
        cause = f"Rolling Start hit a fault of its own: {type(error).__name__}: {error}"
        advice = "Run `rolling doctor`. For a bug report, set ROLLING_DEBUG=1 and repeat this."
    return Reply(f"{cause}\n{advice}".strip(), {"error": cause, "advice": advice}, ok=False)


def say(text: str) -> None:
    try:
        sys.stdout.buffer.write(text.encode(errors="replace") + b"\n" if text else b"")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def progress(line: str) -> None:
    """Progress goes to standard error, so that `--json` stays data."""
    print(line, file=sys.stderr, flush=True)
