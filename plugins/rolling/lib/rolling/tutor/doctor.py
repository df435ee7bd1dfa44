"""The plugin's own health. The project's environment is the learner's business."""

from __future__ import annotations

import os
import platform
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import rolling
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.learner.state import State
from rolling.records import Record
from rolling.system import process

_OLDEST_GIT = (2, 30)
OLDEST_CLAUDE_CODE = (2, 1, 310)


@dataclass
class Finding(Record):
    name: str
    ok: bool | None  # None where it cannot be told from here
    detail: str


def examine_tools() -> Iterator[Finding]:
    """Yield a finding for each program that the toolkit needs."""
    library = Path(rolling.__file__).parent
    in_plugin = library.parents[1] / "bin" / "rolling"
    program = in_plugin if in_plugin.exists() else Path(sys.argv[0]).resolve()
    yield Finding("toolkit", True, f"{program}, with its library in {library}")
    yield Finding("python", True, f"{platform.python_version()} at {sys.executable}")
    yield probe("git", _git)
    yield _claude_code()


def is_tutor(state: State) -> bool:
    mark = state.worktree / "tutor"
    return mark.exists() and mark.read_text() == os.environ.get("CLAUDE_CODE_SESSION_ID")


def hooks(state: State) -> Finding:
    """A hook leaves a mark with the session's id whenever a /rolling: command is typed."""
    mark = state.worktree / "hooks-seen"
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    seen = mark.read_text().strip() if mark.exists() else None
    if session and seen == session:
        return Finding("hooks", True, "running in this session")
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(mark.stat().st_mtime)) if seen else ""
    past = f"last seen on {when}" if seen else "never seen in this clone"
    how = "Type /rolling:status, then run this again"
    if session:
        off = "If they are still not seen, `disableAllHooks`, `--bare` or a policy has them off"
        return Finding("hooks", False, f"not seen in this session ({past}). {how}. {off}.")
    return Finding("hooks", None, f"{past}. {how} inside Claude Code, to test them.")


def _git() -> str:
    here = Path.cwd()
    version = Repo(here, here, here).version()
    shown = "git version " + ".".join(map(str, version))
    if version < _OLDEST_GIT:
        raise Refusal(f"{shown} is too old.", "Install git {}.{} or later.".format(*_OLDEST_GIT))
    return shown


def _claude_code() -> Finding:
    """The one that is running this, which need not be the one on PATH."""
    name, oldest = "claude code", "{}.{}.{}".format(*OLDEST_CLAUDE_CODE)
    found = None
    if program := os.environ.get("CLAUDE_CODE_EXECPATH"):
        with suppress(Refusal):
            said = process.answer([program, "--version"], Path.cwd(), 10, {})
            found = re.search(r"(\d+)\.(\d+)\.(\d+)\S* \(Claude Code\)", os.fsdecode(said))
    if not found:
        return Finding(name, None, f"its version cannot be seen from here. It needs {oldest}.")
    if tuple(map(int, found.groups())) < OLDEST_CLAUDE_CODE:
        return Finding(name, False, f"{found[0]} is too old. Update it to {oldest} or later.")
    return Finding(name, True, found[0])


def probe(name: str, describe: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, describe())
    except (Refusal, OSError) as error:
        return Finding(name, False, str(error))
