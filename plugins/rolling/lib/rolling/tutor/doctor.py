"""Checks the plugin's own health. It does not check the project's environment."""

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
# For example, "2.1.310 (Claude Code)".
_CLAUDE_CODE_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)\S* \(Claude Code\)")
_SECONDS_TO_ANSWER = 10


@dataclass
class Finding(Record):
    """One thing that was examined, and whether it is in order."""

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
    """Return whether this command was run from the tutor's session."""
    mark = state.worktree / "tutor"
    return mark.exists() and mark.read_text() == os.environ.get("CLAUDE_CODE_SESSION_ID")


def hooks(state: State) -> Finding:
    """Find out whether hooks run. A hook stores the session's id at each /rolling: command."""
    mark = state.worktree / "hooks-seen"
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    last_session = mark.read_text().strip() if mark.exists() else None
    if session and last_session == session:
        return Finding("hooks", True, "running in this session")
    past = "never seen in this clone"
    if last_session:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(mark.stat().st_mtime))
        past = f"last seen on {when}"
    advice = "Type /rolling:status, then run this again"
    if not session:
        return Finding("hooks", None, f"{past}. {advice} inside Claude Code, to test them.")
    causes = "If they are still not seen, `disableAllHooks`, `--bare` or a policy has them off"
    return Finding("hooks", False, f"not seen in this session ({past}). {advice}. {causes}.")


def probe(name: str, describe: Callable[[], str]) -> Finding:
    """Return a finding with what `describe` says, or with the error that it raises."""
    try:
        return Finding(name, True, describe())
    except (Refusal, OSError) as error:
        return Finding(name, False, str(error))


def _git() -> str:
    here = Path.cwd()
    version = Repo(here, here, here).version()
    description = f"git version {_dotted(version)}"
    if version < _OLDEST_GIT:
        raise Refusal(f"{description} is too old.", f"Install git {_dotted(_OLDEST_GIT)} or later.")
    return description


def _claude_code() -> Finding:
    """Examine the Claude Code that is running this, which need not be the one on PATH."""
    name = "claude code"
    oldest = _dotted(OLDEST_CLAUDE_CODE)
    program = os.environ.get("CLAUDE_CODE_EXECPATH")
    match = None
    if program:
        with suppress(Refusal):
            output = process.answer([program, "--version"], Path.cwd(), _SECONDS_TO_ANSWER, {})
            match = _CLAUDE_CODE_VERSION.search(os.fsdecode(output))
    if not match:
        return Finding(name, None, f"its version cannot be seen from here. It needs {oldest}.")
    version = tuple(int(number) for number in match.groups())
    if version < OLDEST_CLAUDE_CODE:
        return Finding(name, False, f"{match[0]} is too old. Update it to {oldest} or later.")
    return Finding(name, True, match[0])


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(str(number) for number in version)
