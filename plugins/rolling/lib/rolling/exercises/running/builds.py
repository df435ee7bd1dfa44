"""Leaving no build of another tree behind.

A test command may build into a folder that git ignores, or keep a test database, and no swap
undoes that. Only the command knows how to replace what it made, so it has the last run on the code
that stays in the tree.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import inline, spoilers
from rolling.exercises.proof import Proof
from rolling.exercises.proving.start_runs import narrowed
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.git import kept, trees, worktree
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.languages.isolation import COMPILED, INSTALLED
from rolling.text import counted, listing

_NOT_BUILT = (Kind.TEST, Kind.SUPPORT, Kind.DOC)


@contextmanager
def refreshed(check_runner: CheckRunner) -> Iterator[None]:
    """Afterwards, even after a refusal, leave builds that are of the person's own tree."""
    try:
        yield
    except Refusal:
        _refresh_own(check_runner)
        raise
    _refresh_own(check_runner)


def _refresh_own(check_runner: CheckRunner) -> None:
    if not check_runner.last_runs:
        return
    # Only the build matters here, so a save meanwhile spoils nothing.
    with (
        suppress(TreeChanged),
        check_runner.swapping_trees(check_runner.original_tree, committed=check_runner.committed),
    ):
        refresh(check_runner, check_runner.original_tree)


def refresh(check_runner: CheckRunner, tree: str) -> None:
    """Run on `tree` each command that last built some other code.

    Needs `check_runner.swapping_trees`.
    """
    for last in list(check_runner.last_runs.values()):
        if _has_same_code(check_runner.repo, last.tree, tree):
            continue
        if not (
            check_runner.regenerated
            or any(_ignored_files(check_runner.repo, since=check_runner.began))
        ):
            continue
        check_runner.forget(tree, last.check)
        run = check_runner.try_run(tree, last.check, check_runner.clock.limit)
        if run is None or run.timed_out:
            check_runner.journal.notices.append(
                f"`{last.check.shell}` last ran on other code, and there was no time to run it "
                "again. Build again before you use what it built."
            )


def rebuild_from_start(check_runner: CheckRunner, proof: Proof, setup: Sequence[str]) -> None:
    """Leave nothing that was built from the reference. Needs `check_runner.swapping_trees`.

    A kept proof needs this too, since the person's own last build was of today's code.
    """
    repo = check_runner.repo
    start = inline.put_into(repo, proof.tree, proof.held, proof.inline)
    for shell, check in {check.shell: check for check in proof.checks}.items():
        last = check_runner.last_runs.get(shell)
        if not (last and _has_same_code(repo, last.tree, start)):
            quick = narrowed(repo, check, check.deciding) or check
            check_runner.forget(start, quick, setup)
            check_runner.run(start, quick, setup)
    refresh(check_runner, start)

    if leftovers := _built_from_reference(repo, proof, since=check_runner.began):
        for path in leftovers:
            kept.keep(repo, repo.root / path)
            (repo.root / path).unlink()
        folders = sorted({os.path.dirname(path) or "." for path in leftovers})
        check_runner.journal.notices.append(
            f"The proof built {counted(len(leftovers), 'file')} from the answer in "
            f"{listing(folders)}, which the start's build does not replace. "
            f"That is now in {kept.folder(repo)}."
        )


def _has_same_code(repo: Codebase, one: str, other: str) -> bool:
    return all(repo.kinds.of(path) in _NOT_BUILT for path in trees.changes(repo, one, other))


def _built_from_reference(repo: Codebase, proof: Proof, since: float) -> list[str]:
    """Return the code that our runs built and that still shows the answer.

    Few builds delete what they made of a source file that is gone, or an earlier bundle.
    """
    built = [p for p in _ignored_files(repo, since) if is_code(p) or p.endswith(COMPILED)]
    if not built:
        return []
    at_start = {_name(path) for path in repo.files(proof.tree)}
    added = {
        _name(path) for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE
    } - at_start
    lines = [line.encode() for line in spoilers.answer_lines(repo, proof)]

    found = []
    for path in built:
        if _name(path) in added:
            found.append(path)
        elif lines:
            content = (repo.root / path).read_bytes()
            if all(line in content for line in lines):
                found.append(path)
    return found


def _name(path: str) -> str:
    """Return what a source file and the files built from it have in common."""
    return os.path.basename(path).split(".")[0].split("$")[0]


def _ignored_files(repo: Codebase, since: float) -> Iterator[str]:
    """Yield the ignored files written since then, but for installed packages."""
    for ignored in worktree.status(repo, "-unormal", "--ignored=matching").ignored:
        for file in _files_at(repo.root / ignored):
            try:
                status = file.lstat()
            except FileNotFoundError:
                continue
            # A copy may keep its source's time of modification, but never its time of change.
            if status.st_ctime >= since and not file.is_symlink():
                yield file.relative_to(repo.root).as_posix()


def _files_at(path: Path) -> Iterator[Path]:
    if path.name in INSTALLED or path.is_symlink():
        return
    if path.is_file():
        yield path
    for folder, below, names in os.walk(path):
        below[:] = [name for name in below if name not in INSTALLED]
        for name in names:
            yield Path(folder, name)
