"""Plays the cases to a tutor, keeps a record of each run, and grades it. See docs/evals.md."""

import sys

from evals import PLUGIN

sys.path.insert(0, str(PLUGIN / "lib"))  # the toolkit says where state lives and how it reads
