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
    """The folder that holds the script, for the front of PATH."""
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
    while sys.stdin not in select.select([sys.stdin, requests], [], [])[0]:
        script = int(requests.readline())
        with suppress(OSError), open(folder / str(script), "r+b", buffering=0) as answer:
            os.unlink(answer.name)
            answer.write(f"{_run(script, runner)}\n".encode())


def _run(script, runner):
    """The shell command that ends the script as the run ended, or none to decline."""
    process = Path("/proc", str(script))
    words, pairs = (
        os.fsdecode((process / name).read_bytes()).split("\0")[:-1]
        for name in ("cmdline", "environ")
    )
    env = dict(pair.split("=", 1) for pair in pairs)
    if _for_start(env) != _for_start(os.environ):
        return ""
    ends = [os.pidfd_open(script)]
    child = os.fork()
    if not child:
        _be(process, runner, words[words.index(runner) + 1 :], env)
    ends.append(os.pidfd_open(child))
    select.select(ends, [], [])  # a script that is killed takes the run with it
    for end in ends:
        os.close(end)
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return f"exit {code}" if code >= 0 else f"kill {code} $$"


def _for_start(env):
    """The variables that Python reads as it starts, and that a fork cannot follow."""
    names = {name for name in env if name.startswith(("PYTHON", "LANG", "LC_", "TZ"))}
    return {name: env[name] for name in names - {"PYTHONPATH", "PYTHONDONTWRITEBYTECODE"}}


def _be(process, runner, args, env):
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
        os._exit(code if isinstance(code, int) else int(code is not None))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
