"""Notes in a lesson's evidence, and notes for a human. Nothing is sent."""

import time
from itertools import count
from pathlib import Path

from rolling.learner import profile
from rolling.learner.evidence import Deed
from rolling.maps import frontmatter
from rolling.masking import mask
from rolling.system import files
from rolling.text import joined, listing
from rolling.tutor import citations
from rolling.tutor.workspace import Workspace


def add(workspace: Workspace, text: str, gaps: list[str], *, catch: bool) -> list[str]:
    """Returns what is wrong with its citations."""
    repo, opened, learner = workspace.repo, workspace.require_lesson(), workspace.profile
    held = opened.proof.held_files if opened.proof else []
    missing = citations.faults(text, str(repo.root), "\0".join(repo.unignored_files()), held)
    about = (opened.work or workspace.require_exercise()[1]).id if catch else ""
    if topics := [profile.topic(gap) for gap in gaps]:
        about += f"; gap: {listing(topics)}"
        learner.gaps.update(dict.fromkeys(topics, opened.slug))
        profile.save(workspace.state.profile, learner)
    about += f"; citations that do not resolve: {listing(missing)}" if missing else ""
    workspace.record(opened.slug, Deed.CAUGHT if catch else Deed.NOTED, about, text)
    return missing


def escalate(workspace: Workspace, topic: str, note: str, trace: str) -> Path:
    slug = workspace.stack[-1].slug if workspace.stack else "none"
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (f"{stamp}{f'.{n}' if n else ''}-{slug[:100]}.md" for n in count())
    file = next(f for name in names if not (f := workspace.state.escalations / name).exists())
    body = mask(joined(note.strip(), trace))
    text = frontmatter.render({"lesson": slug, "topic": mask(topic)}, body)
    files.write(file, text + "\n")
    if workspace.stack:
        workspace.record(slug, Deed.ESCALATED, f"({topic}) in {file.name}", note)
    return file
