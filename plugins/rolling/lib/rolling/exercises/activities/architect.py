"""The learner says what should change in how a region is built."""

from rolling.exercises.activities.protocol import Activity, require_scope
from rolling.exercises.proof import Verdict
from rolling.exercises.starts.as_is import AsIs
from rolling.exercises.starts.protocol import StartSource
from rolling.languages.codebase import Codebase
from rolling.maps.model import Rung, Task


class Architect(Activity):
    rungs = (Rung.ARCHITECT,)
    changes_code = False

    def sources(self, task: Task) -> list[StartSource]:
        return [AsIs()]

    def without_reference(self, repo: Codebase, task: Task, tree: str) -> tuple[Verdict, str]:
        require_scope(repo, task, tree)
        return Verdict.PROVEN, "its paths exist; this rung has no failing test"
