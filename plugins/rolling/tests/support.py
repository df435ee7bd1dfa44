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
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(program):
    """Return a program's path, and keep it on PATH for this test. A pinned copy comes first."""
    path = os.pathsep.join([*map(str, TOOL_FOLDERS), os.environ["PATH"]])
    found = shutil.which(program, path=path)
    if not found:
        lacking(program)
    if shutil.which(program) != found:
        _prefer(os.path.dirname(found))
    return Path(found)


def git_version():
    """Return the version of the git on PATH, such as (2, 39)."""
    printed = subprocess.check_output(["git", "version"], text=True)
    major, minor, *_ = printed.removeprefix("git version ").split(".")
    return int(major), int(minor)


def need_git(*version):
    """Require this version of git or a later one, and turn to the newest if PATH's is older."""
    if git_version() < version:
        _prefer(str(PROJECT / ".tools/git-newest/bin"))
        if git_version() < version:
            lacking(f"git {'.'.join(map(str, version))} or later")


def _prefer(folder):
    """Put a folder second on PATH, after the Python under test. `sealed` restores PATH."""
    first, *rest = os.get_exec_path()
    os.environ["PATH"] = os.pathsep.join([first, folder, *rest])


def scratch():
    """Return a new folder that outlasts the test."""
    folder = tempfile.mkdtemp(prefix="rolling-tests-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


class Clone:
    """A git repository in which a test writes files, and runs git and the toolkit."""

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
        # With a whole path and no `close_fds`, Python spawns git and does not fork.
        done = subprocess.run(argv, capture_output=True, close_fds=False)
        if check:
            assert done.returncode == 0, done.stderr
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
        """Run one of the executables and return its output. `code=None` accepts any exit code.

        Most calls go to a warm process. A test of the script in `bin/` says `launcher=True`.
        """
        args = [str(arg) for arg in args]
        where = {"cwd": self.root / cwd, "env": {**os.environ, **dict(env)}}
        needs_launcher = launcher or not warm.serves(program, where["env"])
        if not needs_launcher:
            done = warm.run(program, args, stdin=stdin.encode(), **where)
            # The launcher decides what follows from a hook that fails.
            needs_launcher = program == "rolling-hook" and done.returncode != 0
        if needs_launcher:
            argv = [PLUGIN / "bin" / program, *args]
            done = subprocess.run(argv, input=stdin.encode(), capture_output=True, **where)
        out = done.stdout.decode()
        err = done.stderr.decode(errors="replace")
        assert "Traceback (most recent call last)" not in err, err
        assert code in (None, done.returncode), f"exit {done.returncode}\n{out}\n{err}"
        return out

    def rolling(self, *args, **options):
        return self.run("rolling", *args, **options)

    def data(self, *args, **options):
        return json.loads(self.rolling(*args, "--json", **options))
