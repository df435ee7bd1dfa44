"""Hand-typed notebook entries. They cite the code as it was when the toolkit first saw them."""

from __future__ import annotations

from dataclasses import replace

from rolling.git.repo import Repo
from rolling.learner import notebook
from rolling.learner.notebook import Note
from rolling.system import files
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import keeping


def with_citations(repo: Repo, learner: Learner, notes: list[Note]) -> list[Note]:
    """Return the entries, each typed one with the versions that it cited when it was first seen.

    Those are stored beside the notebook, which may be open in an editor.
    """
    stored = notebook.load(learner.state.typed_notes)
    seen = {note.text: note for note in stored}
    completed = []
    typed = []
    for note in notes:
        if note.commit:
            completed.append(note)
            continue
        first = seen.get(note.text) or keeping.with_citations(repo, learner, note)
        completed.append(replace(note, commit=first.commit, cites=first.cites))
        if first.cites:
            typed.append(first)
    if typed != stored:
        files.write(learner.state.typed_notes, notebook.render(typed))
    return completed
