"""Makes unittest run every test, and report each where nothing that a test prints can reach."""

# mypy: ignore-errors
import importlib
import os
import re
import sys
import unittest
from json import dumps  # bound now, since a test may patch the module
from traceback import format_exception_only

_FRAMES = re.compile(r'(?s:.*)\n  File ".*\n(?: .*\n)*')
_STATUSES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}


def _watch(result, method, report):
    original = getattr(result, method)

    def add(test, *details):
        status, error = _STATUSES[method], details[-1] if details else None
        if method != "addSubTest" or error:
            name = (test.test_case if isinstance(test, unittest.case._SubTest) else test).id()
            message = "It was expected to fail." if method == "addUnexpectedSuccess" else ""
            if status == "failed" and error:
                message = "".join(format_exception_only(*error[:2]))
                if not isinstance(test, unittest.TestCase) or name.startswith("unittest.loader."):
                    # A module that did not load comes with its whole traceback in the message.
                    status, message = "error", _FRAMES.sub("", message)
            print(dumps({"test": name, "status": status, "message": message}), file=report)
        return original(test, *details)

    setattr(result, method, add)


def _run(self, test, run=unittest.TextTestRunner.run):
    path = os.environ.pop("ROLLING_UNITTEST", None)  # a runner that a test starts is not ours
    if not path:
        return run(self, test)
    self.failfast = False
    result = self._makeResult()
    self._makeResult = lambda: result
    with open(path, "a", buffering=1) as report:
        print("{}", file=report)
        for method in _STATUSES:
            _watch(result, method, report)
        try:
            return run(self, test)
        finally:
            del self._makeResult
            os.environ["ROLLING_UNITTEST"] = path


unittest.TextTestRunner.run = _run

# This file hides the installation's own, which some Pythons need in order to find their packages.
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_this = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = _this
