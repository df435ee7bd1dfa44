"""Entries that wait outside the notebook, since they could give an exercise's answer away."""

from __future__ import annotations

from rolling.errors import Refusal
from rolling.exercises.branches import pins
from rolling.git.repo import Repo
from rolling.learner import notebook
from rolling.learner.notebook import Note
from rolling.learner.state import State
from rolling.system import files


def add(repo: Repo, state: State, note: Note) -> list[Note]:
    """Store an entry, move those that need not wait into the notebook, and return the others."""
    notebook.add(state.waiting_notes, [note])
    return release(repo, state)


def release(repo: Repo, state: State) -> list[Note]:
    """Move the entries whose exercises are over into the notebook, and return the others."""
    waiting = notebook.load(state.waiting_notes)
    exercises = {note.exercise for note in waiting if note.exercise}
    under_way = {exercise for exercise in exercises if pins.is_under_way(repo, exercise)}
    due = [note for note in waiting if note.exercise not in under_way]
    if not due:
        return waiting
    try:
        notebook.add(state.notebook, due)
    except (
        Refusal,
        OSError,
    ):  # They keep waiting until the notebook is readable again.
        return waiting
    # A kill before this line leaves duplicates, which readers skip. It never loses an entry.
    rest = [note for note in waiting if note.exercise in under_way]
    if rest:
        files.write(state.waiting_notes, notebook.render(rest))
    else:
        files.remove(state.waiting_notes)
    return rest
