"""Calls a checkout's entry points, each in a fork of this process with the library loaded."""

import gc
import importlib
import json
import os
import pkgutil
import re
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from walk.stops import Stops

# These are the only names that the walk knows in the library. An entry point is a module's `main`.
LIBRARY, PACKAGE = "plugins/rolling/lib", "rolling"
ENTRIES = {"rolling": "rolling.cli.tutor", "rolling-hook": "rolling.hooks.main"}
# A runner with a recorder is too slow to walk, so the project's script stands in as this one's.
RUNNERS, RECORDERS = "rolling.languages.generic", "rolling.languages.recorders"

# The audit events before which a kill can fall.
EFFECTS = {
    *("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.link"),
    "subprocess.Popen",
}


@dataclass
class Kill:
    at_effect: int = 0  # the toolkit alone, before this one of its writes and process starts
    after: float = 0  # or the toolkit and its git together, after these seconds


@dataclass
class Call:
    killed: bool
    crash: str
    data: dict
    effects: int
    seconds: float


def _unload():
    names = [name for name in sys.modules if name.partition(".")[0] == PACKAGE]
    return {name: sys.modules.pop(name) for name in names}


def _patterns():
    return {(key[1], int(key[2])) for key in re._cache if key[0] is str}


class Toolkit:
    def __init__(self, checkout):
        """Load the checkout's library, apart from any copy that this process has imported."""
        others, self.loaded_at = _unload(), time.monotonic()
        sys.path.insert(0, str(Path(checkout, LIBRARY).resolve(strict=True)))
        try:
            package = importlib.import_module(PACKAGE)
            for module in pkgutil.walk_packages(package.__path__, f"{PACKAGE}."):
                if not module.name.endswith("__main__"):
                    importlib.import_module(module.name)
        finally:
            del sys.path[0]
            self.modules = _unload()
            sys.modules.update(others)
        self.mains = {program: self.modules[name].main for program, name in ENTRIES.items()}

    def call(self, world, argv, stdin="", kill=None, command=None):
        """Run an entry point to its end. `command` is told whenever the toolkit stops for it."""
        with closing(Stops(world.folder)) as stops:
            return self._call(world, argv, stdin, kill, command, stops)

    def _call(self, world, argv, stdin, kill, command, stops):
        files = [world.folder / name for name in ("stdin", "stdout", "stderr", "tally")]
        for file, text in zip(files, (stdin, "", "", "[0, []]")):
            file.write_text(text)
        began, known = time.monotonic(), _patterns()
        if not (pid := os.fork()):
            try:
                self._become(world, argv, files)
                stops.join(before_processes=command and command.is_restless)
                effects = _arm(kill or Kill())
                self.mains[argv[0]]()
                sys.stdout.flush()
                files[3].write_text(json.dumps([effects[0], list(_patterns() - known)]))
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                sys.stderr.flush()
            finally:
                os._exit(1)
        status = stops.serve(pid, command)
        seconds, killed = time.monotonic() - began, bool(kill) and os.WIFSIGNALED(status)
        out, err, tally = (file.read_text(encoding="utf-8") for file in files[1:])
        if status:
            return Call(killed, "" if killed else err or f"wait status {status}", {}, 0, seconds)
        effects, patterns = json.loads(tally)
        for pattern, flags in patterns:  # so that later forks need not: it is a third of their time
            re.compile(pattern, flags)
        return Call(False, "", json.loads(out or "{}"), effects, seconds)

    def _become(self, world, argv, files):
        """Make this fork look like a process that has just started."""
        gc.disable()  # a collection would copy every page of the parent
        os.setsid()
        os.chdir(world.root)
        os.environ.clear()
        os.environ.update(world.env)
        for number, (name, mode) in enumerate((("stdin", "r"), ("stdout", "w"), ("stderr", "w"))):
            os.dup2(os.open(files[number], os.O_RDWR), number)
            setattr(sys, name, os.fdopen(number, mode, encoding="utf-8", closefd=False))
        _unload()
        sys.modules.update(self.modules)
        if world.records:
            self.modules[RUNNERS].JUNIT.records = self.modules[RECORDERS].Detail.FUNCTIONS
        sys.argv, tempfile.tempdir = list(argv), None
        # The library counts its time limit from its import.
        clock, since = time.monotonic, time.monotonic() - self.loaded_at
        time.monotonic = lambda: clock() - since


def _arm(kill):
    """Count this process's effects, in the list that is returned, and kill it when due."""
    effects = [0]

    def audit(event, details):
        if event in EFFECTS and not (event == "open" and details[1] in ("r", "rb")):
            effects[0] += 1
            if effects[0] == kill.at_effect:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    if kill.after:
        threading.Timer(kill.after, os.killpg, (0, signal.SIGKILL)).start()
    return effects
