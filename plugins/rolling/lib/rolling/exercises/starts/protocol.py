"""What a start is, and what each source of one provides."""

from dataclasses import dataclass, field
from typing import Protocol

from rolling.exercises.proof import Proof
from rolling.git.trees import Files
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


@dataclass
class Start:
    parent: str  # the commit that it sits on
    red: str  # the start's tree, with the tests in place
    green: str  # the reference's
    held: Files = field(default_factory=dict)
    # Ways to take the tests' new cases out of `red`: the usual one first, then the last resorts.
    # A start with no reference solution has none.
    test_removals: list[Files] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # other names for this start's paths
    scope: list[str] = field(default_factory=list)  # by default, what the reference changes
    cut_from_today: bool = False  # it is today's code less something that later code may need
    without_history: bool = False  # its branch has no history, since that would hold the answer
    function: str = ""  # that it lacks, as PATH#SYMBOL. The toolkit chose its tests, and shows them


class StartSource(Protocol):
    name: str  # the `start` of replies and of the manual
    is_old_code: bool = False  # it is old code, so home differs from it by far more than the answer

    def fits(self, task: Task) -> bool:
        return bool(task.fix)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        """Only git objects are made. Raises `NoProof` where there is no such start."""

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Raises `NoProof` if the proof holds, but not for the reason that it should."""
        return
