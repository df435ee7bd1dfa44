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
        old_paths = fix.old_paths
        test_paths = [old_paths.get(path, path) for path in task.held] or fix.tests(repo)
        green = with_todays_files(repo, fix.commit, head)

        # A test that the fix deleted is held as absent.
        held: trees.Files = {path: None for path in test_paths if path in fix.changes}
        held.update(trees.entries(repo, green, test_paths))
        for path, change in fix.changes.items():
            if path in held:
                held[path] = inline.with_new_tests(repo, path, change)

        before_fix = {path: change.old for path, change in fix.changes.items()}
        red = trees.edited(repo, green, {**before_fix, **held})
        old_tests = {path: before_fix[path] for path in held if path in before_fix}
        return Start(
            fix.parent, red, green, held, edits_that_hide_tests=[old_tests], moved=old_paths
        )
