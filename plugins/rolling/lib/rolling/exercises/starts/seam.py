"""The seam start: today's code, without the test and the solution that an agent has drafted."""

from dataclasses import dataclass

from rolling.exercises import inline
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


@dataclass
class Seam(StartSource):
    name = "seam"
    base: str  # the commit that the draft was written on
    draft: Snapshot

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        held = {
            path: inline.with_new_tests(repo, path, self.draft.changes[path]) for path in task.held
        }
        old_tests = {path: self.draft.changes[path].old for path in task.held}
        red = trees.edited(repo, self.base, held)
        return Start(
            head, red=red, green=self.draft.tree, held=held, edits_that_hide_tests=[old_tests]
        )
