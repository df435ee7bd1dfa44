"""Makes unittest name every test and run them all, wherever in a command it is started."""

import importlib
import os
import sys
import unittest


def _run(self, test, run=unittest.TextTestRunner.run):  # type: ignore[no-untyped-def]
    self.verbosity, self.failfast = 2, False
    return run(self, test)


unittest.TextTestRunner.run = _run  # type: ignore[method-assign]

# This file hides the installation's own, which some Pythons need in order to find their packages.
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_this = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = _this
