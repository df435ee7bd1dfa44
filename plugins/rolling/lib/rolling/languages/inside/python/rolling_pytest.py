"""A pytest plugin that narrows the run to the chosen files, and runs each of their tests uncached.

PYTEST_DONT_REWRITE
"""

# mypy: ignore-errors
import os
import sys

import rolling_request as request

# Options of pytest and its plugins that pick tests, stop early, retry, or rewrite what is expected.
_OFF = {
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    "maxfail": 0,
    "usepdb": False,
    "looponfail": False,
    "testmon": False,
    "testmon_noselect": False,
    "testmon_nocollect": False,
    "testmon_forceselect": False,
    "no-testmon": True,
    "picked": None,
    "reruns": 0,
    "force_reruns": 0,
    "retries": 0,
    "force_flaky": False,
    "update_snapshots": False,
    "snapshot_update": False,
    "force_regen": False,
    "regen_all": False,
    "update_goldens": False,
}
_NO_TESTS = 5  # pytest's exit code


def install(config_module):
    """Register the plugin as a built-in one, so that the project's settings cannot disable it."""
    original = config_module.get_config

    def get_config(*args, **kwargs):
        config = original(*args, **kwargs)
        if "ROLLING_REQUEST" in os.environ:
            config.pluginmanager.register(_plugin(), "rolling")
        return config

    config_module.get_config = get_config


def _plugin():
    """Return the plugin. pytest is imported only now, since it is still loading at `install`."""
    import pytest

    first = pytest.hookimpl(tryfirst=True)
    first(_Plugin.pytest_load_initial_conftests)
    first(_Plugin.pytest_collection_modifyitems)
    first(_Plugin.pytest_runtest_setup)
    pytest.hookimpl(hookwrapper=True, tryfirst=True)(_Plugin.pytest_cmdline_main)
    pytest.hookimpl(hookwrapper=True)(_Plugin.pytest_make_collect_report)
    return _Plugin(pytest)


class _Plugin:
    """The hooks, which `_plugin` marks with the order that pytest is to call them in."""

    def __init__(self, pytest):
        self._pytest = pytest
        self._is_read = request.is_for("pytest")
        self._chosen = request.get("chosen") if self._is_read else []

    def pytest_load_initial_conftests(self, early_config, args):
        """Add the run's flags and words, before any `--`."""
        if not self._is_read:
            return
        words = request.get("flags") + request.get("words")
        # Only xdist knows about workers. Without it the tests run in one process.
        if not hasattr(early_config.known_args_namespace, "numprocesses"):
            words = [word for word in words if not word.startswith("--numprocesses=")]
        end = args.index("--") if "--" in args else len(args)
        args[end:end] = words

    def pytest_cmdline_main(self, config):
        """Switch off the options that would skip, cache or retry a test."""
        for name, value in _OFF.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        if getattr(config.option, "inline_snapshot", None):
            config.option.inline_snapshot = "disable"
        yield

    def pytest_make_collect_report(self, collector):
        """Collect nothing from a file that is not chosen, and do not import it."""
        is_package = isinstance(collector, getattr(self._pytest, "Package", ()))
        is_file = isinstance(collector, self._pytest.File) and not is_package
        if self._chosen and is_file and not request.is_chosen(_path(collector)):
            collector.collect = list  # calling it gives an empty list
        yield

    def pytest_collection_modifyitems(self, items):
        """Keep only the chosen tests, and disable retries."""
        if self._chosen:
            items[:] = _narrowed(items, self._chosen, self._pytest.UsageError)
        for item in items:
            item.own_markers[:] = [mark for mark in item.own_markers if mark.name != "flaky"]

    def pytest_collection_finish(self, session):
        """Have pytest-django recreate its database, unless that would destroy real data."""
        if getattr(session.config.option, "reuse_db", False) and "django.conf" in sys.modules:
            import rolling_django

            session.config.option.reuse_db = rolling_django.tests_use_real_database()

    def pytest_runtest_setup(self):
        request.hide()

    def pytest_sessionfinish(self, session):
        # The chosen files may be those of a later call in the same command.
        if self._chosen and session.exitstatus == _NO_TESTS:
            session.exitstatus = 0
        request.show()


def _path(node):
    return str(getattr(node, "path", None) or node.fspath)  # before pytest 7 there is only fspath


def _narrowed(items, chosen, error):
    """Return the tests that were chosen by their file, or by an id such as `a.py::Class::test`."""
    if not any("::" in choice for choice in chosen):
        return items
    kept = []
    matched_choices = set()
    collected_files = set()
    for item in items:
        file = os.path.realpath(_path(item))
        collected_files.add(file)
        _, _, name_in_file = item.nodeid.partition("::")
        name = f"{file}::{name_in_file}"
        for choice in chosen:
            if name == choice or name.startswith((choice + "::", choice + "[", choice + os.sep)):
                matched_choices.add(choice)
                kept.append(item)
    for choice in chosen:
        file, _, _ = choice.partition("::")
        if choice not in matched_choices and file in collected_files:
            raise error("not found: " + choice)
    return list(dict.fromkeys(kept))
