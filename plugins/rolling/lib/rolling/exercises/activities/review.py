"""The learner reviews a change that was merged."""

from __future__ import annotations

from rolling.exercises.activities.protocol import Activity, require_scope
from rolling.exercises.proof import Draft, NoProof, Proof, Verdict
from rolling.exercises.starts.fix import Fix, is_carried, with_todays_files
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Rung, Task


def is_rules(path: str) -> bool:
    """Instructions for agents. Today's may hold the review's answer, as a rule written since."""
    named = path.rpartition("/")[2] in ("CLAUDE.md", "AGENTS.md")
    return named or (path.startswith(".claude/") and path.endswith(".md"))


class _Merged(StartSource):
    name = "then"

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        if not task.fix:
            raise NoProof(Verdict.DOES_NOT_APPLY, "A review needs a `fix`: the commit to review.")
        fix = Fix.read(repo, task, head)
        tree = with_todays_files(repo, fix.commit, head, but=is_rules)
        return Start(fix.parent, tree, tree, scope=sorted(fix.changes))


class Review(Activity):
    rungs = (Rung.REVIEW,)
    changes_code = has_checks = False

    def sources(self, task: Task) -> list[StartSource]:
        return [_Merged()]

    def without_reference(self, repo: Codebase, task: Task, tree: str) -> tuple[Verdict, str]:
        require_scope(repo, task, tree, "HEAD")
        return Verdict.PROVEN, "its commit and paths exist; this rung has no failing test"

    def commits(self, repo: Codebase, basis: Proof | Draft, message: str) -> list[tuple[str, str]]:
        """The change is the last commit, under its own message."""
        assert basis.fix
        changes = trees.changes(repo, basis.parent, basis.fix)
        before = {
            path: c.old
            for path, c in changes.items()
            if is_rules(path) or not is_carried(repo, path)
        }
        its_own = repo.message(basis.fix) + "\n"
        return [(trees.edited(repo, basis.tree, before), message), (basis.tree, its_own)]
