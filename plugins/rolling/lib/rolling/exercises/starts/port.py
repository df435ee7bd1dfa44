"""Today's code, with an old bug that an agent has put back in a draft."""

import re
from collections.abc import Sequence
from contextlib import suppress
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


@dataclass
class Port(StartSource):
    name = "port"
    base: str  # the commit that the draft was written on
    draft: Snapshot

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        changes = self.draft.changes
        tests = (Kind.TEST, Kind.SUPPORT)
        if touched := [
            p for p in changes if repo.kinds.of(p) in tests or _in_tests(repo, p, changes[p])
        ]:
            reason = f"The draft changes tests, in {listing(touched)}. Leave them as they were."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        fix = Fix.read(repo, task, head)
        held: trees.Files = dict(trees.entries(repo, self.draft.tree, tests_of(repo, task, head)))
        start = Start(fix.parent, self.draft.tree, repo.tree_of(self.base), held, [{}], fix.forward)
        start.cut_from_today = start.without_history = True
        return start

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Breaking something else is no port. With exit codes alone, that cannot be told."""
        fix = Fix.read(repo, task, "HEAD")
        edits = (
            difference(*(trees.text(repo, e) for e in fix.changes[p])) for p in fix.tests(repo)
        )
        added = [_squeezed(line) for edit in edits for line in edit.added]
        held = {path: trees.text(repo, entry) for path, entry in proof.held.items()}
        if proof.deciding and not any(_is_among(added, held, test) for test in proof.deciding):
            reason = f"None of the tests that fail is the fix's own: {listing(proof.deciding, 3)}."
            raise NoProof(Verdict.DOES_NOT_APPLY, f"{reason} Put back the bug that it mended.")


def tests_of(repo: Codebase, task: Task, head: str) -> list[str]:
    """The fix's test files, as they are called today. There is no port without one."""
    fix = Fix.read(repo, task, head)
    paths = task.held or [fix.forward.get(path, path) for path in fix.tests(repo)]
    if not (found := list(trees.entries(repo, head, paths))):
        raise NoProof(Verdict.DOES_NOT_APPLY, "It has no test that is still there to run.")
    return found


def is_possible(repo: Codebase, task: Task) -> bool:
    with suppress(NoProof, Refusal):
        if task.fix and not task.file and tests_of(repo, task, "HEAD"):
            return len(Fix.read(repo, task, "HEAD").changes) <= _MOST_FILES
    return False


def _in_tests(repo: Codebase, path: str, change: trees.Change) -> bool:
    return inline.tests(repo, path, change.old) != inline.tests(repo, path, change.new)


def _is_among(added: Sequence[str], held: dict[str, str], test: str) -> bool:
    """Whether the test has a line that the fix wrote, and that is not found all over its file."""
    for path, text in held.items():
        rest = languages.of(path).without(path, text, [test])
        own = set(map(_squeezed, difference(rest, text).added))
        if own.difference(map(_squeezed, rest.split("\n"))).intersection(added) - {""}:
            return True
    title = _squeezed(re.split(r" > |::|#", test)[-1])
    return len(title) > 10 and any(title in line for line in added)


def _squeezed(line: str) -> str:
    """What a formatter leaves alone."""
    return re.sub(r"\W+", "", line)
