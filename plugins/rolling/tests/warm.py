"""Runs the toolkit in forks of a process that has imported it, which saves most of a call's cost.

Each call is still a process of its own, with the caller's folder, environment and streams.
It leaves out only the launcher and Python's start, so `serves` declines where those may matter.
"""

import atexit
import functools
import gc
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

LIB = Path(__file__).resolve().parents[1] / "lib"
# The module whose `main` each executable calls.
ENTRIES = {
    "rolling": "rolling.cli.tutor",
    "rolling-map": "rolling.cli.author",
    "rolling-hook": "rolling.hooks.main",
}
# The beginnings of variables that the launcher reads, or Python as it starts.
_READ_FIRST = ("LANG", "LC_", "OS", "PYTHON", "TZ")
_USUAL = dict(os.environ)


def serves(program, env):
    return (
        program in ENTRIES
        and threading.current_thread() is threading.main_thread()  # one call at a time
        and not env.get("ROLLING_TEST_COLD")
        and env.get("PATH", "").split(os.pathsep)[0] == os.path.dirname(sys.executable)
        and not any(name.startswith(_READ_FIRST) for name, _ in env.items() ^ _USUAL.items())
    )


def run(program, args, cwd, env, stdin):
    """What `subprocess.run` would give for the executable, with its output captured."""
    umask = os.umask(0o077)
    os.umask(umask)
    server = _server()
    if hasattr(os, "pidfd_open"):
        from warm_runners import stand_in  # here, since the server cannot import this folder

        env = {**env, "PATH": stand_in() + os.pathsep + env["PATH"]}
    try:
        pickle.dump((program, args, str(cwd), env, umask, stdin), server.stdin)
        server.stdin.flush()
        return subprocess.CompletedProcess([program, *args], *pickle.load(server.stdout))
    except BaseException:  # or the next call would read this one's answer
        _server.cache_clear()
        server.kill()
        raise


@functools.cache
def _server():
    argv = [sys.executable, "-I", "-S", "-X", "utf8", __file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(argv, cwd="/", env=_USUAL, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    sys.path.insert(0, str(LIB))
    # The toolkit counts its time from its import, so the clock stands still between calls.
    clock, idle = time.monotonic, 0.0
    time.monotonic = lambda: clock() - idle
    for file in LIB.glob("*/**/*.py"):
        with suppress(Exception):  # a call that needs the module will show the error
            name = ".".join(file.relative_to(LIB).with_suffix("").parts)
            importlib.import_module(name.removesuffix(".__init__"))
    os.fsync = os.fstat  # only a power cut could tell, and waiting for the disk is slow
    gc.disable()
    imported = clock()
    while requests.peek(1):
        *call, stdin = pickle.load(requests)
        with _stream(stdin) as given, _stream() as out, _stream() as err:
            idle = clock() - imported
            child = os.fork()
            if not child:
                for number, stream in enumerate((given, out, err)):
                    os.dup2(stream.fileno(), number)
                os.close(requests.fileno())
                os.close(answers.fileno())
                _be(*call)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            out.seek(0)
            err.seek(0)
            pickle.dump((code, out.read(), err.read()), answers)
            answers.flush()


def _stream(content=b""):
    stream = tempfile.TemporaryFile()  # noqa: SIM115
    stream.write(content)
    stream.seek(0)
    return stream


def _be(program, args, cwd, env, umask):
    code = 1
    try:
        os.chdir(cwd)
        os.umask(umask)
        os.environ.clear()
        os.environ.update(env, PWD=cwd)
        sys.argv = [str(LIB / "launch.py"), *args]
        code = importlib.import_module(ENTRIES[program]).main()
    except SystemExit as ended:
        code = ended.code
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(code if isinstance(code, int) else int(code is not None))


if __name__ == "__main__":
    _serve()
