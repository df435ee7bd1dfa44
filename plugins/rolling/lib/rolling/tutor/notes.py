"""Notes in a lesson's evidence, and notes for a human. Nothing is sent."""

import time
from itertools import count
from pathlib import Path

from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.learner.evidence import EntryKind
from rolling.maps import frontmatter
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined, listing
from rolling.tutor import citations
from rolling.tutor.learner import Learner


def add(repo: Codebase, learner: Learner, text: str, gaps: list[str], *, catch: bool) -> list[str]:
    """Returns what is wrong with its citations."""
    opened = learner.stack.require_lesson()
    updated = learner.profile
    held = opened.proof.held_files if opened.proof else []
    missing = citations.faults(text, str(repo.root), "\0".join(repo.unignored_files()), held)
    about = (opened.work or learner.stack.require_exercise()[1]).id if catch else ""
    if topics := [profile.topic(gap) for gap in gaps]:
        about += f"; gap: {listing(topics)}"
        updated.gaps.update(dict.fromkeys(topics, opened.slug))
        profile.save(learner.state.profile, updated)
    about += f"; citations that do not resolve: {listing(missing)}" if missing else ""
    learner.record(opened.slug, EntryKind.CAUGHT if catch else EntryKind.NOTED, about, text)
    return missing


def escalate(learner: Learner, topic: str, note: str, trace: str) -> Path:
    slug = learner.stack.lessons[-1].slug if learner.stack.lessons else "none"
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (f"{stamp}{f'.{n}' if n else ''}-{slug[:100]}.md" for n in count())
    file = next(f for name in names if not (f := learner.state.escalations / name).exists())
    body = mask(joined(note.strip(), trace))
    text = frontmatter.render({"lesson": slug, "topic": mask(topic)}, body)
    files.write(file, text + "\n")
    if learner.stack.lessons:
        learner.record(slug, EntryKind.ESCALATED, f"({topic}) in {file.name}", note)
    return file
