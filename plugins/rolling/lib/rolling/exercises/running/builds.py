"""Replaces build output that was made from a tree other than the user's.

A test command may build into a folder that git ignores, or keep a test database, and swapping trees
does not undo that. Only the command can replace its output, so we rerun it last, on the tree that
the user keeps. We do so only if a run wrote an ignored or generated file in the clone, so a
database elsewhere does not cause a rerun.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import inline, spoilers
from rolling.exercises.proof import Proof
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.git import kept, trees, worktree
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.languages.isolation import COMPILED, INSTALLED
from rolling.text import counted, listing

# Files that are not built into the product. A build of another tree can stay if only these differ.
_NOT_BUILT = (Kind.TEST, Kind.SUPPORT, Kind.DOC)


@contextmanager
def refreshed(check_runner: CheckRunner) -> Iterator[None]:
    """Rebuild from the user's tree when the block ends, even if it ends in a refusal."""
    try:
        yield
    except Refusal:
        _refresh_original_tree(check_runner)
        raise
    _refresh_original_tree(check_runner)


def _refresh_original_tree(check_runner: CheckRunner) -> None:
    if not check_runner.last_runs:
        return
    tree = check_runner.original_tree
    # Only the build output matters here, so it is harmless if a file is saved during the run.
    with suppress(TreeChanged), check_runner.swapping_trees(tree, committed=check_runner.committed):
        refresh(check_runner, tree)


def refresh(check_runner: CheckRunner, tree: str) -> None:
    """Rerun on `tree` each command whose last run built different source code.

    Call this inside `check_runner.swapping_trees`.
    """
    for last_run in list(check_runner.last_runs.values()):
        if _has_same_code(check_runner.repo, last_run.tree, tree):
            continue
        if not _has_built_anything(check_runner):
            continue
        check_runner.forget(tree, last_run.check)
        run = check_runner.try_run(tree, last_run.check, check_runner.clock.limit)
        if run is None or run.timed_out:
            check_runner.journal.notices.append(
                f"`{last_run.check.shell}` last ran on other code, and there was no time to run it "
                "again. Build again before you use what it built."
            )


def rebuild_from_start(check_runner: CheckRunner, proof: Proof, setup: Sequence[str]) -> None:
    """Replace or remove everything that was built from the reference.

    A cached proof needs this too, since the user's last build was of today's code. Call this inside
    `check_runner.swapping_trees`.
    """
    repo = check_runner.repo
    start = inline.put_into(repo, proof.tree, proof.held, proof.inline)
    checks_by_shell = {check.shell: check for check in proof.checks}
    for shell, check in checks_by_shell.items():
        last_run = check_runner.last_runs.get(shell)
        if last_run and _has_same_code(repo, last_run.tree, start):
            continue
        quick_check = checks.few(repo, check, check.deciding) or check
        check_runner.forget(start, quick_check, setup)
        check_runner.run(start, quick_check, setup)
    refresh(check_runner, start)
    _move_leftovers_away(check_runner, proof)


def _move_leftovers_away(check_runner: CheckRunner, proof: Proof) -> None:
    """Move build output that still reveals the solution to the backup folder."""
    repo = check_runner.repo
    leftovers = _built_from_reference(repo, proof, since=check_runner.began)
    if not leftovers:
        return
    for path in leftovers:
        kept.keep(repo, repo.root / path)
        (repo.root / path).unlink()
    folders = sorted({os.path.dirname(path) or "." for path in leftovers})
    check_runner.journal.notices.append(
        f"The proof built {counted(len(leftovers), 'file')} from the answer in "
        f"{listing(folders)}, which the start's build does not replace. "
        f"That is now in {kept.folder(repo)}."
    )


def _has_built_anything(check_runner: CheckRunner) -> bool:
    if check_runner.regenerated:
        return True
    return any(ignored_files(check_runner.repo, since=check_runner.began))


def _has_same_code(repo: Codebase, tree: str, other_tree: str) -> bool:
    changes = trees.changes(repo, tree, other_tree)
    return all(repo.kinds.of(path) in _NOT_BUILT for path in changes)


def _built_from_reference(repo: Codebase, proof: Proof, since: float) -> list[str]:
    """Return the files built by the proof's runs that still reveal the solution.

    Few builds delete an earlier bundle, or the output of a source file that no longer exists.
    """
    written = ignored_files(repo, since)
    built = [path for path in written if is_code(path) or path.endswith(COMPILED)]
    if not built:
        return []
    names_at_start = {_source_name(path) for path in repo.files(proof.tree)}
    sources = [path for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE]
    added_names = {_source_name(path) for path in sources} - names_at_start
    answer_lines = [line.encode() for line in spoilers.answer_lines(repo, proof)]

    leftovers = []
    for path in built:
        if _source_name(path) in added_names:
            leftovers.append(path)
        elif answer_lines:
            content = (repo.root / path).read_bytes()
            if all(line in content for line in answer_lines):
                leftovers.append(path)
    return leftovers


def _source_name(path: str) -> str:
    """Return the name that a source and its output share: `Cart` for `Cart$Item.class`."""
    stem = os.path.basename(path).split(".")[0]
    return stem.split("$")[0]


def ignored_files(repo: Codebase, since: float) -> Iterator[str]:
    """Yield the ignored files that were written since a time, except installed packages."""
    for ignored in worktree.status(repo, "-unormal", "--ignored=matching").ignored:
        for file in _files_at(repo.root / ignored):
            try:
                status = file.lstat()
            except FileNotFoundError:
                continue
            # Use ctime, since a copied file can keep the mtime of its source.
            if status.st_ctime >= since and not file.is_symlink():
                yield file.relative_to(repo.root).as_posix()


def _files_at(path: Path) -> Iterator[Path]:
    """Yield a file, or all the files under a folder, except installed packages."""
    if path.name in INSTALLED or path.is_symlink():
        return
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name not in INSTALLED]
        for name in names:
            yield Path(folder, name)
