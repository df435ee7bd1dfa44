"""Loads an overlay's text in place of a file's own, and adds the probes of rolling_lines.py.

Such a module is compiled in memory, so `__pycache__` is neither read nor written for it.

PYTEST_DONT_REWRITE
"""

# mypy: ignore-errors
import ast
import linecache
import os
import sys
from importlib.machinery import SourceFileLoader

import rolling_lines
from rolling_events import WANTED, WantedPaths, emit

# This variable tells a worker, or a test's subprocess, that it is a part of the tests.
_INHERITED = "ROLLING_RECORDING_TESTS_BEGUN"

_overlaid_paths = WantedPaths(WANTED["overlay"])
_probed_paths = WantedPaths(rolling_lines.PROBED)
_original_get_code = SourceFileLoader.get_code
# Another step of the command, such as a migration, may work on real data. It gets the real files.
_is_test_process = _INHERITED in os.environ


def _begin_tests():
    global _is_test_process
    if not _is_test_process:
        _is_test_process = True
        os.environ[_INHERITED] = "1"
        rolling_lines.announce()


def _is_ours_to_compile(file_name):
    return _probed_paths[file_name] or (_is_test_process and _overlaid_paths[file_name])


def _compiled(file_name, rewrite=None):
    """Return the code to run for a file. `rewrite` may change its syntax tree first."""
    path = _is_test_process and _overlaid_paths[file_name]
    if not path:
        with open(file_name, "rb") as file:
            return _compile(file.read(), file_name, rewrite)
    text = WANTED["overlay"][path]
    try:
        code = _compile(text.encode("utf-8", "surrogateescape"), file_name, rewrite)
    except (SyntaxError, ValueError) as error:
        emit({"uncompiled": path, "message": str(error)})
        raise
    # A traceback must quote the text that ran. An entry with no time is never read again from disk.
    linecache.cache[file_name] = (len(text), None, text.splitlines(keepends=True), file_name)
    emit({"overlaid": path})
    return code


def _compile(source, file_name, rewrite):
    tree = ast.parse(source, file_name)
    if _probed_paths[file_name]:
        rolling_lines.add_probes(tree, _probed_paths[file_name])
    if rewrite:
        rewrite(tree, source)
    code = compile(tree, file_name, "exec", dont_inherit=True)
    rolling_lines.compiled_with_probes.append(code)
    return code


def _get_code(loader, name):
    """Stand in for `SourceFileLoader.get_code`."""
    file_name = str(loader.get_filename(name))
    if _is_ours_to_compile(file_name):
        return _compiled(file_name)
    return _original_get_code(loader, name)


def install_in_unittest(unittest):
    """Take this for a test process once unittest looks for tests."""

    def beginning_tests(load):
        def begin_and_load(*args, **kwargs):
            _begin_tests()
            return load(*args, **kwargs)

        return begin_and_load

    for name in ("discover", "loadTestsFromName", "loadTestsFromModule"):
        setattr(unittest.TestLoader, name, beginning_tests(getattr(unittest.TestLoader, name)))


def install_in_django(_management):
    """Take `manage.py test` for a test process at once, since it loads the models first."""
    if sys.argv[1:2] == ["test"]:
        _begin_tests()


def install_in_pytest(config_module):
    """Take this for a test process once pytest starts."""
    get_config = config_module.get_config

    def begin_and_get_config(*args, **kwargs):
        _begin_tests()
        return get_config(*args, **kwargs)

    config_module.get_config = begin_and_get_config


def install_in_rewriter(rewriter):
    """Reach the tests and plugins too, which pytest loads itself and keeps in its own cache."""
    exec_module = rewriter.AssertionRewritingHook.exec_module

    def exec_ours(hook, module):
        __tracebackhide__ = True
        file_name = module.__spec__.origin
        if not _is_ours_to_compile(file_name):
            return exec_module(hook, module)

        def rewrite(tree, source):
            rewriter.rewrite_asserts(tree, source, file_name, hook.config)

        return exec(_compiled(file_name, rewrite), module.__dict__)

    rewriter.AssertionRewritingHook.exec_module = exec_ours


SourceFileLoader.get_code = _get_code
