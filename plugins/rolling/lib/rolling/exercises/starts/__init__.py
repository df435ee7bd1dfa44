"""The states that an exercise can start from: a file for each, and this list of them.

To add one, subclass `StartSource` in a new file here, and give it a place in `FOR_CHANGES`. Follow
`then.py` for old code and `today.py` for today's. `Fix.read` gives a fix's changes and the later
names of its files.

- `name` is what replies call it, and `docs/exercises.md` lists it.
- `fits` says which tasks it is for. They are tried in order until one is proven, times out, or
  finds that the command fails on today's code too, and the best verdict wins. `AsIs` takes any task
  that has no `fix` or `rebuild`, so narrow its `fits` if yours is for some of those.
- `build` returns a `Start`, whose red and green trees both have the held tests. Without
  `test_removals`, no red-green proof is made.
- For today's code less something, set `cut_from_today`. Cases that still fail are then cut out too.
- For old code, set `is_old_code`, and build on `with_todays_files` in `fix.py`. That brings today's
  map, ignore files, Claude Code settings and version files.
- The start is committed on `parent`, so `git show` displays what differs from that. Choose a commit
  that does not hold the answer. If every commit does, set `without_history`.
- If tasks need a new key to ask for the start, that goes in `Task` and in `maps/tasks.py`.
"""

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
