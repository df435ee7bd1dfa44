"""The faults that got past the learner and that the tutor caught, as the evidence has them."""

from __future__ import annotations

from rolling.exercises.assignment import Assignment
from rolling.learner import evidence
from rolling.learner.evidence import EntryKind, EvidenceEntry
from rolling.learner.state import State


def of(state: State, slug: str, assignment: Assignment) -> list[str]:
    """Return the catches in one exercise or ticket. One that was recorded twice counts once."""
    entries = _catches(evidence.load(state.evidence(slug)))
    return list(dict.fromkeys(entry.body for entry in entries if entry.exercise == assignment.id))


def earlier(state: State, assignment: Assignment) -> list[tuple[str, str]]:
    """Return the lesson and the words of each catch in any other task, the newest first."""
    found = []
    for file in state.evidence_folder.glob("*.md"):
        for entry in _catches(evidence.load(file)):
            if entry.exercise != assignment.id:
                found.append((entry.text, file.stem, entry.body))
    # An entry's text begins with its time.
    return [(slug, body) for _, slug, body in sorted(found, reverse=True)]


def _catches(entries: list[EvidenceEntry]) -> list[EvidenceEntry]:
    return [entry for entry in entries if entry.kind is EntryKind.CAUGHT]
