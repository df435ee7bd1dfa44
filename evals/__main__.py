"""Runs the evals. See `python3 -m evals --help`."""

import sys

from evals.harness.cli import main

sys.exit(main())
