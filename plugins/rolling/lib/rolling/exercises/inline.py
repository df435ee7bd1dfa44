"""Inline tests: tests inside a source file, as in Rust. Only the test part is ever held."""

from __future__ import annotations

from collections.abc import Mapping

from rolling import languages
from rolling.git import search, trees
from rolling.git.trees import Change, Entry, Files
from rolling.languages import Kind
from rolling.languages.codebase import Codebase


def tests(repo: Codebase, path: str, entry: Entry | None) -> str:
    """Return the text of a source file's inline tests, which is empty if it has none."""
    if not repo.kinds.may_have_tests(path):
        return ""
    _, inline_tests = repo.kinds.split(path, trees.text(repo, entry))
    return inline_tests


def among(repo: Codebase, files: Mapping[str, Entry | None]) -> list[str]:
    """Return the paths of the files that have inline tests."""
    return [path for path, entry in files.items() if tests(repo, path, entry)]


def are_changed(repo: Codebase, path: str, change: Change) -> bool:
    """Say whether a change adds or edits inline tests."""
    new = tests(repo, path, change.new)
    return bool(new) and new != tests(repo, path, change.old)


def test_files(repo: Codebase, tree: str) -> list[str]:
    """Return the paths of a tree's test files, and of its source files with inline tests."""
    paths = repo.files(tree)
    marks: set[str] = set()
    for path in paths:
        if repo.kinds.may_have_tests(path):
            marks.update(languages.of(path).inline_marks)
    marked_lines = search.lines(repo, tree, marks)
    marked = {path for path, _ in marked_lines if repo.kinds.may_have_tests(path)}
    return [path for path in paths if repo.kinds.of(path) is Kind.TEST or path in marked]


def joined(repo: Codebase, path: str, code: Entry | None, tests: Entry | None) -> Entry | None:
    """Return a file with the code of one version and the inline tests of another."""
    if not code:
        return None
    code_text = trees.exact_text(repo, code)
    tests_text = trees.exact_text(repo, tests)
    return trees.store_text(repo, languages.of(path).join(code_text, tests_text), code)


def with_new_tests(repo: Codebase, path: str, change: Change) -> Entry | None:
    """Return a file with a change made to its tests, and not yet to its code."""
    if change.old and tests(repo, path, change.new):
        return joined(repo, path, code=change.old, tests=change.new)
    return change.new


def put_into(repo: Codebase, tree: str, held: Files, shared: list[str]) -> str:
    """Return `tree` with the held tests added.

    `shared` lists the source files with inline tests. For those, only the tests are replaced, and
    the code stays as it is in `tree`.
    """
    edits = dict(held)
    in_tree = trees.entries(repo, tree, shared)
    for path in shared:
        if path in in_tree:
            edits[path] = joined(repo, path, code=in_tree[path], tests=held[path])
    return trees.edited(repo, tree, edits)
