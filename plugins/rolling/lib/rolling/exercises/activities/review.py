"""The learner reviews a change that was merged."""

from __future__ import annotations

import posixpath

from rolling.exercises.activities.protocol import Activity, require_scope
from rolling.exercises.proof import Draft, NoProof, Proof, Verdict
from rolling.exercises.starts.fix import Fix, is_carried, with_todays_files
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Rung, Task


def is_agent_instructions(path: str) -> bool:
    """Say whether a file holds instructions for coding agents, such as CLAUDE.md.

    Today's version may have a rule that gives away what the review should find.
    """
    if posixpath.basename(path) in ("CLAUDE.md", "AGENTS.md"):
        return True
    return path.startswith(".claude/") and path.endswith(".md")


class _Merged(StartSource):
    """The code as it stood just after the commit to review."""

    name = "then"

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        if not task.fix:
            raise NoProof(Verdict.DOES_NOT_APPLY, "A review needs a `fix`: the commit to review.")
        fix = Fix.read(repo, task, head)
        tree = with_todays_files(repo, fix.commit, head, but=is_agent_instructions)
        return Start(
            fix.parent, red=tree, green=tree, has_reference=False, scope=sorted(fix.changes)
        )


class Review(Activity):
    rungs = (Rung.REVIEW,)
    changes_code = False
    has_checks = False

    def sources(self, task: Task) -> list[StartSource]:
        return [_Merged()]

    def without_reference(self, repo: Codebase, task: Task, tree: str) -> tuple[Verdict, str]:
        require_scope(repo, task, tree, "HEAD")
        return Verdict.PROVEN, "its commit and paths exist; this rung has no failing test"

    def commits(self, repo: Codebase, basis: Proof | Draft, message: str) -> list[tuple[str, str]]:
        """Return two commits: the code before the change, and the change with its own message."""
        assert basis.fix
        old_files = {}
        for path, change in trees.changes(repo, basis.parent, basis.fix).items():
            if is_agent_instructions(path) or not is_carried(repo, path):
                old_files[path] = change.old
        change_message = repo.message(basis.fix) + "\n"
        tree_before = trees.edited(repo, basis.tree, old_files)
        return [(tree_before, message), (basis.tree, change_message)]
