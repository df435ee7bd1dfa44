"""The one place where results and errors become output and exit codes."""

from __future__ import annotations

import errno
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TextIO

from rolling.errors import Refusal
from rolling.masking import mask, mask_data

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some disk space.",
    errno.EDQUOT: "Free some disk space.",
    errno.EROFS: "If Claude Code's sandbox is on, list Rolling Start's state folder under "
    "`sandbox.filesystem.allowWrite` in your settings.",
}
_RUN_AGAIN = "Run the command again: it first undoes anything that was left half done."
_RETRY_SECONDS = 0.01


@dataclass
class Reply:
    """A reply is a verb's result: text to read, data for `--json`, and whether it succeeded."""

    text: str
    data: dict[str, Any] = field(default_factory=dict)
    ok: bool = True


def attempt(work: Callable[[], Reply]) -> Reply:
    """Return the work's reply, or one that explains why it failed."""
    try:
        return work()
    except Refusal as refusal:
        return _failure(refusal.cause, refusal.advice)
    except KeyboardInterrupt:
        return _failure("Interrupted.", _RUN_AGAIN)
    except OSError as error:
        cause = error.strerror or str(error)
        if error.filename:
            cause += f": {error.filename}"
        remedy = _REMEDIES.get(error.errno, "Put that right.")
        return _failure(f"{cause}.", f"{remedy} {_RUN_AGAIN}")
    except Exception as error:
        if os.environ.get("ROLLING_DEBUG"):
            raise
        return _failure(
            f"Rolling Start hit a fault of its own: {type(error).__name__}: {error}",
            "Run `rolling doctor`. For a bug report, set ROLLING_DEBUG=1 and repeat this.",
        )


def _failure(cause: str, advice: str) -> Reply:
    return Reply(f"{cause}\n{advice}".strip(), {"error": cause, "advice": advice}, ok=False)


def open_streams() -> None:
    """Reopen any closed standard stream, or else the next opened file would get its descriptor."""
    # The replacement for stdout is read-only, so writing to it still fails.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_RDONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def deliver(reply: Reply, *, as_json: bool = False) -> int:
    """Print a reply with its secrets masked, and return the exit code."""
    if as_json:
        text = json.dumps(mask_data({"ok": reply.ok, "message": reply.text, **reply.data}))
    else:
        text = mask(reply.text)
    try:
        if text:
            _write(sys.stdout, text)
    except BrokenPipeError:
        pass  # the reader closed the pipe, as `head` does
    except OSError as error:
        ending = "has done its work" if reply.ok else "did not succeed"
        progress(f"The command {ending}, and its reply could not be written: {error.strerror}.")
        return 1
    return 0 if reply.ok else 1


def progress(line: str) -> None:
    """Print to standard error, so that `--json` output stays valid. Write errors are ignored.

    A person at a terminal sees the line unmasked, since it may be a command for them to agree to.
    """
    with suppress(OSError):
        _write(sys.stderr, line if sys.stderr.isatty() else mask(line))


def _write(stream: TextIO, line: str) -> None:
    """Write a line unbuffered, so that no flush can fail when Python exits."""
    unwritten = line.encode(errors="replace") + b"\n"
    while unwritten:
        try:
            count = os.write(stream.fileno(), unwritten)
        except BlockingIOError:
            time.sleep(_RETRY_SECONDS)
        else:
            unwritten = unwritten[count:]
