"""What a start is, and what each source of one provides."""

from dataclasses import dataclass, field
from typing import Protocol

from rolling.exercises.proof import Proof
from rolling.git.trees import Files
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


@dataclass
class Start:
    """The two trees that a proof compares, and the tests that tell them apart."""

    parent: str  # the commit that it sits on
    red: str  # the tree without the solution, with the held tests in place
    green: str  # the tree with the reference solution
    held: Files = field(default_factory=dict)
    # Ways to take the tests' new cases out of `red`: the usual one first, then the last resorts.
    # A start with no reference solution has none.
    test_removals: list[Files] = field(default_factory=list)
    # This gives the name that a path has in this start, by the name that a task may use for it.
    moved: dict[str, str] = field(default_factory=dict)
    scope: list[str] = field(default_factory=list)  # by default, what the reference changes
    cut_from_today: bool = False  # it is today's code less something that later code may need
    without_history: bool = False  # its branch has no history, since that would hold the answer
    # This is the function to rebuild, as PATH#SYMBOL. The toolkit chose its tests, and shows them.
    function: str = ""
    failing_today: list[str] = field(
        default_factory=list
    )  # the ids of tests that reach it and fail

    @property
    def has_reference(self) -> bool:
        """Say whether there is a solution to prove the start by."""
        return bool(self.test_removals)


class StartSource(Protocol):
    """One way to build a start for a task."""

    name: str  # the `start` of replies and of the manual
    is_old_code: bool = False  # if so, home differs from it by far more than the answer

    def fits(self, task: Task) -> bool:
        """Say whether this source is worth trying for a task."""
        return bool(task.fix)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        """Build the start from git objects alone, or raise `NoProof` if there is no such start."""

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Raise `NoProof` if the proof holds, but not for the reason that it should."""
        return
