"""Makes a temporary copy of a test file, in the same folder, for one run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager

from rolling import languages
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import CheckRunner
from rolling.git import trees
from rolling.git.repo import Repo

_MARK = "rolling_what_if"


def path_of_copy(path: str) -> str:
    """Return a path for the copy that the runner's test discovery will also match."""
    folder, name = posixpath.split(path)
    prefix = re.match(r"(test|spec)[_-]", name)
    if prefix:
        name = f"{prefix[0]}{_MARK}_{name[prefix.end() :]}"
    elif name == "tests.py":
        name = f"test_{_MARK}_{name}"
    elif name.startswith("test."):
        name = f"test-{_MARK}.{name}"
    else:
        name = f"{_MARK}_{name}"
    return posixpath.join(folder, name)


def renamed(text: str, path: str, other_path: str) -> str:
    """Return a test id or a message with `path`, or its module name, changed to `other_path`."""
    name = posixpath.basename(path)
    other_name = posixpath.basename(other_path)
    if name in text:
        return re.sub(rf"(?<![^/\s\"'(]){re.escape(name)}", lambda _: other_name, text)
    if not name.endswith(".py"):
        return text
    module = re.escape(name.removesuffix(".py"))
    # Match the module only before `.Class.test`, since a package may have the same name.
    pattern = rf"(?<!\w){module}(?=\.\w+\.\w+$)"
    return re.sub(pattern, lambda _: other_name.removesuffix(".py"), text)


@contextmanager
def beside(check_runner: CheckRunner, path: str, text: str) -> Iterator[str]:
    """Swap in a copy of a test file that has this text, and yield its path."""
    repo = check_runner.repo
    copy = path_of_copy(path)
    files = _data_files(repo, path, copy)
    files[copy] = trees.store(repo, text.encode("utf-8", "surrogateescape"))
    try:
        check_runner.journal.push({new: trees.Change(None, entry) for new, entry in files.items()})
        yield copy
    finally:
        check_runner.journal.unwind()
        # Delete the copy's build output, or it would run with the user's own tests.
        for built in builds.ignored_files(repo, since=check_runner.began):
            if _MARK in posixpath.basename(built):
                (repo.root / built).unlink()


def _data_files(repo: Repo, path: str, copy: str) -> trees.Files:
    """Return copies of the test's snapshots and recorded responses, renamed to match `copy`.

    Without them a run would write new snapshots, or go to the network.
    """
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    copy_stem = posixpath.splitext(posixpath.basename(copy))[0]
    named_after_test = re.compile(rf"(?<![^/]){re.escape(stem)}(?=[./])")
    files: trees.Files = {}
    for other in repo.files():
        found = named_after_test.search(other, len(folder))
        is_nearby = other.startswith(posixpath.join(folder, ""))
        if found and is_nearby and not languages.is_code(other):
            its_copy = other[: found.start()] + copy_stem + other[found.end() :]
            files[its_copy] = trees.as_on_disk(repo, other)
    return files
