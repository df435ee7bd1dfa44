"""The smallest repository that has an exercise: one bug, one fix and one lesson."""

import json
import os
import re
import shutil
import stat
import subprocess

from frozen import state_of
from support import Clone, scratch

BUGGY = "def double(n):\n    return n + 2\n"
FIXED = "def double(n):\n    return n * 2\n"
OLD_TEST = """import unittest

import calc


class CalcTest(unittest.TestCase):
    def test_two(self):
        self.assertEqual(calc.double(2), 4)
"""
NEW_CASE = "\n    def test_three(self):\n        self.assertEqual(calc.double(3), 6)\n"
NEW_TEST = OLD_TEST + NEW_CASE
TEST = "tests/test_calc.py"
LESSON = ".rolling/lessons/doubling.md"
MINE = FIXED + "# mine\n"
# A stand-in for a runner that names no tests.
CHECK = f"! grep -q test_three {TEST} || grep -q '[*]' calc.py\n"


def map_files(fix="", command="python3 -m unittest", task="", lesson="", more=""):
    """Return the map's files. `more`, `lesson` and `task` are further lines of front matter."""
    fix_line = f"fix: {fix}" if fix else ""
    return {
        ".rolling/map.md": f"---\nname: Tiny\ncommands:\n  test: {command}\n{more}\n---\n"
        "## Regions\n- **core**: `calc.py`\n## Suggested courses\n### All\n1. core, working\n",
        ".rolling/lessons/doubling.md": f"---\ntitle: Doubling\nregion: core\ndepth: working\n"
        f"{lesson}\n---\nSee `calc.py#double`.\n## Rubric\nIt doubles.\n",
        ".rolling/tasks/three.md": f"---\nlesson: doubling\n{fix_line}\n{task}\n---\n"
        "## Brief\nThree does not double.\n",
    }


def history(clone, before=(), fix=(), later=(), start="today", **map_options):
    """Commit the bug, the fix and the map, and open the lesson.

    `before`, `fix` and `later` are further files for those three commits. With `start="then"`,
    the fix cannot be undone today.
    """
    first = {"calc.py": BUGGY, "tests/__init__.py": "", TEST: OLD_TEST, "README": "Tiny\n"}
    clone.commit("Begin", {**first, **dict(before)})
    clone.fix = clone.commit("Multiply", {"calc.py": FIXED, TEST: NEW_TEST, **dict(fix)})
    last = {}
    if start == "then":
        last["calc.py"] = "def double(number):\n    return 2 * number\n"
    last.update(later)
    last.update(map_files(clone.fix, **map_options))
    clone.commit("Add the map", last)
    clone.rolling("open", "doubling")
    return clone


def by_shell(clone, first="", before=(), **options):
    """Build the history with a shell script for its test command, which begins with `first`."""
    files = {"check.sh": f"{first}\n{CHECK}", **dict(before)}
    return history(clone, files, command="sh check.sh", **options)


def quick(clone, first="", before=(), **options):
    """Build the history that is cheapest to prove and to verify, for a test about neither."""
    return by_shell(clone, first, before, task=f"held: {TEST}\nheld-verify: test", **options)


_BEGUN = {}


def begun(clone, recipe=quick, **options):
    """Fill an empty clone with an exercise that has just begun, and return its branch.

    It is a copy of one that was begun once, for a test of what comes afterwards.
    """
    key = recipe, repr(options)
    if key not in _BEGUN:
        first = recipe(Clone.init(scratch() / "clone"), **options)
        branch = first.data("begin")["branch"]
        shutil.move(state_of(first), first.root.with_name("state"))
        _BEGUN[key] = first.root, branch
    root, branch = _BEGUN[key]
    shutil.copytree(root, clone.root, dirs_exist_ok=True)
    shutil.copytree(root.with_name("state"), state_of(clone))
    clone.write({".git/rolling/path": str(clone.root.resolve() / ".git")})
    clone.git("update-index", "--refresh")  # copied files have new inodes
    return branch


def contents(clone):
    """Return the working tree: each file's bytes and run bit, and each link's target."""
    found = {}
    for folder, subfolders, files in os.walk(clone.root):
        subfolders[:] = [name for name in subfolders if name not in (".git", "__pycache__")]
        for name in files + subfolders:
            if name == ".git":  # In a linked worktree, it is a file.
                continue
            path = clone.root / folder / name
            key = str(path.relative_to(clone.root))
            if path.is_symlink():
                found[key] = (os.fsencode(os.readlink(path)), "link")
            elif not path.is_dir():
                is_executable = bool(path.stat().st_mode & stat.S_IXUSR)
                found[key] = (path.read_bytes(), is_executable)
    return found


def picture(clone):
    """Return the tree, the index, HEAD and every ref, to show that a command left no mark."""
    views = (("ls-files", "-sv"), ("for-each-ref",), ("rev-parse", "--symbolic-full-name", "HEAD"))
    exclude = clone.root / clone.git("rev-parse", "--git-path", "info/exclude")
    rules = exclude.read_text() if exclude.exists() else ""
    return contents(clone), [clone.git(*view) for view in views], rules


def branch_of(clone):
    return clone.git("branch", "--show-current")


def changed(clone):
    return clone.git("status", "--porcelain", "-uall").splitlines()


def evidence(clone, lesson):
    return (state_of(clone) / "evidence" / f"{lesson}.md").read_text()


def stored_lesson(clone):
    """Return the one open lesson, as its file has it."""
    file = state_of(clone) / "worktrees/main/lessons.json"
    (lesson,) = json.loads(file.read_text())["lessons"]
    return lesson


def refused(clone, *command):
    """Return the refusal's text, having checked that the command changed nothing."""
    before = picture(clone)
    text = clone.rolling(*command, code=1)
    assert picture(clone) == before
    return text


def advised(reply):
    """Return the arguments of the first git command that a reply quotes."""
    quoted = re.search(r"`git ([^`]*)`", reply)
    assert quoted, reply
    return quoted[1].split()


def solve_and_close(clone):
    """Solve the exercise and close it. Return its branch and the reply to `close`."""
    branch = branch_of(clone)
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    reply = clone.rolling("close")
    assert clone.git("show", f"{branch}:calc.py") == FIXED.strip()
    return branch, reply


def cloned(source, target, *options):
    url = source.root.as_uri()
    subprocess.run(["git", "clone", "-q", *options, url, target], check=True, capture_output=True)
    return Clone(target)
