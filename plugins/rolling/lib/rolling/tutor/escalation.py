"""A note for a human, with the trace attached. Nothing is sent."""

from __future__ import annotations

import time
from itertools import count
from pathlib import Path

from rolling.exercises import branch
from rolling.learner import evidence
from rolling.maps import frontmatter
from rolling.system import files
from rolling.text import joined, quoted, section, tail
from rolling.tutor import changes, turns
from rolling.tutor.workspace import Workspace

TOPICS = ("question", "feedback", "stuck")


def write(desk: Workspace, topic: str, note: str) -> Path:
    opened = desk.stack[-1] if desk.stack else None
    slug = opened.slug if opened else "none"
    parts = [frontmatter.render({"lesson": slug, "topic": topic}, note.strip())]
    if opened:
        parts.append(section("Lesson", f"{opened.title} ({opened.progress})"))
        if exercise := opened.exercise:
            what = f"{exercise.name}, {exercise.mode}, on the branch {exercise.branch}"
            parts.append(section("Exercise", joined(what, quoted(exercise.brief))))
            if branch.is_on(desk.repo, exercise) and not exercise.drafting:
                work = branch.work(desk.repo, exercise)
                parts.append(section("Change", changes.diff(desk.repo, exercise, work, 50_000)))
            if exercise.mode == "direct":
                story = turns.digest(turns.read(desk.repo, desk.state.sessions, exercise), 10_000)
                parts.append(section("Coding turns", story))
        record = tail(evidence.read(desk.state.evidence(slug)), 10_000)
        parts.append(section("Evidence", quoted(record)))
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (f"{stamp}{f'.{n}' if n else ''}-{slug[:100]}.md" for n in count())
    file = next(f for name in names if not (f := desk.state.escalations / name).exists())
    files.write(file, joined(*parts) + "\n")
    if opened:
        desk.record(slug, f"escalated ({topic}) in {file.name}", note)
    return file
