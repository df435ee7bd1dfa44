"""Notes in a lesson's evidence, and notes for a human. Nothing is sent."""

import time
from pathlib import Path

from rolling.exercises.assignment import Assignment
from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.learner.evidence import EntryKind
from rolling.maps import frontmatter
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined, listing
from rolling.tutor import citations
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import keeping

_LONGEST_SLUG = 100  # in a file's name


def add(repo: Codebase, learner: Learner, text: str, gaps: list[str], *, catch: bool) -> list[str]:
    """Add a note to the lesson's evidence and the notebook, and return its citations' faults.

    `gaps` are topics for the profile. A `catch` is a fault that the tutor found, not the learner.
    """
    opened = learner.stack.require_lesson()
    learner_profile = learner.profile
    held = opened.proof.held_files if opened.proof else []
    faults = citations.faults(text, str(repo.root), "\0".join(repo.unignored_files()), held)
    about = ""
    if catch:
        about = _require_assignment(learner).id
    if gaps:
        topics = [profile.topic(gap) for gap in gaps]
        about += f"; gap: {listing(topics)}"
        for topic in topics:
            learner_profile.gaps[topic] = opened.slug
        profile.save(learner.state.profile, learner_profile)
    if faults:
        about += f"; citations that do not resolve: {listing(faults)}"
    kind = EntryKind.CAUGHT if catch else EntryKind.NOTED
    learner.record(opened.slug, kind, about, text)
    keeping.finding(repo, learner, opened, text)
    return faults


def record_shown_fix(learner: Learner) -> None:
    """Record that the tutor has shown a fix, so that a pass is marked as helped."""
    opened = learner.stack.require_lesson()
    learner.record(opened.slug, EntryKind.SHOWED_FIX, _require_assignment(learner).name)
    opened.unaided = ""  # Work that passed before had a fault that needed this fix.
    learner.stack.save()


def _require_assignment(learner: Learner) -> Assignment:
    assignment = learner.stack.require_lesson().assignment
    if assignment:
        return assignment
    _, exercise = learner.stack.require_exercise()  # This refuses, and says how to begin one.
    return exercise.assignment


def escalate(learner: Learner, topic: str, note: str, trace: str) -> Path:
    """Write a note for the learner to take to a teammate, and return its file."""
    slug = learner.stack.lessons[-1].slug if learner.stack.lessons else "none"
    file = _unused_file(learner.state.escalations, slug[:_LONGEST_SLUG])
    body = mask(joined(note.strip(), trace))
    text = frontmatter.render({"lesson": slug, "topic": mask(topic)}, body)
    files.write(file, text + "\n")
    if learner.stack.lessons:
        learner.record(slug, EntryKind.ESCALATED, f"({topic}) in {file.name}", note)
    return file


def _unused_file(folder: Path, slug: str) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    file = folder / f"{stamp}-{slug}.md"
    number = 0
    while file.exists():
        number += 1
        file = folder / f"{stamp}.{number}-{slug}.md"
    return file
