"""What the tests of the evals need of the machine."""

import sys

from support import lacking

from evals.driver import CLAUDE
from evals.driver.network import can_isolate


def need_claude():
    if not CLAUDE.exists():
        lacking("the pinned Claude Code")
    if sys.platform == "linux" and not can_isolate():
        lacking("network namespaces")
