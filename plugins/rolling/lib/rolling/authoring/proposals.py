"""Groups the detours, escalations and failed proofs in learners' exports.

A full export also holds a profile, evidence and logs. None of that is read here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.errors import Refusal
from rolling.maps import frontmatter
from rolling.maps.fields import Fields
from rolling.text import listing

SIZE_LIMIT = 64 * 1024 * 1024  # bytes in one export
_SHARED = re.compile(r"(detours|escalations)/[^/]+\.md|failed-proofs\.jsonl")
_ADVICE = "Ask the learner for a new one, made with `rolling export --for-author FILE`."


@dataclass
class Need:
    """One learner's detour, escalation or failed proof."""

    kind: str
    export: str  # the file that it came in, which stands for the learner
    title: str
    text: str
    subjects: list[str]  # what it may be grouped under, the most telling first
    region: str = ""


@dataclass
class Group:
    subject: str
    needs: list[Need]

    @property
    def learners(self) -> int:
        return len({need.export for need in self.needs})


@dataclass
class Findings:
    exports: int = 0
    groups: list[Group] = field(default_factory=list)  # those of the most learners first
    notes: list[str] = field(default_factory=list)


def gather(files: Sequence[Path]) -> Findings:
    findings = Findings()
    needs: list[Need] = []
    maps: dict[str, Path] = {}
    seen: dict[Path, dict[str, str]] = {}
    for file in dict.fromkeys(files):
        name, shared = _load(file)
        maps.setdefault(name.lower(), file)
        twin = next((other for other, theirs in seen.items() if shared and theirs == shared), None)
        if twin:
            findings.notes.append(f"{file} repeats {twin}, and is counted once.")
            continue
        seen[file] = shared
        for path, text in shared.items():
            read = _failed_proofs if path.endswith(".jsonl") else _written
            needs += read(str(file), path, text, findings.notes)
    if len(maps) > 1:
        each = listing(f"`{name}` ({file})" for name, file in maps.items())
        raise Refusal(
            f"These exports are from different maps: {each}.", "Give one map's at a time."
        )
    findings.exports, findings.groups = len(seen), _grouped(needs)
    return findings


def _load(file: Path) -> tuple[str, dict[str, str]]:
    if not file.is_file():
        raise Refusal(f"{file} is not a file.", "Name the files that learners sent you.")
    if file.stat().st_size > SIZE_LIMIT:
        raise Refusal(f"{file} is over the limit of {SIZE_LIMIT >> 20} MB.", _ADVICE)
    export = json_objects.parse(file.read_bytes())
    if export.get("kind") != "rolling-export":
        raise Refusal(f"{file} is not a Rolling Start export, or is cut short.", _ADVICE)
    if export.get("format") != 1:
        raise Refusal(
            f"{file} is in export format {export.get('format')}, and this version reads format 1.",
            "Update the `rolling` plugin.",
        )
    files = export.get("files")
    if not isinstance(files, dict):
        raise Refusal(f"{file} is damaged: it has no `files`.", _ADVICE)
    shared = {path: str(text) for path, text in files.items() if _SHARED.fullmatch(path)}
    return str(export.get("map", "")), shared


def _written(export: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    document = frontmatter.structure(text, Path(path))
    if not document.readable:
        notes.append(f"{export}: {path!r} was left out. {document.problems[0].message}")
        return
    fields, body = Fields(document, ()), "\n".join(document.body).strip()
    if path.startswith("detours/"):
        title = fields.text("title", prose=True) or document.file.stem
        topics = [*fields.names("topics"), document.file.stem, title]
        subjects = [f"topic {_slug(topic)}" for topic in topics if _slug(topic)]
        yield Need("detour", export, title, body, subjects, fields.text("region"))
    else:
        # An escalation's topic is its kind, such as `question`, which says nothing of its subject.
        topic, lesson = fields.text("topic", prose=True), _slug(fields.text("lesson"))
        yield Need("escalation", export, topic, body, [f"lesson {lesson}"] if lesson else [])


def _failed_proofs(export: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    """The last failure of each exercise, since a learner's retries add nothing."""
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        row = json_objects.parse(line)
        if row.get("verdict"):
            what = _exercise(row)
            title = f"{row['verdict']} in {row.get('lesson')}, from the `{row.get('start')}` start"
            found[what] = Need("failed proof", export, title, str(row.get("reason") or ""), [what])
        elif line.strip():
            notes.append(f"{export}: line {number} of {path} cannot be read, and was left out.")
    yield from found.values()


def _exercise(row: dict[str, Any]) -> str:
    if row.get("task"):
        return f"task {row['task']}"
    return f"fix {str(row['fix'])[:12]}" if row.get("fix") else f"seam in {row.get('lesson')}"


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def _grouped(needs: list[Need]) -> list[Group]:
    """Each need goes under whichever of its subjects the most learners share."""
    under: dict[str, Group] = {}
    for need in needs:
        for subject in dict.fromkeys(need.subjects):
            under.setdefault(subject, Group(subject, [])).needs.append(need)
    groups: dict[str, Group] = {}
    placed: set[int] = set()
    for wide in sorted(under.values(), key=lambda group: -group.learners):
        left = Group(wide.subject, [need for need in wide.needs if id(need) not in placed])
        if left.learners > 1:
            groups[left.subject] = left
            placed.update(map(id, left.needs))
    for need in needs:
        if id(need) not in placed:
            subject = need.subjects[0] if need.subjects else f"no lesson, from {need.export}"
            groups.setdefault(subject, Group(subject, [])).needs.append(need)
    return sorted(groups.values(), key=lambda group: (-group.learners, group.subject))
