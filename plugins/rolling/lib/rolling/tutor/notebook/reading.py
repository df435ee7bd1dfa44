"""The notebook's entries, each with what has become of the code that it cites."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rolling.errors import Refusal
from rolling.exercises.starts.rebuild import Rebuild
from rolling.git.repo import Repo
from rolling.learner import notebook
from rolling.learner.notebook import FlowStep, Note
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import home, typed, waiting
from rolling.tutor.notebook.changes import ChangeFinder, FunctionChange
from rolling.tutor.notebook.versions import CodeVersion


@dataclass(frozen=True)
class NotebookEntry:
    """An entry as it stands today."""

    note: Note  # its title, text, kind, lesson and day, and a flow's steps
    changes: list[FunctionChange]
    lines: dict[str, int]  # each cited function's current line, or 0 if it was removed

    @property
    def stale(self) -> bool:
        return bool(self.changes)


@dataclass(frozen=True)
class Notebook:
    entries: list[NotebookEntry] = field(default_factory=list)  # the oldest first
    waiting: int = 0  # how many more it will have once the exercises under way are over
    problem: Refusal | None = None  # why the file cannot be read
    is_compared: bool = True  # false on the branch of an exercise that is over


def read(repo: Repo, learner: Learner) -> Notebook:
    """Return the notebook, without duplicates or anything that spoils an open exercise."""
    try:
        waiting_notes = waiting.release(repo, learner.state)
        notes = notebook.latest(notebook.load(learner.state.notebook))
    except Refusal as refusal:
        return Notebook(problem=refusal)
    notes = typed.with_citations(repo, learner, notes)
    if not notes:
        return Notebook(waiting=len(waiting_notes))

    exercises = [opened.exercise for opened in learner.stack.lessons if opened.exercise]
    fixes = {exercise.basis.fix for exercise in exercises if exercise.basis.fix}
    proofs = [exercise.proof for exercise in exercises if exercise.proof]
    rebuilt = {proof.function for proof in proofs if proof.start == Rebuild.name}
    code = home.code(repo, learner.stack)
    finder = ChangeFinder(code, unnamed=fixes) if code else None
    in_view = CodeVersion(repo) if not code or code.commit else code
    entries = []
    for whole in notes:
        note = _without_callees(whole, rebuilt)
        changes = finder.of(note) if finder else []
        lines = {function: in_view.line(function) for function in note.cites}
        entries.append(NotebookEntry(note, changes, lines))
    return Notebook(entries, len(waiting_notes), is_compared=bool(code))


def _without_callees(note: Note, rebuilt: set[str]) -> Note:
    """Remove a function's callees from a flow, while the learner is rebuilding that function."""
    shown: list[FlowStep] = []
    for step in note.steps:
        if not (shown and shown[-1].function in rebuilt and step.depth > shown[-1].depth):
            shown.append(step)
    hidden = {step.function for step in note.steps if step not in shown}
    lines = note.text.split("\n")
    text = "\n".join(line for line in lines if hidden.isdisjoint(line.split("`")))
    return _citing_its_text(replace(note, text=text))


def _citing_its_text(note: Note) -> Note:
    """Drop the citations of the steps that have been taken out of a flow."""
    if not note.steps:
        return note
    cites = {name: digest for name, digest in note.cites.items() if f"`{name}`" in note.text}
    return replace(note, cites=cites)
