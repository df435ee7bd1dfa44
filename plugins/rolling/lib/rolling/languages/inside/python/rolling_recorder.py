"""Records what Python's tests call. languages/recorders.py describes the events that it writes.

PYTEST_DONT_REWRITE
"""

# mypy: ignore-errors
import sys
from contextlib import contextmanager

# These are bound now, since a test may patch their modules.
from json import dumps, loads
from os import environ
from time import perf_counter

from rolling_events import WANTED, WantedPaths, emit, is_generated

__unittest = True  # This keeps the frames of this file out of a failing test's traceback.

# This variable tells a test's subprocess which test it belongs to.
_INHERITED = "ROLLING_RECORDING_TEST"
_IS_FUNCTION = 0x2  # CO_NEWLOCALS, which the code of a module or a class body lacks
_MONITORING_TOOL = 4  # Debuggers, coverage and profilers have ids of their own.

_SOURCES = set(WANTED["sources"])
_paths = WantedPaths([*_SOURCES, *WANTED["helpers"]])


def _is_written_function(code):
    """Say whether code is that of a function which someone wrote and named.

    A template is compiled to functions under its own file name, which may be that of a script.
    """
    is_named = code.co_flags & _IS_FUNCTION and not code.co_name.startswith("<")
    return is_named and code.co_filename.endswith(".py") and not is_generated(code)


def source_function(code):
    """Return how an event names a function of the project's source, and None for other code."""
    path = _paths[code.co_filename]
    if path in _SOURCES and _is_written_function(code):
        return [path, code.co_firstlineno, code.co_name]
    return None


class _ReachWatcher:
    """Reports the first call of each function in each part of a test."""

    def __init__(self):
        self.moment = {}
        self.seen = set()
        self.monitoring = getattr(sys, "monitoring", None)  # It is new in Python 3.12.
        if self.monitoring:
            started = self.monitoring.events.PY_START
            self.monitoring.use_tool_id(_MONITORING_TOOL, "rolling")
            self.monitoring.register_callback(_MONITORING_TOOL, started, self.on_start)
            self.monitoring.set_events(_MONITORING_TOOL, started)

    def watch(self, moment):
        """Count what is called from now on as reached by this part of this test."""
        self.moment = moment
        self.seen = set()
        if self.monitoring:
            self.monitoring.restart_events()
        else:
            self._hook_calls(is_startup=moment["part"] == "startup")

    def _hook_calls(self, is_startup):
        """Use a trace function where that is free, and otherwise a profile function.

        A trace function is cheaper, since it is not told of returns or of calls into C. But
        coverage tools and debuggers need it for themselves, and take it during the start-up.
        """
        if sys.gettrace() == self.on_trace:
            sys.settrace(None)
        profile_all_threads(self.on_profile)
        if not is_startup and sys.gettrace() is None:
            sys.setprofile(None)
            sys.settrace(self.on_trace)

    def on_start(self, code, offset):
        if _paths[code.co_filename]:
            self.reach(sys._getframe(1))
        return self.monitoring.DISABLE

    def on_trace(self, frame, event, value):
        if _paths[frame.f_code.co_filename]:
            self.reach(frame)

    def on_profile(self, frame, event, value):
        if event == "call" and _paths[frame.f_code.co_filename]:
            self.reach(frame)

    def reach(self, frame):
        code = frame.f_code
        place = (code.co_filename, code.co_firstlineno, code.co_name)
        if place in self.seen:
            return
        self.seen.add(place)
        if not _is_written_function(code):
            return
        caller = None
        while frame.f_back and not caller:
            frame = frame.f_back
            caller = source_function(frame.f_code)
        function = [_paths[code.co_filename], code.co_firstlineno, code.co_name]
        emit({**self.moment, "function": function, "caller": caller})


def profile_all_threads(function):
    """Set the profile function for this thread, and for threads that start later."""
    import threading

    threading.setprofile(function)
    sys.setprofile(function)


class _Timeline:
    """Knows which test is running, and which part of it."""

    def __init__(self, watcher):
        self.watcher = watcher
        self.test = None
        self.began = 0
        self.moment = {"part": "startup"}
        self.is_inside_test = _INHERITED in environ
        if self.is_inside_test:
            self.moment = loads(environ[_INHERITED])
        watcher.watch(self.moment)

    def begin(self, file_name, test_id):
        """Note that a test's fixtures are about to be made."""
        if not self.is_inside_test:
            self.test = {"file": _paths[file_name], "test": test_id}
            self.began = perf_counter()
            self._move_to({**self.test, "part": "fixture"})

    @contextmanager
    def running(self):
        """Time the test that has begun. Tests that it runs itself count as a part of it."""
        if self.is_inside_test or not self.test:
            yield
            return
        self.is_inside_test = True
        try:
            yield
        finally:
            self.is_inside_test = False
            emit({**self.test, "seconds": perf_counter() - self.began})
            self.test = None
            environ.pop(_INHERITED, None)

    @contextmanager
    def part(self, name):
        """Count the calls in a block as this part of the running test."""
        if not self.test:
            yield
            return
        outer = self.moment
        entered = perf_counter()
        self._move_to({**self.test, "part": name})
        try:
            yield
        finally:
            self._move_to(outer)
            if name == "startup":
                self.began += perf_counter() - entered

    def _move_to(self, moment):
        self.moment = moment
        environ[_INHERITED] = dumps(moment)
        self.watcher.watch(moment)


def install_in_unittest(unittest):
    """Follow the tests of unittest, whichever runner it is that runs them."""
    handle_fixtures = unittest.TestSuite._handleModuleFixture
    run = unittest.TestCase.run

    def begin_test(suite, test, result):
        module = sys.modules.get(type(test).__module__)
        _timeline.begin(getattr(module, "__file__", ""), test.id())
        return handle_fixtures(suite, test, result)

    def run_test(test, *args, **kwargs):
        with _timeline.running():
            return run(test, *args, **kwargs)

    unittest.TestSuite._handleModuleFixture = begin_test
    unittest.TestCase.run = run_test
    _follow_test_methods(unittest.TestCase)


def install_in_async_case(async_case):
    """Follow the tests of `IsolatedAsyncioTestCase`, which calls their methods itself."""
    _follow_test_methods(async_case.IsolatedAsyncioTestCase)


def _follow_test_methods(case_class):
    call_method = case_class._callTestMethod

    def call_own_part(test, method):
        with _timeline.part("own"):
            return call_method(test, method)

    case_class._callTestMethod = call_own_part


def install_in_pytest(config_module):
    """Follow the tests of pytest, with a plugin that no setting of the project's can drop."""
    get_config = config_module.get_config

    def get_config_with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        config.pluginmanager.register(_pytest_plugin(), "rolling-recorder")
        return config

    config_module.get_config = get_config_with_plugin


def _pytest_plugin():
    import pytest

    class _Plugin:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_protocol(self, item):
            _timeline.begin(str(item.fspath), item.nodeid)
            with _timeline.running():
                yield

        @pytest.hookimpl(hookwrapper=True)
        def pytest_pyfunc_call(self):
            with _timeline.part("own"):
                yield

        @pytest.hookimpl(hookwrapper=True)
        def pytest_fixture_setup(self, fixturedef):
            # Such a fixture is created for one test, and then reused by tests in other files.
            if fixturedef.scope in ("session", "package"):
                with _timeline.part("startup"):
                    yield
            else:
                yield

    return _Plugin()


def _watcher():
    if not WANTED["calls"]:
        return _ReachWatcher()
    from rolling_calls import CallWatcher

    return CallWatcher(emit, source_function, profile_all_threads, WANTED["only"])


_timeline = _Timeline(_watcher())
