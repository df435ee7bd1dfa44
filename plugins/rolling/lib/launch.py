"""Starts a command line from the plugin's folder. Old Pythons must be able to parse this file."""

import gc
import importlib
import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    print("Rolling Start needs Python 3.9 or later, and `python3` is " + sys.version.split()[0])
    print("Put a newer one first on PATH and try again.")
    sys.exit(0 if sys.argv[1:3] == ["tutor", "context"] else 1)

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
gc.set_threshold(50000)  # collecting through imports, and tidying up, are a fifth of a short call
code = importlib.import_module("rolling.commands." + sys.argv.pop(1)).main()
sys.stdout.flush()
os._exit(code)
