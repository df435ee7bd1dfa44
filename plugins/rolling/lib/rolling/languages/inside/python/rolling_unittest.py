"""Makes unittest run every chosen test, and report each where no test's output can reach."""

# mypy: ignore-errors
import re
import sys
import unittest
from json import dumps  # bound now, since a test may patch the module
from traceback import format_exception_only

import rolling_request as request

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
    if not request.is_for("unittest"):
        return run(self, test)
    request.hide()
    self.failfast = False
    result = self._makeResult()
    self._makeResult = lambda: result
    # With unittest's own handler, an interrupt would wait for the end of a test that hangs.
    unittest.removeHandler()
    with open(request.get("report"), "a", buffering=1) as report:
        print("{}", file=report)
        for method in _STATUSES:
            _watch(result, method, report)
        try:
            return run(self, test)
        finally:
            del self._makeResult
            request.show()


def _parse(self, argv, parse=unittest.TestProgram.parseArgs):
    if self.module is None and request.is_for("unittest"):
        argv = argv + request.get("words")
    return parse(self, argv)


def _narrow(loader):
    """Have the loader find what the command says, and then keep only the chosen files' tests."""
    match_path, from_module = loader._match_path, loader.loadTestsFromModule
    from_chosen = {}  # by id, since two tests of one name compare as equal

    def match_chosen(self, path, full_path, pattern):
        wanted = not request.is_for("unittest") or request.is_chosen(full_path)
        return wanted and match_path(self, path, full_path, pattern)

    def note_chosen(self, module, *args, **kwargs):
        suite = from_module(self, module, *args, **kwargs)
        if _is_chosen(module):
            from_chosen[id(suite)] = suite
        return suite

    def pruned(test):
        """Return the test, or the suite less what is not chosen, or None."""
        if id(test) in from_chosen or type(test).__module__ == "unittest.loader":
            return test  # the loader makes up a test for a module that it could not import
        if isinstance(test, unittest.TestSuite):
            test._tests = [each for each in map(pruned, test) if each is not None]
            return test
        return test if _is_chosen(sys.modules.get(type(test).__module__)) else None

    def pruning(load):
        def load_chosen(self, *args, **kwargs):
            suite = load(self, *args, **kwargs)
            return pruned(suite) if request.is_for("unittest") else suite

        return load_chosen

    loader._match_path, loader.loadTestsFromModule = match_chosen, note_chosen
    loader.discover = pruning(loader.discover)
    loader.loadTestsFromName = pruning(loader.loadTestsFromName)


def _is_chosen(module):
    file = getattr(module, "__file__", None)
    return bool(file) and request.is_chosen(file)


def install(_):
    unittest.TextTestRunner.run = _run
    unittest.TestProgram.parseArgs = _parse
    if request.is_for("unittest") and request.get("chosen"):
        _narrow(unittest.TestLoader)
