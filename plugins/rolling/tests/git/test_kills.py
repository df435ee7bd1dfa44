"""Nothing is lost when the toolkit is killed, or runs out of disk, at any point."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import Clone, lacking
from tiny import FIXED, OLD_TEST, TEST, branch_of, contents, history, picture


@pytest.mark.parametrize("verb", ["update-ref", "symbolic-ref"])
def test_the_locks_of_a_git_that_died_with_us_are_cleared(clone, tmp_path, verb):
    history(clone)
    dying = tmp_path / "bin" / "git"
    dying.parent.mkdir()
    dying.write_text(
        f'#!/bin/sh\ncase "$*" in *"{verb} -m"*) touch .git/HEAD.lock; kill -9 $PPID $$;; esac\n'
        f'exec "{shutil.which("git")}" "$@"\n'
    )
    dying.chmod(0o755)
    before = picture(clone)
    clone.rolling("begin", env={"PATH": f"{dying.parent}:{os.environ['PATH']}"}, code=-9)
    assert sorted(path.name for path in clone.root.glob(".git/*.lock")) == [
        "HEAD.lock",
        "index.lock",
    ]
    clone.rolling("status")
    assert picture(clone) == before
    assert clone.data("begin")["verdict"] == "proven"


def fill_the_disk(folder):
    """Close a lesson with more and more room, from none until there is enough."""
    os.environ["ROLLING_HOME"] = f"{folder}/state"
    clone = history(Clone.init(Path(folder, "clone")), later={"big.txt": "x" * 9000}, start="then")
    filler, refusals = Path(folder, "filler"), 0
    for command in ("begin", "verify", "close"):
        for pages in range(0, 400, 3):
            before = contents(clone), branch_of(clone)
            with filler.open("wb") as stream:
                os.posix_fallocate(
                    stream.fileno(), 0, shutil.disk_usage(folder).free - 4096 * pages
                )
            reply = clone.data(command, code=None)
            filler.unlink()
            clone.rolling("status")
            if reply["ok"] or branch_of(clone) != before[1]:
                break
            assert contents(clone) == before[0], reply
            refusals += 1
        if command == "begin":
            branch = branch_of(clone)
            clone.write({"calc.py": FIXED, TEST: OLD_TEST + "# mine\n"})
    assert refusals > 5
    assert (branch_of(clone), clone.git("status", "--porcelain")) == ("main", "")
    assert clone.git("show", f"{branch}:{TEST}").endswith("# mine")
    assert clone.data("status")["satisfied"] == ["doubling"]


if sys.platform == "linux":  # elsewhere a test cannot make a small file system of its own

    def test_a_full_disk_loses_nothing(tmp_path):
        if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
            lacking("a mount namespace")
        (tmp_path / "disk").mkdir()
        script = 'mount -t tmpfs -o size=4m small "$1" && exec "$2" -c "$3" "$1"'
        code = "import sys, test_kills; test_kills.fill_the_disk(sys.argv[1])"
        done = subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, "sh", tmp_path / "disk", sys.executable, code],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
