"""The hunt start: today's code with a small bug in one function, whose tests are held."""

from rolling.exercises.starts import rebuild
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


class Hunt(StartSource):
    name = "hunt"

    def fits(self, task: Task) -> bool:
        return bool(task.hunt)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        """Return a start with no bug yet. Choosing one takes runs: see `proving/hunting.py`."""
        _, target = rebuild.find(repo, head, task.hunt or "")
        today = repo.tree_of(head)
        return Start(
            parent=head,
            red=today,
            green=today,
            scope=[target.path],
            cut_from_today=True,
            without_history=True,
            function=target.pointer,
        )
