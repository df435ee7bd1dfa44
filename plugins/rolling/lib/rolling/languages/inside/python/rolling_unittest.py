"""Makes unittest run every chosen test, and report results apart from the tests' own output."""

# mypy: ignore-errors
import re
import sys
import unittest
from json import dumps  # bound now, since a test may patch the module
from traceback import format_exception_only

import rolling_request as request

# A traceback up to the end of its last frame, which leaves the exception.
_FRAMES = re.compile(r'(?s:.*)\n  File ".*\n(?: .*\n)*')
# The status that is reported when each method of a `TestResult` is called.
_STATUSES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}
_original_run = unittest.TextTestRunner.run
_original_parse_args = unittest.TestProgram.parseArgs


def _watch(result, method, report):
    """Have one method of a `TestResult` write a line to the report whenever it is called."""
    original = getattr(result, method)

    def add(test, *details):
        error = details[-1] if details else None
        is_passing_subtest = method == "addSubTest" and not error
        if not is_passing_subtest:
            print(dumps(_outcome(method, test, error)), file=report)
        return original(test, *details)

    setattr(result, method, add)


def _outcome(method, test, error):
    """Return the report's entry for a test. A subtest is reported under its parent's id."""
    is_subtest = isinstance(test, unittest.case._SubTest)
    name = test.test_case.id() if is_subtest else test.id()
    status = _STATUSES[method]
    message = "It was expected to fail." if method == "addUnexpectedSuccess" else ""
    if status == "failed" and error:
        exception_type, exception = error[:2]
        message = "".join(format_exception_only(exception_type, exception))
        if not isinstance(test, unittest.TestCase) or name.startswith("unittest.loader."):
            status = "error"
            # A module that did not load comes with its whole traceback in the message.
            message = _FRAMES.sub("", message)
    return {"test": name, "status": status, "message": message}


def _run(self, test):
    """Stand in for `TextTestRunner.run`, and report each result."""
    if not request.is_for("unittest"):
        return _original_run(self, test)
    request.hide()
    self.failfast = False
    result = self._makeResult()
    self._makeResult = lambda: result
    # With unittest's own handler, an interrupt would wait for the end of a test that hangs.
    unittest.removeHandler()
    with open(request.get("report"), "a", buffering=1) as report:
        print("{}", file=report)  # this says that the runner has started
        for method in _STATUSES:
            _watch(result, method, report)
        try:
            return _original_run(self, test)
        finally:
            del self._makeResult
            request.show()


def _parse_args(self, argv):
    """Stand in for `TestProgram.parseArgs`, and give `python -m unittest` the run's words."""
    if self.module is None and request.is_for("unittest"):
        argv = argv + request.get("words")
    return _original_parse_args(self, argv)


def _narrow(loader):
    """Let the loader discover tests as usual, and then keep only those in the chosen files."""
    match_path = loader._match_path
    from_module = loader.loadTestsFromModule
    chosen_suites = {}  # by id, since two tests of one name compare as equal

    def match_chosen(self, path, full_path, pattern):
        wanted = not request.is_for("unittest") or request.is_chosen(full_path)
        return wanted and match_path(self, path, full_path, pattern)

    def note_chosen(self, module, *args, **kwargs):
        suite = from_module(self, module, *args, **kwargs)
        if _is_chosen(module):
            chosen_suites[id(suite)] = suite
        return suite

    def pruning(load):
        def load_chosen(self, *args, **kwargs):
            suite = load(self, *args, **kwargs)
            return _pruned(suite, chosen_suites) if request.is_for("unittest") else suite

        return load_chosen

    loader._match_path = match_chosen
    loader.loadTestsFromModule = note_chosen
    loader.discover = pruning(loader.discover)
    loader.loadTestsFromName = pruning(loader.loadTestsFromName)


def _pruned(test, chosen_suites):
    """Return a suite without what is not chosen.

    For one test, return it if it is chosen, or None.
    """
    defining_module = type(test).__module__
    if id(test) in chosen_suites:
        return test
    if defining_module == "unittest.loader":
        return test  # the loader makes up a test for a module that it could not import
    if isinstance(test, unittest.TestSuite):
        children = [_pruned(child, chosen_suites) for child in test]
        test._tests = [child for child in children if child is not None]
        return test
    return test if _is_chosen(sys.modules.get(defining_module)) else None


def _is_chosen(module):
    file = getattr(module, "__file__", None)
    return bool(file) and request.is_chosen(file)


def install(_unittest_module):
    """Patch unittest, which has just been imported."""
    unittest.TextTestRunner.run = _run
    unittest.TestProgram.parseArgs = _parse_args
    if request.is_for("unittest") and request.get("chosen"):
        _narrow(unittest.TestLoader)
