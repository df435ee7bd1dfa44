"""The one place where results and errors become output and exit codes."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal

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
