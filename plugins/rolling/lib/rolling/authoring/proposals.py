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
    kind: NeedKind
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
class Proposals:
    exports: int
    groups: list[Group]  # those of the most learners first
    notes: list[str]  # on what was left out


def gather(files: Sequence[Path]) -> Proposals:
    needs: list[Need] = []
    notes: list[str] = []
    maps: dict[str, Path] = {}
    seen: dict[Path, dict[str, str]] = {}
    for file in dict.fromkeys(files):
        whole = export.read(file)
        shared = whole.for_author()
        maps.setdefault(whole.map_name.lower(), file)
        if shared and (twins := [other for other in seen if seen[other] == shared]):
            notes.append(f"{file} repeats {twins[0]}, and is counted once.")
            continue
        seen[file] = shared
        for path, text in shared.items():
            read = _failed_proofs if path.endswith(".jsonl") else _written
            needs += read(str(file), path, text, notes)
    if len(maps) > 1:
        each = listing(f"`{name}` ({file})" for name, file in maps.items())
        advice = "Give one map's at a time."
        raise Refusal(f"These exports are from different maps: {each}.", advice)
    return Proposals(len(seen), _grouped(needs), notes)


def _written(origin: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    document = frontmatter.parse_unchecked(text, Path(path))
    if not document.readable:
        notes.append(f"{origin}: {path!r} was left out. {document.problems[0].message}")
        return
    fields, body = Fields(document, ()), "\n".join(document.body).strip()
    if path.startswith("detours/"):
        title = fields.text("title", prose=True) or document.file.stem
        topics = [*fields.names("topics"), document.file.stem, title]
        subjects = [f"topic {_slug(topic)}" for topic in topics if _slug(topic)]
        yield Need(NeedKind.DETOUR, origin, title, body, subjects, fields.text("region"))
    else:
        # An escalation's topic is its kind, such as `question`, which says nothing of its subject.
        topic, lesson = fields.text("topic", prose=True), _slug(fields.text("lesson"))
        yield Need(NeedKind.ESCALATION, origin, topic, body, [f"lesson {lesson}"] if lesson else [])


def _failed_proofs(origin: str, path: str, text: str, notes: list[str]) -> Iterator[Need]:
    """The last failure of each exercise, since a learner's retries add nothing."""
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        row = json_objects.parse(line)
        if row.get("verdict"):
            what = _exercise(row)
            title = f"{row['verdict']} in {row.get('lesson')}, from the `{row.get('start')}` start"
            reason = str(row.get("reason") or "")
            found[what] = Need(NeedKind.FAILED_PROOF, origin, title, reason, [what])
        elif line.strip():
            notes.append(f"{origin}: line {number} of {path} cannot be read, and was left out.")
    yield from found.values()


def _exercise(row: dict[str, object]) -> str:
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
