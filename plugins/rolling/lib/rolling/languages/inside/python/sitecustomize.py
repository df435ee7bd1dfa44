"""Python loads this as it starts. It adds our hook to each test runner that is then imported."""

# mypy: ignore-errors
import importlib
import importlib.util
import os
import sys

_HERE = os.path.dirname(__file__)
# Each runner module, with the function of ours that patches it once it is imported.
_FOR_RESULTS = [
    ("unittest", "rolling_unittest", "install"),
    ("django.test.runner", "rolling_django", "install_in_runner"),
    ("django.core.management", "rolling_django", "install_in_commands"),
    ("_pytest.config", "rolling_pytest", "install"),
]
_FOR_RECORDING = [
    ("unittest", "rolling_recorder", "install_in_unittest"),
    ("unittest.async_case", "rolling_recorder", "install_in_async_case"),
    ("_pytest.config", "rolling_recorder", "install_in_pytest"),
]
_FOR_LOADING = [
    ("unittest", "rolling_loading", "install_in_unittest"),
    ("django.core.management", "rolling_loading", "install_in_django"),
    ("_pytest.config", "rolling_loading", "install_in_pytest"),
    ("_pytest.assertion.rewrite", "rolling_loading", "install_in_rewriter"),
]
_hooks = {}  # those that this process needs, by the runner's module


class _Finder:
    """Finds our own modules, and has a runner's module call its hook once it has loaded."""

    def __init__(self):
        self.in_progress = set()  # names that we are asking the other finders for

    def find_spec(self, name, path=None, target=None):
        our_file = os.path.join(_HERE, name + ".py")
        if name.startswith("rolling_") and os.path.isfile(our_file):
            return importlib.util.spec_from_file_location(name, our_file)
        if name not in _hooks or name in self.in_progress:
            return None
        self.in_progress.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.in_progress.remove(name)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader)
        return spec


class _Loader:
    """Loads a runner's module with its real loader, and then installs our hook in it."""

    def __init__(self, loader):
        self.loader = loader

    def __getattr__(self, name):
        return getattr(self.loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        _install(module.__name__)


def _install(name):
    for module, function in _hooks[name]:
        install = getattr(importlib.import_module(module), function)
        install(sys.modules[name])


def _add_hooks(hooks):
    for name, module, function in hooks:
        _hooks.setdefault(name, []).append((module, function))


def _start():
    # This variable is unset in a test's subprocess, whose results we must not report.
    has_request = os.path.isfile(os.environ.get("ROLLING_REQUEST", ""))
    is_recorded = os.path.isdir(os.environ.get("ROLLING_RECORDING", ""))
    if has_request or is_recorded:
        sys.meta_path.insert(0, _Finder())
    if has_request:
        _add_hooks(_FOR_RESULTS)
    if is_recorded:
        _start_recorder()
    for name in _hooks:
        if name in sys.modules:
            _install(name)


def _start_recorder():
    """Start the parts that are wanted. A failure loses the recording, but the tests still run."""
    try:
        wanted = importlib.import_module("rolling_events").WANTED
        if wanted["overlay"] or wanted["lines"]:
            importlib.import_module("rolling_loading")
            _add_hooks(_FOR_LOADING)
        if wanted["sources"] or wanted["helpers"]:
            importlib.import_module("rolling_recorder")
            _add_hooks(_FOR_RECORDING)
    except Exception:
        return


_start()

# This file shadows the installation's `sitecustomize`, which some Pythons need to find packages.
sys.path[:] = [folder for folder in sys.path if folder != _HERE]
_this_module = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = _this_module
