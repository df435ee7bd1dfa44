"""The learner's profile: a Markdown file that they may read and edit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.learner import files
from rolling.learner.state import FORMAT, require_known_format
from rolling.maps import frontmatter, sections
from rolling.maps.fields import Fields, name_of, unknown
from rolling.maps.model import DEPTHS
from rolling.text import joined, quoted, section

_KEYS = ("format", "course", "destination", "knows", "satisfied", "exercises", "gaps")
_PROSE = ("background", "why", "preferences")


@dataclass
class Profile:
    course: str = ""
    destination: dict[str, str] = field(default_factory=dict)  # region to depth, in order
    knows: list[str] = field(default_factory=list)
    satisfied: list[str] = field(default_factory=list)
    exercises: list[str] = field(default_factory=list)  # each closed one, as "lesson rung name"
    gaps: dict[str, str] = field(default_factory=dict)  # a topic, to the lesson where it showed
    background: str = ""
    why: str = ""
    preferences: str = ""
    notes: str = ""  # any other text that the learner has typed in the file

    def closed(self, lesson: str | None = None) -> list[tuple[str, str]]:
        """The rung and name of each closed exercise, of one lesson or of all."""
        rows = (entry.split(" ", 2) for entry in self.exercises)
        return [(rung, name) for of, rung, name in rows if lesson in (None, of)]

    def close(self, lesson: str, topics: Sequence[str], exercise: str = "") -> None:
        self.satisfied = _union(self.satisfied, [lesson])
        self.exercises = _union(self.exercises, [f"{lesson} {exercise}"] if exercise else [])
        # A gap that showed in this very lesson is a reservation, and is not filled by it.
        covered = set(map(topic, topics))
        self.gaps = {t: of for t, of in self.gaps.items() if t not in covered or of == lesson}

    def edit(
        self, knows: Sequence[str], forget: Sequence[str], prefers: Sequence[str], **prose: str
    ) -> None:
        gone = set(map(topic, forget))
        known = _union(self.knows, (topic(part) for each in knows for part in each.split(",")))
        self.knows = [each for each in known if each and each not in gone]
        self.gaps = {each: of for each, of in self.gaps.items() if each not in gone}
        self.preferences = "\n".join(_union(self.preferences.splitlines(), prefers))
        vars(self).update({key: text.strip() for key, text in prose.items()})

    def merged(self, older: Profile) -> Profile:
        """This profile's choices where it has made them, and the progress of both."""
        both = replace(
            self,
            knows=_union(self.knows, older.knows),
            satisfied=_union(self.satisfied, older.satisfied),
            exercises=_union(self.exercises, older.exercises),
            gaps={**older.gaps, **self.gaps},
        )
        for key in ("course", "destination", "background", "why"):
            setattr(both, key, getattr(self, key) or getattr(older, key))
        for key in ("preferences", "notes"):
            rows = (getattr(each, key).splitlines() for each in (self, older))
            setattr(both, key, "\n".join(_union(*rows)))
        return both


def topic(text: str) -> str:
    return name_of(re.sub(r"[\"\\,\x00-\x1f]", " ", text))


def load(file: Path) -> Profile:
    return _read(frontmatter.load(file)) if file.exists() else Profile()


def parse(text: str, file: Path) -> Profile:
    return _read(frontmatter.parse(text, file))


def require_readable_format(file: Path) -> None:
    """A newer profile means a newer state folder, which no command may touch."""
    version = Fields(frontmatter.load(file), _KEYS).text("format")
    if version.isdecimal():
        require_known_format(version, file)


def save(file: Path, profile: Profile) -> None:
    text = render(profile)
    if len(text.encode(errors="replace")) > frontmatter.SIZE_LIMIT or "\0" in text:
        raise Refusal("That is more than a profile can hold.", "Shorten it. Nothing was changed.")
    files.write(file, text)


def render(profile: Profile) -> str:
    lists = {
        "knows": profile.knows,
        "satisfied": profile.satisfied,
        "exercises": profile.exercises,
        "gaps": [f"{each} {lesson}" for each, lesson in profile.gaps.items()],
    }
    lines = ["---", f"format: {FORMAT}", f"course: {_scalar(profile.course)}", "destination:"]
    lines += [f"  {region}: {depth}" for region, depth in profile.destination.items()]
    for key, items in lists.items():
        lines += [f"{key}:", *(f"  - {_scalar(item)}" for item in items)]
    # Quoted, so that a heading in someone's words stays in their words.
    prose = [section(key.title(), quoted(getattr(profile, key))) for key in _PROSE]
    return joined("\n".join([*lines, "---"]), profile.notes, *prose) + "\n"


def _read(document: frontmatter.Document) -> Profile:
    fields = Fields(document, _KEYS)
    # An unknown key cannot be ignored here, since it would be lost at the next save.
    document.problems = [
        replace(problem, error=True, message=problem.message.replace(", and is ignored", ""))
        for problem in document.problems
    ]
    require_known_format(fields.text("format") or FORMAT, document.file)
    profile = Profile(fields.text("course"), satisfied=fields.names("satisfied"))
    profile.knows = [topic(each) for each in fields.names("knows")]
    for region, (depth, line) in fields.pairs("destination").items():
        profile.destination[region] = name_of(depth)
        if name_of(depth) not in DEPTHS:
            document.error(line, unknown(depth, "a depth", DEPTHS))
    for entry, line in fields.items("exercises"):
        profile.exercises.append(entry)
        if entry.count(" ") < 2:
            document.error(line, f"`{entry}` should be a lesson, a rung and a task.")
    for entry, _ in fields.items("gaps"):
        gap, *lesson = entry.split()
        profile.gaps[topic(gap)] = " ".join(lesson)
    for name, lines in sections.sections(document, _PROSE).items():
        text = sections.joined(lines)
        setattr(profile, name or "notes", re.sub(r"(?m)^> ?", "", text) if name else text)
    if errors := [str(problem) for problem in document.problems if problem.error]:
        raise Refusal(
            "\n".join(["The profile cannot be read:", *errors]),
            "Mend it there, or delete the file to start afresh. Evidence is kept apart from it.",
        )
    return profile


def _scalar(text: str) -> str:
    if re.fullmatch(r"[\w .-]*", text) and text != "null":
        return text
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
