"""A `python3` whose `-m unittest` or `-m pytest` is a fork of a Python that has imported it.

A proof runs a tiny suite five times, and nearly all of each run is that import. The script that
stands in for `python3` waits while the fork uses its arguments, folder, environment and output,
which only Linux lets another process read. For anything unusual, it becomes the real Python.
"""

import atexit
import functools
import gc
import importlib
import os
import runpy
import select
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

RUNNERS = ("unittest", "pytest")
SCRIPT = """#!/bin/sh
if [ "$1" = -m ] && [ -p {folder}/"$2" ] &&
  [ -p /dev/fd/1 ] && [ -p /dev/fd/2 ] && [ -c /dev/fd/0 ]; then
  mkfifo {folder}/$$ && exec 4>&1 5>&2 6<>{folder}/$$
  echo $$ >{folder}/"$2"
  read -r ending <&6
  eval "$ending"
fi
exec {python} "$@" 4>&- 5>&- 6>&-
"""
_USUAL = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@functools.cache
def stand_in():
    """Return the folder that holds the script, for the front of PATH."""
    folder = Path(tempfile.mkdtemp(prefix="warm-"))
    quoted = {"folder": shlex.quote(str(folder)), "python": shlex.quote(sys.executable)}
    (folder / "python3").write_text(SCRIPT.format(**quoted))
    (folder / "python3").chmod(0o755)
    atexit.register(shutil.rmtree, folder)
    for runner in RUNNERS:
        os.mkfifo(folder / runner)
        argv = [sys.executable, __file__, folder, runner]
        server = subprocess.Popen(argv, cwd="/", env=_USUAL, stdin=subprocess.PIPE)
        atexit.register(server.communicate)
    return str(folder)


def _serve(folder, runner):
    importlib.import_module(runner)
    gc.disable()
    gc.freeze()  # pytest collects as it ends, which would copy every page of the fork
    requests = open(folder / runner, "r+b", buffering=0)  # noqa: SIM115
    while True:
        ready, _, _ = select.select([sys.stdin, requests], [], [])
        if sys.stdin in ready:  # The tests have ended and closed it.
            return
        script_pid = int(requests.readline())
        with suppress(OSError), open(folder / str(script_pid), "r+b", buffering=0) as answer:
            os.unlink(answer.name)
            answer.write(f"{_run(script_pid, runner)}\n".encode())


def _run(script_pid, runner):
    """Return the shell command that ends the script as the run ended, or nothing to decline."""
    process = Path("/proc", str(script_pid))
    words = _fields(process / "cmdline")
    env = dict(pair.split("=", 1) for pair in _fields(process / "environ"))
    if _for_start(env) != _for_start(os.environ):
        return ""
    script_ended = os.pidfd_open(script_pid)
    child = os.fork()
    if child == 0:
        args = words[words.index(runner) + 1 :]
        _run_and_exit(process, runner, args, env)
    child_ended = os.pidfd_open(child)
    # This waits for either, since a script that is killed takes the run with it.
    select.select([script_ended, child_ended], [], [])
    os.close(script_ended)
    os.close(child_ended)
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(child, signal.SIGKILL)
    _, status = os.waitpid(child, 0)
    if os.WIFSIGNALED(status):
        return f"kill -{os.WTERMSIG(status)} $$"
    return f"exit {os.WEXITSTATUS(status)}"


def _fields(file):
    """Return the fields of a file in /proc, each of which ends with a null byte."""
    return os.fsdecode(file.read_bytes()).split("\0")[:-1]


def _for_start(env):
    """Return the variables that Python reads as it starts, and that a fork cannot follow."""
    names = {name for name in env if name.startswith(("PYTHON", "LANG", "LC_", "TZ"))}
    return {name: env[name] for name in names - {"PYTHONPATH", "PYTHONDONTWRITEBYTECODE"}}


def _run_and_exit(process, runner, args, env):
    """Act as `python3 -m RUNNER` in this fork, with the folder and the output of the script."""
    code = 1
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(process / "fd/4", os.O_WRONLY), 1)
        os.dup2(os.open(process / "fd/5", os.O_WRONLY), 2)
        os.chdir(process / "cwd")
        os.environ.clear()
        os.environ.update(env)
        sys.dont_write_bytecode = bool(env.get("PYTHONDONTWRITEBYTECODE"))
        added = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
        sys.path[:1] = map(os.path.abspath, added)
        sys.modules.pop("sitecustomize", None)
        site.execsitecustomize()
        sys.path.insert(0, os.getcwd())
        sys.argv[1:] = args
        runpy.run_module(runner, run_name="__main__", alter_sys=True)
    except SystemExit as ended:
        code = ended.code
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        if code is None:
            code = 0
        os._exit(code if isinstance(code, int) else 1)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
