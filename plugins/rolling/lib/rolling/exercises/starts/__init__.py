"""The states that an exercise can start from: a file for each, and this list of them."""

from rolling.exercises.starts.as_is import AsIs
from rolling.exercises.starts.protocol import StartSource
from rolling.exercises.starts.rebuild import Rebuild
from rolling.exercises.starts.then import Then
from rolling.exercises.starts.today import Today

# For a change that is to be written. Those that fit a task are tried in order, until one is proven.
FOR_CHANGES: tuple[StartSource, ...] = (
    Today(),
    Then(),
    Rebuild(),
    AsIs(),
)


def is_old_code(name: str) -> bool:
    """Say whether the start with this name gives the learner code from the past."""
    return any(source.is_old_code and source.name == name for source in FOR_CHANGES)
