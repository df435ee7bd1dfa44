"""Groups the detours, escalations and failed proofs in learners' exports.

A full export also holds a profile, evidence and logs. None of that is read here.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.learner import export
from rolling.maps import frontmatter
from rolling.maps.fields import Fields
from rolling.records import StrEnum
from rolling.text import listing


class NeedKind(StrEnum):
    DETOUR = "detour"
    ESCALATION = "escalation"
    FAILED_PROOF = "failed proof"


@dataclass
class Need:
    """Describes one thing that a learner found lacking in the map."""

    kind: NeedKind
    export: str  # the export file, which identifies the learner
    title: str
    text: str
    subjects: list[str]  # the subjects that it may be grouped under, best first
    region: str = ""


@dataclass
class Group:
    subject: str
    needs: list[Need]

    @property
    def learners(self) -> int:
        return len({need.export for need in self.needs})


@dataclass
class Proposals:
    exports: int
    groups: list[Group]  # those shared by the most learners first
    notes: list[str]  # on what was left out


def gather(files: Sequence[Path]) -> Proposals:
    """Read learners' exports, and group what they ask of the map by subject."""
    needs: list[Need] = []
    notes: list[str] = []
    file_by_map: dict[str, Path] = {}
    counted: dict[Path, dict[str, str]] = {}
    for file in dict.fromkeys(files):
        exported = export.read(file)
        shared = exported.for_author()
        file_by_map.setdefault(exported.map_name.lower(), file)
        duplicates = [other for other in counted if counted[other] == shared]
        if shared and duplicates:
            notes.append(f"{file} repeats {duplicates[0]}, and is counted once.")
            continue
        counted[file] = shared
        for path, text in shared.items():
            if path.endswith(".jsonl"):
                needs += _failed_proofs(str(file), path, text, notes)
            else:
                needs += _detour_or_escalation(str(file), path, text, notes)
    if len(file_by_map) > 1:
        maps = listing(f"`{name}` ({file})" for name, file in file_by_map.items())
        advice = "Give one map's at a time."
        raise Refusal(f"These exports are from different maps: {maps}.", advice)
    return Proposals(len(counted), _grouped(needs), notes)


def _detour_or_escalation(origin: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    document = frontmatter.parse_unchecked(text, Path(path))
    if not document.readable:
        notes.append(f"{origin}: {path!r} was left out. {document.problems[0].message}")
        return
    fields = Fields(document, ())
    body = "\n".join(document.body).strip()
    if path.startswith("detours/"):
        title = fields.text("title", prose=True) or document.file.stem
        topics = [*fields.names("topics"), document.file.stem, title]
        subjects = [f"topic {_slug(topic)}" for topic in topics if _slug(topic)]
        yield Need(NeedKind.DETOUR, origin, title, body, subjects, fields.text("region"))
    else:
        # An escalation's topic is its kind, such as `question`, which says nothing of its subject.
        topic = fields.text("topic", prose=True)
        lesson = _slug(fields.text("lesson"))
        subjects = [f"lesson {lesson}"] if lesson else []
        yield Need(NeedKind.ESCALATION, origin, topic, body, subjects)


def _failed_proofs(origin: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    """Yield the last failure of each exercise, since a learner's retries add nothing."""
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        row = json_objects.parse(line)
        if row.get("verdict"):
            exercise = _exercise(row)
            title = f"{row['verdict']} in {row.get('lesson')}, from the `{row.get('start')}` start"
            reason = str(row.get("reason") or "")
            found[exercise] = Need(NeedKind.FAILED_PROOF, origin, title, reason, [exercise])
        elif line.strip():
            notes.append(f"{origin}: line {number} of {path} cannot be read, and was left out.")
    yield from found.values()


def _exercise(row: dict[str, object]) -> str:
    if row.get("task"):
        return f"task {row['task']}"
    if row.get("fix"):
        return f"fix {str(row['fix'])[:12]}"
    return f"seam in {row.get('lesson')}"


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def _grouped(needs: list[Need]) -> list[Group]:
    """Put each need under whichever of its subjects the most learners share."""
    candidates: dict[str, Group] = {}
    for need in needs:
        for subject in dict.fromkeys(need.subjects):
            candidates.setdefault(subject, Group(subject, [])).needs.append(need)

    groups: dict[str, Group] = {}
    placed: set[int] = set()  # Needs are tracked by `id`, since two may be equal.
    for candidate in sorted(candidates.values(), key=lambda group: -group.learners):
        unplaced = [need for need in candidate.needs if id(need) not in placed]
        group = Group(candidate.subject, unplaced)
        if group.learners > 1:
            groups[group.subject] = group
            placed.update(id(need) for need in unplaced)

    # What no two learners share goes under its own first subject.
    for need in needs:
        if id(need) not in placed:
            subject = need.subjects[0] if need.subjects else f"no lesson, from {need.export}"
            groups.setdefault(subject, Group(subject, [])).needs.append(need)
    return sorted(groups.values(), key=lambda group: (-group.learners, group.subject))
