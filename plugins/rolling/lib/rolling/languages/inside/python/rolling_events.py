"""Reads what the toolkit wants recorded, and writes the events for it."""

# mypy: ignore-errors
import os

# These are bound now, since a test may patch their modules.
from json import dumps, load
from os import write
from os.path import realpath

_FOLDER = os.environ["ROLLING_RECORDING"]

with open(os.path.join(_FOLDER, "wanted.json")) as _file:
    WANTED = load(_file)
_ROOT = os.path.join(WANTED["root"], "")
_EVENTS = os.open(os.path.join(_FOLDER, "python.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)


class WantedPaths(dict):
    """Maps a file's name to its path from the root, or to nothing if it is not among `wanted`."""

    def __init__(self, wanted):
        self.wanted = set(wanted)

    def __missing__(self, file_name):
        path = realpath(file_name).replace(_ROOT, "", 1)
        self[file_name] = path if path in self.wanted else ""
        return self[file_name]


def is_generated(code):
    """Say whether the compiler made this code to evaluate annotations or types on demand.

    From Python 3.14 it does so for each annotated definition, on that definition's own lines.
    """
    return code.co_name == "__annotate__" or code.co_varnames[:1] == (".format",)


def emit(event):
    """Write an event at once, so that a process which is killed or forked loses none."""
    try:
        write(_EVENTS, dumps(event).encode() + b"\n")
    except OSError:  # A full disk or a closed descriptor must not fail the test.
        return
