"""The code as it stood just before a fix."""

from rolling.exercises import inline
from rolling.exercises.starts.fix import Fix, with_todays_files
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


class Then(StartSource):
    name = "then"
    is_old_code = True

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        fix = Fix.read(repo, task, head)
        backward = {new: old for old, new in fix.forward.items()}
        paths = [backward.get(path, path) for path in task.held] or fix.tests(repo)
        green = with_todays_files(repo, fix.commit, head)
        before = {path: change.old for path, change in fix.changes.items()}
        held: trees.Files = {path: None for path in paths if path in fix.changes}
        held.update(trees.entries(repo, green, paths))
        held.update({p: inline.held_of(repo, p, c) for p, c in fix.changes.items() if p in held})
        red = trees.edited(repo, green, {**before, **held})
        old_tests = {path: before[path] for path in held if path in before}
        return Start(fix.parent, red, green, held, [old_tests], backward)
