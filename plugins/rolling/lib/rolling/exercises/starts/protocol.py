"""`Start`, the trees that a proof compares, and `StartSource`, the base class that builds one."""

from dataclasses import dataclass, field
from typing import Protocol

from rolling.exercises.proof import Proof
from rolling.git.trees import Files
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


@dataclass
class Start:
    """The two trees that a proof compares, and the tests that tell them apart."""

    parent: str  # the parent of the exercise's first commit
    red: str  # the tree without the solution, with the held tests in place
    green: str  # the tree with the reference solution
    # The test files that are kept from the learner, and put in only while the checks run. For a
    # source file with inline tests, only the tests are held: see `inline.put_into`.
    held: Files = field(default_factory=dict)
    has_reference: bool = True  # if not, `green` equals `red`, and no red-green proof is made
    # Alternative sets of edits that turn `red` into the learner's tree, by hiding the held tests.
    # Only the first is used, unless `cut_from_today` is set: then the others are fallbacks.
    # The default is one set with no edits.
    edits_that_hide_tests: list[Files] = field(default_factory=lambda: [{}])
    # A task may name a renamed file by either of its paths. This maps the other path to the one
    # that the file has in `red` and `green`.
    moved: dict[str, str] = field(default_factory=dict)
    # This maps a path in `red` and `green` to the same file's path in `parent`, where they differ.
    paths_in_parent: dict[str, str] = field(default_factory=dict)
    scope: list[str] = field(default_factory=list)  # by default, what the reference changes
    # Whether `red` is today's code with something removed, which later code and tests may need.
    cut_from_today: bool = False
    without_history: bool = False  # the branch gets no history, since that would show the answer
    function: str = ""  # for a rebuild or a hunt, as PATH#SYMBOL
    bug: str = ""  # for a hunt, what is wrong in `red`
    # The ids of tests that reach the function but already fail on today's code.
    failing_today: list[str] = field(default_factory=list)


class StartSource(Protocol):
    """One way to build a start for a task."""

    name: str  # what replies and the manual call this kind of start
    is_old_code: bool = False  # whether the learner gets an old commit, and not today's code

    def fits(self, task: Task) -> bool:
        """Say whether this source is worth trying for a task."""
        return bool(task.fix)

    def build(self, repo: Codebase, task: Task, head: str) -> Start:
        """Build the start from git objects alone, or raise `NoProof` if there is no such start."""

    def confirm(self, repo: Codebase, task: Task, proof: Proof) -> None:
        """Raise `NoProof` if the red-green proof succeeded, but for the wrong reason."""
        return
