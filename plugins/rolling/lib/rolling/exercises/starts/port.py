"""The port start: today's code, with an old bug that an agent has put back in a draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rolling import languages
from rolling.errors import Refusal
from rolling.exercises import inline
from rolling.exercises.candidates.followups import difference
from rolling.exercises.proof import NoProof, Proof, Verdict
from rolling.exercises.starts.fix import Fix
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task
from rolling.text import listing

_MOST_FILES = 15  # a wider commit is a migration, with no one bug to put back
_MOST_TESTS_LISTED = 3
_LONGEST_VAGUE_TITLE = 10  # characters; a title this short could be in any line by chance
_ID_SEPARATOR = re.compile(r" > |::|#")  # as in `cart > adds`, `cart.py::test_add` or `Cart#adds`


@dataclass
class Port(StartSource):
    name = "port"
    base: str  # the commit that the draft was written on
    draft: Snapshot

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        changes = self.draft.changes
        touched = [path for path, change in changes.items() if _changes_tests(repo, path, change)]
        if touched:
            reason = f"The draft changes tests, in {listing(touched)}. Leave them as they were."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        fix = Fix.read(repo, task, head)
        test_paths = tests_of(repo, task, head)
        held: trees.Files = dict(trees.entries(repo, self.draft.tree, test_paths))
        return Start(
            parent=fix.parent,
            red=self.draft.tree,
            green=repo.tree_of(self.base),
            held=held,
            moved=fix.renamed,
            paths_in_parent=fix.old_paths,
            cut_from_today=True,  # so the cases that fail on the draft are removed
            without_history=True,
        )

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Raise `NoProof` if the draft breaks something other than what the fix fixed.

        This is not checked if the runner reports only an exit code.
        """
        fix = Fix.read(repo, task, "HEAD")
        test_paths = fix.tests(repo)
        if any(path not in fix.changes for path in test_paths):
            return  # The fix changed only golden files, so it wrote no test to look for.
        added_lines = []
        for path in test_paths:
            change = fix.changes[path]
            edit = difference(trees.text(repo, change.old), trees.text(repo, change.new))
            added_lines += [_unformatted(line) for line in edit.added]
        held = {path: trees.text(repo, entry) for path, entry in proof.held.items()}
        if not proof.deciding:
            return
        if not any(_is_written_by_fix(test, held, added_lines) for test in proof.deciding):
            listed = listing(proof.deciding, _MOST_TESTS_LISTED)
            reason = (
                f"None of the tests that fail is the fix's own: {listed}. "
                "Put back the bug that it mended."
            )
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)


def tests_of(repo: Codebase, task: Task, head: str) -> list[str]:
    """Return today's paths of the fix's test files, or raise `NoProof` if none is left."""
    fix = Fix.read(repo, task, head)
    paths = task.held or [fix.renamed.get(path, path) for path in fix.tests(repo)]
    found = list(trees.entries(repo, head, paths))
    if not found:
        raise NoProof(Verdict.DOES_NOT_APPLY, "It has no test that is still there to run.")
    return found


def is_possible(repo: Codebase, task: Task) -> bool:
    """Say whether a task is a mined commit that is small enough to port and still has tests."""
    if not task.fix or task.file:
        return False
    try:
        tests_of(repo, task, "HEAD")
        fix = Fix.read(repo, task, "HEAD")
    except (NoProof, Refusal):
        return False
    return len(fix.changes) <= _MOST_FILES


def _changes_tests(repo: Codebase, path: str, change: trees.Change) -> bool:
    if repo.kinds.of(path) in (Kind.TEST, Kind.SUPPORT):
        return True
    return inline.tests(repo, path, change.old) != inline.tests(repo, path, change.new)


def _is_written_by_fix(test: str, held: dict[str, str], added_lines: Sequence[str]) -> bool:
    """Say whether the fix wrote a test's title, or a line that only this test has in its file."""
    for path, text in held.items():
        rest_of_file = languages.of(path).without(path, text, [test])
        test_lines = {_unformatted(line) for line in difference(rest_of_file, text).added}
        other_lines = {_unformatted(line) for line in rest_of_file.split("\n")}
        unique_lines = test_lines - other_lines - {""}
        if unique_lines.intersection(added_lines):
            return True
    title = _unformatted(_ID_SEPARATOR.split(test)[-1])
    return len(title) > _LONGEST_VAGUE_TITLE and any(title in line for line in added_lines)


def _unformatted(line: str) -> str:
    """Return a line without spaces and punctuation, which a formatter may have changed since."""
    return re.sub(r"\W+", "", line)
