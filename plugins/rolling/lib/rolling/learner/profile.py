"""The learner's profile: a Markdown file that they may read and edit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolling.errors import Refusal
from rolling.learner import evidence
from rolling.learner.state import FORMAT, require_known_format
from rolling.maps import frontmatter, sections
from rolling.maps.fields import Fields, name_of, unknown
from rolling.maps.model import DEPTHS
from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files
from rolling.text import joined, section

_KEYS = ("format", "course", "destination", "knows", "satisfied", "finished", "exercises", "gaps")
_PROSE = ("background", "why", "preferences")


class Finish(StrEnum):
    """How a lesson ended. One that has ended more than once keeps the first of these."""

    SOLVED = "solved"
    HELPED = "helped"
    ATTEMPTED = "attempted"
    READ = "read"
    SKIPPED = "skipped"
    CLOSED = "closed"  # by a release that did not record how


@dataclass
class Profile:
    course: str = ""
    destination: dict[str, str] = field(default_factory=dict)  # region to depth, in order
    knows: list[str] = field(default_factory=list)
    satisfied: list[str] = field(default_factory=list)
    endings: dict[str, Finish] = field(default_factory=dict)  # of those satisfied
    exercises: list[str] = field(default_factory=list)  # each closed one, as "lesson rung name"
    gaps: dict[str, str] = field(default_factory=dict)  # a topic, to the lesson where it showed
    background: str = ""
    why: str = ""
    preferences: str = ""
    notes: str = ""  # any other text that the learner has typed in the file

    def data(self) -> dict[str, object]:
        """The reply of `rolling profile --json`."""
        return {
            "course": self.course,
            "destination": self.destination,
            "knows": self.knows,
            "satisfied": self.satisfied,
            "finished": self.finished,
            "exercises": self.exercises,
            "gaps": self.gaps,
            "background": self.background,
            "why": self.why,
            "preferences": self.preferences,
            "notes": self.notes,
        }

    @property
    def finished(self) -> dict[str, Finish]:
        return {slug: self.endings.get(slug, Finish.CLOSED) for slug in self.satisfied}

    def closed(self, lesson: str | None = None) -> list[tuple[str, str]]:
        """The rung and name of each closed exercise, of one lesson or of all."""
        rows = (entry.split(" ", 2) for entry in self.exercises)
        return [(rung, name) for of, rung, name in rows if lesson in (None, of)]

    def close(
        self, lesson: str, topics: Sequence[str], exercise: str = "", finish: str = Finish.CLOSED
    ) -> None:
        self.endings = _best(self.finished, {lesson: Finish(finish)})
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
        lines = self.preferences.split("\n")
        kept = "\n".join(line for line in lines if not line or topic(line) not in gone)
        self.preferences = _extended(kept.strip(), (mask(_tidy(each)) for each in prefers))
        for part, text in prose.items():
            setattr(self, part, mask(_tidy(text)))

    def merged(self, older: Profile) -> Profile:
        """This profile's choices where it has made them, and the progress of both."""
        return Profile(
            course=self.course or older.course,
            destination=self.destination or older.destination,
            knows=_union(self.knows, older.knows),
            satisfied=_union(self.satisfied, older.satisfied),
            endings=_best(self.finished, older.finished),
            exercises=_union(self.exercises, older.exercises),
            gaps={**older.gaps, **self.gaps},
            background=self.background or older.background,
            why=self.why or older.why,
            preferences=_extended(self.preferences, older.preferences.split("\n")),
            notes=_extended(self.notes, [older.notes]),
        )


def topic(text: str) -> str:
    return name_of(re.sub(r"[\"\\,\x00-\x1f]", " ", text))


def load(file: Path) -> Profile:
    try:
        return parse(file.read_bytes().decode(), file) if file.exists() else Profile()
    except UnicodeDecodeError:
        raise Refusal(f"The profile, {file}, is not UTF-8 text.", "Save it as UTF-8.") from None


def require_readable_format(file: Path) -> None:
    """A newer profile means a newer state folder, which no command may touch."""
    version = Fields(frontmatter.structure(evidence.read(file), file), _KEYS).text("format")
    if version.isdecimal():
        require_known_format(version, file)


def save(file: Path, profile: Profile) -> None:
    files.write(file, render(profile))


def render(profile: Profile) -> str:
    values: frontmatter.Values = {
        "format": str(FORMAT),
        "course": profile.course,
        "destination": profile.destination,
        "knows": profile.knows,
        "satisfied": profile.satisfied,
        "finished": {
            slug: how for slug, how in profile.endings.items() if slug in profile.satisfied
        },
        "exercises": profile.exercises,
        "gaps": [f"{each} {lesson}".strip() for each, lesson in profile.gaps.items() if each],
    }
    # Quoted, so that a heading in someone's words stays in their words.
    prose = [
        section(key.title(), _tidy(re.sub("(?m)^", "> ", text)))
        for key in _PROSE
        if (text := getattr(profile, key))
    ]
    return joined(frontmatter.render(values).rstrip(), profile.notes, *prose) + "\n"


def parse(text: str, file: Path) -> Profile:
    document = frontmatter.structure(text, file, line_limit=math.inf)
    # An unknown key cannot be ignored here, since it would be lost at the next save.
    fields = Fields(document, _KEYS, only=True)
    require_known_format(fields.text("format") or FORMAT, file)
    profile = Profile(fields.text("course"), satisfied=fields.names("satisfied"))
    profile.edit(fields.names("knows"), [], [])
    # What the learner typed in the file is theirs, and is saved again without masking.
    for part, prose in _prose(document.body).items():
        setattr(profile, part, _tidy(prose))
    for region, (depth, line) in fields.pairs("destination").items():
        profile.destination[region] = name_of(depth)
        if name_of(depth) not in DEPTHS:
            document.error(line, unknown(depth, "a depth", DEPTHS))
    for slug, (how, line) in fields.pairs("finished").items():
        if name_of(how) in list(Finish):
            profile.endings[slug] = Finish(name_of(how))
        else:
            document.error(line, unknown(how, "a way to finish", list(Finish)))
    for entry, line in fields.items("exercises"):
        profile.exercises.append(entry)
        if entry.count(" ") < 2:
            document.error(line, f"`{entry}` should be a lesson, a rung and a task.")
    for entry, _ in fields.items("gaps"):
        gap, *lesson = entry.split() or [""]
        profile.gaps[topic(gap)] = " ".join(lesson)
    if errors := [str(problem) for problem in document.problems]:
        raise Refusal(
            "\n".join(["The profile cannot be read:", *errors]),
            "Mend it there, or delete the file to start afresh. Evidence is kept apart from it.",
        )
    return profile


def _prose(body: list[str]) -> dict[str, str]:
    """Each part's text. Unlike a map's sections, these keep every line: they are saved again."""
    unquoted = ["" if line.startswith(">") else line for line in body]
    headings = {line.number: line for line in sections.scan(unquoted, 0)[0] if line.level}
    parts, name = dict.fromkeys((*_PROSE, "notes"), ""), "notes"
    for number, line in enumerate(body):
        heading = headings.get(number)
        if heading and heading.title.lower() in _PROSE:
            name = heading.title.lower()
            continue
        if heading and heading.level <= 2:
            name = "notes"
        if name == "notes":
            parts[name] += line + "\n"
        elif parts[name] or not re.fullmatch(r"[-=]+\s*", line):  # the heading's underline
            parts[name] += re.sub(r"^> ?", "", line) + "\n"
    return parts


def _tidy(text: str) -> str:
    """Without what an editor may change unasked: line ends, and space at the end of a line."""
    return "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text)).strip()


def _extended(text: str, more: Iterable[str]) -> str:
    for part in more:
        if f"\n{part}\n" not in f"\n{text}\n":
            text = f"{text}\n{part}".strip()
    return text


def _best(one: dict[str, Finish], other: dict[str, Finish]) -> dict[str, Finish]:
    both = sorted([*one.items(), *other.items()], key=lambda pair: list(Finish).index(pair[1]))
    return {slug: how for slug, how in reversed(both) if how is not Finish.CLOSED}


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
