import os
import shutil
import sys
from pathlib import Path

import pytest
from browsing import chromium
from support import Clone, lacking

from evals.driver import CLAUDE, Host
from evals.driver.network import can_isolate


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def host(monkeypatch):
    """Claude Code with the plugin. `clone.rolling(...)` sees the same state as its sessions."""
    if not CLAUDE.exists():
        lacking("the pinned Claude Code")
    if sys.platform == "linux" and not can_isolate():
        lacking("network namespaces")
    with Host() as host:
        host.env["ROLLING_DEBUG"] = "1"
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(host.config))
        yield host


@pytest.fixture
def without_root(host):
    """Let `host` use bypassPermissions, which root cannot, in a copy of a clone."""

    def move(clone):
        host.leave_root()
        with Path(os.environ["HOME"], ".gitconfig").open("a") as config:
            config.write("[safe]\ndirectory = *\n")
        return Clone(shutil.copytree(clone.root, host.home / clone.root.name, symlinks=True))

    return move
