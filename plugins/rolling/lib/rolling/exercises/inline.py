"""Tests that share a file with their code. Only that part of such a file is ever held."""

from __future__ import annotations

from collections.abc import Mapping

from rolling import languages
from rolling.git import search, trees
from rolling.git.trees import Change, Entry, Files
from rolling.languages import Kind
from rolling.languages.codebase import Codebase


def tests(repo: Codebase, path: str, entry: Entry | None) -> str:
    return (
        repo.kinds.split(path, trees.text(repo, entry))[1]
        if repo.kinds.may_have_tests(path)
        else ""
    )


def among(repo: Codebase, files: Mapping[str, Entry | None]) -> list[str]:
    return [path for path, entry in files.items() if tests(repo, path, entry)]


def are_changed(repo: Codebase, path: str, change: Change) -> bool:
    new = tests(repo, path, change.new)
    return bool(new) and new != tests(repo, path, change.old)


def test_files(repo: Codebase, tree: str) -> list[str]:
    """Every file with tests, of either sort."""
    paths = repo.files(tree)
    marks = {
        mark for p in paths if repo.kinds.may_have_tests(p) for mark in languages.of(p).inline_marks
    }
    marked = {
        path for path, _ in search.lines(repo, tree, marks) if repo.kinds.may_have_tests(path)
    }
    return [path for path in paths if repo.kinds.of(path) is Kind.TEST or path in marked]


def joined(repo: Codebase, path: str, code: Entry | None, tests: Entry | None) -> Entry | None:
    """The code of one version of a file, with the inline tests of another."""
    if not code:
        return None
    texts = (trees.exact_text(repo, entry) for entry in (code, tests))
    return trees.store_text(repo, languages.of(path).join(*texts), code)


def held_of(repo: Codebase, path: str, change: Change) -> Entry | None:
    """A file as it is once a change has been made to its tests, and not yet to its code."""
    shared = change.old and tests(repo, path, change.new)
    return joined(repo, path, *change) if shared else change.new


def put_into(repo: Codebase, tree: str, held: Files, shared: list[str]) -> str:
    """`tree` with the held tests in place. Its code stays, in the `shared` files too."""
    theirs = trees.entries(repo, tree, shared)
    mixed = {p: joined(repo, p, theirs[p], held[p]) for p in shared if p in theirs}
    return trees.edited(repo, tree, {**held, **mixed})
