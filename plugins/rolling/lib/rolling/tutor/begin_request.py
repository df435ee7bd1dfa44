"""The request and the result of `rolling begin`."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.exercises.branches.branch import Arrival
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.proof import FailedProof
from rolling.maps.model import Mode, Task
from rolling.records import StrEnum
from rolling.tutor.lessons import LessonEvent


class Exchange(StrEnum):
    """How the new exercise should differ from the current one, or from the one on offer."""

    HARDER = "harder"
    EASIER = "easier"
    ANOTHER = "another"

    def allowed_line_counts(self, lines: int) -> range:
        """Return the sizes, in lines, allowed in place of an exercise of `lines` lines."""
        if self is Exchange.HARDER:
            return range(lines + 1, ANY_LENGTH.stop)
        if self is Exchange.EASIER:
            return range(1, lines)
        return ANY_LENGTH


class Pick(StrEnum):
    """Where an exercise comes from. Each but the first is a flag of `begin`."""

    BEST = "best"
    TASK = "task"
    FIX = "fix"
    REBUILD = "rebuild"
    HUNT = "hunt"
    REVIEW = "review"
    PORT = "port"
    SEAM = "seam"


@dataclass
class BeginRequest:
    """The exercise that the learner wants."""

    pick: Pick
    name: str  # the task, commit or function, or "" for the best of that kind
    mode: Mode | None
    exchange: Exchange | None
    park: bool  # whether to set uncommitted work aside


@dataclass
class BeginResult:
    """The exercise that was begun, if any was, and the tasks that could not be proven."""

    branch_switch: Arrival | None = (
        None  # the switch to the exercise's branch, or None if none began
    )
    failures: list[tuple[Task, FailedProof]] = field(default_factory=list)
    finished: bool = True  # False if time ran out first
    tasks_to_port: list[str] = field(default_factory=list)  # failed fixes that suit `--port`
    old_exercise_event: LessonEvent | None = None  # in an exchange, the end of the old exercise
