"""Measures whether the test files that are said to reach a function are those that need it."""

import sys

from evals import PLUGIN

sys.path.insert(0, str(PLUGIN / "lib"))
