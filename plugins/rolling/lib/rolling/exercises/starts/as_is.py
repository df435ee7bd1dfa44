"""Today's code, unchanged, for a task with no reference solution."""

from rolling.exercises.starts.protocol import Start, StartSource
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


class AsIs(StartSource):
    name = "today"  # the same as `Today`, since the learner gets today's code from both

    def fits(self, task: Task) -> bool:
        return not (task.fix or task.rebuild or task.hunt)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        tree = repo.tree_of(head)
        return Start(parent=head, red=tree, green=tree, has_reference=False)
