"""The sample repository: a small shop with two years of history and a map.

today/ holds its files, map/ becomes its .rolling/, and history.txt says how it got there.
"""

from __future__ import annotations

import os
import re
import subprocess
from datetime import datetime
from pathlib import Path

from evals.sample.history import Change, Files, changes, replace_once

_HERE = Path(__file__).parent
_AUTHOR = "Shop maintainers <maintainers@shop.example>"


def build(path: Path) -> Path:
    """Make the repository in a new or empty folder. Its commit ids are always the same."""
    path = Path(path).resolve()
    path.mkdir(parents=True, exist_ok=True)
    if any(path.iterdir()):
        raise FileExistsError(f"{path} is not empty")
    _git(path, "init", "--quiet", "--initial-branch=main")
    _import_history(path)
    _git(path, "read-tree", "-m", "-u", "main")
    return path


def commit(root: Path, name: str) -> str:
    """Return the id of the commit that has this name in history.txt."""
    position = [change.name for change in changes()].index(name)
    return _git(root, "rev-list", "--reverse", "main").split()[position]


def solve(root: Path, name: str) -> list[str]:
    """Make a commit's change to the source by editing files, as a learner would. Returns them."""
    (change,) = [change for change in changes() if change.name == name]
    renamed = {old: new for later in changes() for old, new in later.moves.items()}
    written = {p: _read(_HERE / "today")[p] for p in change.adds if p.startswith("shop/")}
    for edit in change.edits:
        if edit.path.startswith("shop/"):
            path = edit.path if (root / edit.path).exists() else renamed[edit.path]
            text = written.get(path) or (root / path).read_text(encoding="utf-8")
            written[path] = replace_once(text, edit.before, edit.after)
    for path, text in written.items():
        (root / path).write_text(text, encoding="utf-8")
    return list(written)


def _read(folder: Path, prefix: str = "") -> Files:
    return {
        prefix + file.relative_to(folder).as_posix(): file.read_text(encoding="utf-8")
        for file in folder.rglob("*")
        if file.is_file() and (file.suffix in (".py", ".md") or file.name == ".gitignore")
    }


def _import_history(root: Path) -> None:
    history = changes()
    trees = [{**_read(_HERE / "today"), **_read(_HERE / "map", ".rolling/")}]
    for change in reversed(history[1:]):
        trees.insert(0, change.undo(trees[0]))
    ids: dict[str, str] = {}
    argv, pipe = ["git", "fast-import", "--quiet"], subprocess.PIPE
    with subprocess.Popen(argv, cwd=root, env=_environment(), stdin=pipe, stdout=pipe) as git:
        assert git.stdin and git.stdout
        for change, tree in zip(history, trees):
            # The map and the revert quote earlier commits, so each id is asked for at once.
            git.stdin.write(_commit(change, tree, ids) + b"get-mark :1\n")
            git.stdin.flush()
            ids[change.name] = git.stdout.readline().decode().strip()
    if git.returncode:
        raise subprocess.CalledProcessError(git.returncode, argv)


def _commit(change: Change, tree: Files, ids: dict[str, str]) -> bytes:
    def data(text: str, digits: int) -> str:
        text = re.sub(r"\{\{([\w-]+)\}\}", lambda name: ids[name[1]][:digits], text)
        return f"data {len(text.encode())}\n{text}"

    when = int(datetime.fromisoformat(f"{change.date}T10:00+00:00").timestamp())
    lines = ["commit refs/heads/main", "mark :1", f"committer {_AUTHOR} {when} +0000"]
    lines += [data(change.message + "\n", 40), "deleteall"]
    lines += [f"M 644 inline {path}\n{data(text, 10)}" for path, text in tree.items()]
    return ("\n".join(lines) + "\n\n").encode()


def _git(root: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=root, env=_environment(), text=True)


def _environment() -> dict[str, str]:
    """Without the person's git settings, which could change the ids or add hooks."""
    return {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
