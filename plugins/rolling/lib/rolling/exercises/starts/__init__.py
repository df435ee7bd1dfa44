"""The kinds of start that an exercise can have. Each has one module in this package.

To add one, subclass `StartSource` in a new module, and list it in `FOR_CHANGES`. Follow `then.py`
for old code and `today.py` for today's, with `undoing.py`.
`Fix.read` gives a fix's changes and later renames.

- `name` is what replies call it, and `docs/exercises.md` lists it.
- `fits` says which tasks it is for. Sources are tried in order until one is proven, times out, or
  finds that the command fails on today's code too, and the best verdict wins. `AsIs` takes any task
  that has no `fix`, `rebuild` or `hunt`, so narrow its `fits` if yours is for some of those.
- `build` returns a `Start`. Its red and green trees both contain the held tests, so neither is what
  the learner gets. The learner's tree is `red` with `edits_that_hide_tests` applied.
- The prover then gives both trees today's test setup, and may reject them: see `old_code.py`.
- A held file can be a source file with inline tests, as in Rust. Its held version must not contain
  the solution: see `inline.with_new_tests`, and `inline.put_into` for how it is used.
- If there is no solution to prove it by, set `has_reference=False`.
- For today's code with something removed, set `cut_from_today`. Test cases that still fail are then
  removed too.
- For old code, set `is_old_code`, and build on `with_todays_files` in `fix.py`. That brings today's
  map, ignore files, Claude Code settings and version files.
- The start is committed on `parent`, so `git show` displays what differs from that. Choose a commit
  that does not contain the answer. If every commit does, set `without_history`.
- If tasks need a new key to ask for the start, that goes in `Task` and in `maps/tasks.py`.
"""

from rolling.exercises.starts.as_is import AsIs
from rolling.exercises.starts.hunt import Hunt
from rolling.exercises.starts.protocol import StartSource
from rolling.exercises.starts.rebuild import Rebuild
from rolling.exercises.starts.then import Then
from rolling.exercises.starts.today import Today

# For a change that is to be written. Those that fit a task are tried in order, until one is proven.
FOR_CHANGES: tuple[StartSource, ...] = (
    Today(),
    Then(),
    Rebuild(),
    Hunt(),
    AsIs(),
)


def is_old_code(name: str) -> bool:
    """Say whether the start with this name gives the learner code from the past."""
    return any(source.is_old_code and source.name == name for source in FOR_CHANGES)
