"""Drives the pinned Claude Code CLI, for the host tests and the evals.

with Host() as host:
    session = host.start(clone)
    turn = session.say("/rolling:next", bash("rolling route"), "Start with the setup.")
    assert "setup" in turn.results[0].text
"""

from evals.driver.host import CLAUDE, Host
from evals.driver.model import Json, Model, Step, bash, text_of, tool
from evals.driver.session import HostError, Result, Session, Turn
from evals.driver.terminal import Terminal

__all__ = [
    "CLAUDE",
    "Host",
    "HostError",
    "Json",
    "Model",
    "Result",
    "Session",
    "Step",
    "Terminal",
    "Turn",
    "bash",
    "text_of",
    "tool",
]
