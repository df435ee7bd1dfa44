"""Measures a ticket's briefing against the commits that a project really made."""

import sys

from evals import PLUGIN

sys.path.insert(0, str(PLUGIN / "lib"))
