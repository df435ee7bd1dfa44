"""A real git clone and the real executables, for tests."""

import atexit
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import warm

PLUGIN = Path(__file__).resolve().parents[1]
PROJECT = PLUGIN.parents[1]
NODE_MODULES = PROJECT / ".tools/node/node_modules"
TOOL_FOLDERS = [NODE_MODULES / ".bin"]


def lacking(what):
    """Skip on a person's machine. CI installs everything, so there a skip would hide a fault."""
    reason = f"needs {what} (see .ci/install)"
    pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def need(program):
    """The path of a program, the pinned copy first. It stays on PATH for the rest of the test."""
    path = os.pathsep.join([*map(str, TOOL_FOLDERS), os.environ["PATH"]])
    found = shutil.which(program, path=path) or lacking(program)
    if shutil.which(program) != found:
        _prefer(os.path.dirname(found))
    return Path(found)


def git_version():
    """Such as (2, 39)."""
    printed = subprocess.check_output(["git", "version"], text=True)
    return tuple(map(int, printed.split()[2].split(".")[:2]))


def need_git(*version):
    """For a feature that came with this version. An older git gives way to the newest."""
    if git_version() < version:
        _prefer(str(PROJECT / ".tools/git-newest/bin"))
        if git_version() < version:
            lacking(f"git {'.'.join(map(str, version))} or later")


def _prefer(folder):
    """After the first entry, which is the Python under test. `sealed` restores PATH."""
    first, *rest = os.get_exec_path()
    os.environ["PATH"] = os.pathsep.join([first, folder, *rest])


def scratch():
    """A folder that outlasts the test."""
    folder = tempfile.mkdtemp(prefix="rolling-tests-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


class Clone:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def init(cls, root):
        Path(root).mkdir(parents=True, exist_ok=True)
        clone = cls(root)
        clone.git("init", "-q", "-b", "main")
        return clone

    def git(self, *args, check=True):
        argv = [shutil.which("git"), "-C", self.root, *map(str, args)]
        done = subprocess.run(argv, capture_output=True, close_fds=False)  # so it is not forked
        assert not (check and done.returncode), done.stderr
        return os.fsdecode(done.stdout).rstrip("\n")

    def write(self, files):
        """Write each path's text or bytes. None deletes it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, message, files=()):
        self.write(dict(files))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, program, *args, stdin="", code=0, cwd="", env=(), launcher=False):
        """What an executable of the plugin printed. `code=None` accepts any exit code.

        Most calls go to a warm process. A test of the script in `bin/` says `launcher=True`.
        """
        args, given = list(map(str, args)), stdin.encode()
        where = {"cwd": self.root / cwd, "env": {**os.environ, **dict(env)}}
        forked = not launcher and warm.serves(program, where["env"])
        done = forked and warm.run(program, args, stdin=given, **where)
        # What follows from a hook that fails is its launcher's business.
        if not done or (program == "rolling-hook" and done.returncode):
            argv = [PLUGIN / "bin" / program, *args]
            done = subprocess.run(argv, input=given, capture_output=True, **where)
        out, err = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert "Traceback (most recent call last)" not in err, err
        assert code in (None, done.returncode), f"exit {done.returncode}\n{out}\n{err}"
        return out

    def rolling(self, *args, **options):
        return self.run("rolling", *args, **options)

    def data(self, *args, **options):
        return json.loads(self.rolling(*args, "--json", **options))
