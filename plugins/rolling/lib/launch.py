"""The Python half of launch.sh. Old Pythons must be able to parse this file."""

import gc
import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit(1)

program = sys.argv.pop(1)
if program == "probe":
    os.write(3, os.fsencode(sys.executable))
    os._exit(0)
if program == "hook":
    os.dup2(3, 1)

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
gc.set_threshold(50000)  # collecting through imports, and tidying up, are a fifth of a short call
module = "rolling.hooks.main" if program == "hook" else "rolling.cli." + program
code = __import__(module, fromlist=["main"]).main()
sys.stdout.flush()
os._exit(code)
