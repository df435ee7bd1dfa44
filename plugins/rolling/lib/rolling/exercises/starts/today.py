"""Today's code with a fix undone, so that what is installed still matches."""

from contextlib import suppress

from rolling.exercises import inline
from rolling.exercises.proof import NoProof, Verdict
from rolling.exercises.starts.fix import Fix
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.exercises.starts.undoing import reverse, without_added_text
from rolling.git import trees
from rolling.git.trees import Conflict
from rolling.languages import Kind, is_migration
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


class Today(StartSource):
    name = "today"

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        fix = Fix.read(repo, task, head)
        if not repo.is_ancestor(fix.commit, head):
            raise NoProof(Verdict.DOES_NOT_APPLY, "The fix is not in this branch's history.")
        changes = {fix.forward.get(path, path): change for path, change in fix.changes.items()}
        paths = [fix.forward.get(path, path) for path in task.held or fix.tests(repo)]
        held: trees.Files = dict(trees.entries(repo, head, paths))
        rest = {path: c for path, c in changes.items() if path not in held and path not in paths}
        # Where code and tests share a file, each is undone with the other as it stands today.
        shared = inline.among(repo, {p: c.new for p, c in changes.items() if p in paths and c.old})
        for path in shared:
            code = (inline.joined(repo, path, side, held.get(path)) for side in changes[path])
            rest[path] = trees.Change(*code)
        cut_from_today = _undone(repo, head, rest)
        for path in shared:
            held[path] = cut_from_today[path]
            tests = (inline.joined(repo, path, held[path], side) for side in changes[path])
            changes[path] = trees.Change(*tests)
            if not inline.tests(repo, path, held[path]):  # they have moved out since
                del held[path]
        red = trees.edited(repo, head, cut_from_today)
        reversed_tests = {path: entry for path, entry in held.items() if path in changes}
        for path in reversed_tests:
            with suppress(Conflict):
                reversed_tests[path] = reverse(repo, held[path], changes[path])
        older = {path: changes[path].old for path in reversed_tests}
        removals = [reversed_tests, older]
        return Start(
            fix.parent, red, repo.tree_of(head), held, removals, fix.forward, cut_from_today=True
        )


def _undone(repo: Codebase, head: str, changes: dict[str, trees.Change]) -> trees.Files:
    kinds = {path: repo.kinds.of(path) for path in changes}
    # Schemas stay, to match the learner's database. That fails where the models are source.
    schemas = [path for path, of in kinds.items() if of is Kind.SCHEMA]
    if schemas and all(map(is_migration, schemas)):
        reason = "Undoing it would part the models from their migrations."
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)
    # Manifests and settings stay as they are, to match what is installed.
    now, edits = trees.entries(repo, head, changes), {}
    for path in (path for path, of in kinds.items() if of in (Kind.SOURCE, Kind.DOC)):
        try:
            edits[path] = reverse(repo, now.get(path), changes[path])
        except Conflict:
            if kinds[path] is not Kind.DOC:
                reason = f"{path} has changed too much since."
                raise NoProof(Verdict.DOES_NOT_APPLY, reason) from None
            edits[path] = without_added_text(repo, now.get(path), changes[path])
    return edits
