"""Reads the toolkit's request for this run, for our hooks inside Python's test runners."""

# mypy: ignore-errors
import json
import os

PATH = os.environ.get("ROLLING_REQUEST", "")
try:
    with open(PATH) as _file:
        _REQUEST = json.load(_file)
except OSError:  # a test is loading a runner of its own
    _REQUEST = {}


def is_for(runner):
    """Say whether this is the runner whose results are read, and no test has started it."""
    return _REQUEST.get("runner") == runner and "ROLLING_REQUEST" in os.environ


def get(key):
    """Return one part of the request. `send` in routes.py lists them."""
    return _REQUEST[key]


def is_chosen(file):
    """Say whether the file is one of those chosen, or is in a folder that is."""
    real = os.path.realpath(file)
    for choice in _REQUEST["chosen"]:
        path = choice.partition("::")[0]
        if real == path or real.startswith(path + os.sep):
            return True
    return False


def hide():
    """Keep the request from any runner that a test starts."""
    os.environ.pop("ROLLING_REQUEST", None)
    for flags in _REQUEST.get("extended", {}).get("PYTEST_ADDOPTS", []):
        if flags in os.environ.get("PYTEST_ADDOPTS", ""):
            os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(flags, "").strip()


def show():
    """Undo `hide` once the tests are over, for a runner that this process starts next."""
    os.environ["ROLLING_REQUEST"] = PATH
