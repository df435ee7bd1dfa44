"""Puts entries into the notebook, each with the versions of the functions that it cites."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from rolling.errors import Refusal
from rolling.exercises import spoilers
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.learner import notebook
from rolling.learner.notebook import Note, NoteKind
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import cited, home, waiting
from rolling.tutor.notebook.versions import CodeVersion
from rolling.tutor.open_lesson import OpenLesson

# Matches the tutor's record of a hint, which belongs in the evidence but not the notebook.
_HINT = re.compile(r"(?i)\W*(\w+\W+){0,3}hint(s|ed)?\b")
_SHORTEST_SPOILER_LINE = 8  # This is low, since a false match only delays an entry.


class Placed(Enum):
    """Where an entry went."""

    NOTEBOOK = auto()
    WAITING = auto()  # It is withheld until an exercise ends.
    NOWHERE = auto()  # The notebook has it already.


@dataclass(frozen=True)
class Kept:
    placed: Placed
    watched: list[str]  # the functions whose change will make it stale


def chosen(repo: Codebase, learner: Learner, text: str) -> Kept:
    """Keep a text that the learner or the tutor chose, under the open lesson if there is one."""
    opened = learner.stack.current
    title = f"Kept: {opened.title}" if opened else "Kept"
    note = Note(title, text.strip(), exercise=_exercise_given_away(repo, learner, text))
    return _add(repo, learner, note, opened)


def finding(repo: Codebase, learner: Learner, opened: OpenLesson, text: str) -> None:
    """Keep a note of the tutor's on a lesson or a ticket, unless it only records a hint."""
    if not _HINT.match(text):
        given_away = _exercise_given_away(repo, learner, text)  # as in a detour from an exercise
        note = Note(f"Found: {opened.title}", text.strip(), NoteKind.FINDING, exercise=given_away)
        keep(repo, learner, note, opened)


def keep(repo: Repo, learner: Learner, note: Note, opened: OpenLesson | None) -> None:
    """Save an automatic entry. During an exercise, it is withheld until the exercise ends."""
    if opened and opened.exercise:
        note = replace(note, exercise=opened.exercise.id)
    _add(repo, learner, note, opened)


def _exercise_given_away(repo: Codebase, learner: Learner, text: str) -> str:
    """Return the id of the open or paused exercise whose answer a text quotes, or else ""."""
    squeezed = "".join(text.split())
    for opened in learner.stack.lessons:
        if opened.exercise and opened.proof:
            telling = spoilers.of_brief(repo, opened.proof)
            telling += spoilers.answer_lines(repo, opened.proof, _SHORTEST_SPOILER_LINE)
            if any("".join(spoiler.split()) in squeezed for spoiler in telling):
                return opened.exercise.id
    return ""


def _add(repo: Repo, learner: Learner, draft: Note, opened: OpenLesson | None) -> Kept:
    """Add an entry, unless it is a duplicate. A duplicate of a stale entry replaces that one."""
    note = replace(
        with_citations(repo, learner, draft),
        lesson=opened.slug if opened else "",
        day=time.strftime("%Y-%m-%d"),
    )
    earlier = notebook.load(learner.state.waiting_notes)
    with suppress(Refusal):  # The entry then waits until the notebook can be read again.
        earlier = notebook.load(learner.state.notebook) + earlier
    note = notebook.masked(note)
    for other in notebook.latest(earlier):
        if _says_no_more(note, other):
            return Kept(Placed.NOWHERE, list(other.cites))
        if note.repeats(other) and note.lesson == other.lesson:
            note = replace(note, title=other.title)
    waits = note.exercise in {each.exercise for each in waiting.add(repo, learner.state, note)}
    return Kept(Placed.WAITING if waits else Placed.NOTEBOOK, list(note.cites))


def with_citations(repo: Repo, learner: Learner, note: Note) -> Note:
    """Return an entry with the functions that it cites, as the learner's own code has them."""
    code = home.code(repo, learner.stack)
    if not code:
        return note
    # Its line numbers refer to the working tree, which may be an exercise's.
    functions = [step.function for step in note.steps]
    in_view = CodeVersion(repo) if code.commit else code
    functions += cited.functions(in_view, note.text, _scope(learner))
    commit = code.commit or repo.commit_of("HEAD") or ""
    return replace(note, commit=commit, cites=code.digests(functions))


def faults(repo: Repo, learner: Learner, text: str) -> list[str]:
    """Return what is wrong with a text's citations."""
    return cited.faults(CodeVersion(repo), text, _scope(learner))


def _scope(learner: Learner) -> list[str]:
    opened = learner.stack.current
    return list(opened.assignment.scope) if opened and opened.assignment else []


def _says_no_more(note: Note, other: Note) -> bool:
    """Say whether another entry contains all of this one, and cites the same code."""
    if not note.cites.items() <= other.cites.items():
        return False
    if note.is_only_a_flow and other.steps:
        return bool(note.cites) and note.lesson in ("", other.lesson)
    return note.repeats(other)
