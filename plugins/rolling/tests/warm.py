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
import re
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
_MOST_PATTERNS = 10_000  # in the cache of `re`, which would otherwise drop some past 512


def serves(program, env):
    """Say whether a fork would do for this call what the real executable does."""
    if program not in ENTRIES or env.get("ROLLING_TEST_COLD"):
        return False
    if threading.current_thread() is not threading.main_thread():
        return False  # The server takes one call at a time.
    first_on_path = env.get("PATH", "").split(os.pathsep)[0]
    if first_on_path != os.path.dirname(sys.executable):
        return False
    differences = env.items() ^ _USUAL.items()
    return not any(name.startswith(_READ_FIRST) for name, _ in differences)


def run(program, args, cwd, env, stdin):
    """Return what `subprocess.run` would for the executable, with its output captured."""
    umask = os.umask(0o077)  # Setting it is the only way to read it.
    os.umask(umask)
    server = _server()
    if hasattr(os, "pidfd_open"):
        from warm_runners import stand_in  # here, since the server cannot import this folder

        env = {**env, "PATH": stand_in() + os.pathsep + env["PATH"]}
    try:
        pickle.dump((program, args, str(cwd), env, umask, stdin), server.stdin)
        server.stdin.flush()
        return subprocess.CompletedProcess([program, *args], *pickle.load(server.stdout))
    except BaseException:
        # The server is replaced, or the next call would read this one's answer.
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
    """Import the library, then answer each request on standard input from a fork."""
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    # The toolkit counts its time from its import, so the clock stands still between calls.
    real_clock = time.monotonic
    idle = 0.0
    time.monotonic = lambda: real_clock() - idle
    _import_library()
    os.fsync = os.fstat  # Only a power cut could tell, and waiting for the disk is slow.
    re._MAXCACHE = _MOST_PATTERNS
    gc.disable()
    imported_at = real_clock()
    while requests.peek(1):
        *call, stdin = pickle.load(requests)
        with _stream(stdin) as given, _stream() as out, _stream() as err, _stream() as patterns:
            idle = real_clock() - imported_at
            child = os.fork()
            if child == 0:
                for number, stream in enumerate((given, out, err)):
                    os.dup2(stream.fileno(), number)
                os.close(requests.fileno())
                os.close(answers.fileno())
                _call_and_exit(patterns, *call)
            _, status = os.waitpid(child, 0)
            pickle.dump((os.waitstatus_to_exitcode(status), _read(out), _read(err)), answers)
            answers.flush()
            _compile_patterns(_read(patterns))


def _import_library():
    sys.path.insert(0, str(LIB))
    for file in LIB.glob("*/**/*.py"):
        name = ".".join(file.relative_to(LIB).with_suffix("").parts)
        with suppress(Exception):  # A call that needs the module will show the error.
            importlib.import_module(name.removesuffix(".__init__"))


def _compile_patterns(pickled):
    """Compile the regular expressions that a fork used, so that later forks find them cached."""
    if pickled:  # A fork that was killed has reported none.
        for _, pattern, flags in pickle.loads(pickled):
            re.compile(pattern, flags)


def _read(stream):
    stream.seek(0)
    return stream.read()


def _stream(content=b""):
    stream = tempfile.TemporaryFile()  # noqa: SIM115
    stream.write(content)
    stream.seek(0)
    return stream


def _call_and_exit(patterns, program, args, cwd, env, umask):
    """Act as the executable in this fork, and report to `patterns` those that it compiled."""
    inherited = set(re._cache)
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
            pickle.dump(re._cache.keys() - inherited, patterns)
            patterns.flush()
        if code is None:
            code = 0
        os._exit(code if isinstance(code, int) else 1)


if __name__ == "__main__":
    _serve()
