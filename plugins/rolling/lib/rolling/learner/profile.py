"""The learner's profile: a Markdown file that they may read and edit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolling.errors import Refusal
from rolling.learner import evidence
from rolling.learner.state import FORMAT, require_known_format
from rolling.maps import frontmatter, sections
from rolling.maps.fields import Fields, name_of, unknown_name_message
from rolling.maps.model import DEPTHS, Mode
from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files
from rolling.text import joined, section

_KEYS = (
    "format",
    "course",
    "destination",
    "knows",
    "satisfied",
    "finished",
    "catches",
    "exercises",
    "gaps",
)
# Each of these is also a field of `Profile`.
_PROSE_SECTIONS = ("background", "why", "terms", "preferences")
_NOTES = "notes"  # the field for any text outside those sections
# Quotes, backslashes, commas and control characters, which would break a list of topics.
_NOT_IN_TOPIC = re.compile(r"[\"\\,\x00-\x1f]")
_QUOTED_LINE = re.compile(r"^>.*")
_UNDERLINE = re.compile(r"[-=]+\s*")

NO_DIFF_TALK = "no talking through diffs"  # It is stored when the learner declines that offer.
_NEGATION = r"\b(no|not|never|don.t|without|stop|skip|than|instead of)\b"
_DIRECTING = r"\bdirect(ing)? (mode|(an? |the )?(coding )?agents?)\b"
_WRITING = r"\bwrite mode\b|\bwrit.* (my|them)sel"


class Finish(StrEnum):
    """How a lesson ended, from best to worst. A repeated lesson keeps its best ending."""

    SOLVED = "solved"
    HELPED = "helped"
    ATTEMPTED = "attempted"
    READ = "read"
    SKIPPED = "skipped"
    CLOSED = "closed"  # by a release that did not record how


@dataclass
class Profile:
    """Where the learner wants to get to, what they know, and what they have done."""

    course: str = ""
    destination: dict[str, str] = field(default_factory=dict)  # region to depth, in order
    knows: list[str] = field(default_factory=list)  # topics
    satisfied: list[str] = field(default_factory=list)  # the lessons that have ended
    endings: dict[str, Finish] = field(default_factory=dict)  # how each satisfied lesson ended
    # How many things the tutor had to catch, in the attempt that earned each lesson its ending.
    catches: dict[str, int] = field(default_factory=dict)
    exercises: list[str] = field(default_factory=list)  # each closed one, as "lesson rung name"
    # Maps a topic to the lesson where the learner struggled with it.
    gaps: dict[str, str] = field(default_factory=dict)
    background: str = ""
    why: str = ""
    terms: str = ""  # the code's own words for what `why` is about
    preferences: str = ""
    notes: str = ""  # any other text that the learner has typed in the file

    def data(self) -> dict[str, object]:
        """Return the reply of `rolling profile --json`."""
        return {
            "course": self.course,
            "destination": self.destination,
            "knows": self.knows,
            "satisfied": self.satisfied,
            "finished": self.finished,
            "catches": self.catches,
            "exercises": self.exercises,
            "gaps": self.gaps,
            "background": self.background,
            "why": self.why,
            "terms": self.terms,
            "preferences": self.preferences,
            "notes": self.notes,
        }

    @property
    def goal(self) -> str:
        """The words that lessons are matched to."""
        return f"{self.why} {self.terms}".strip()

    @property
    def mode(self) -> Mode | None:
        """Direct mode, if the last preference that speaks of a mode asks for it."""
        for line in reversed(self.preferences.lower().split("\n")):
            if re.search(_DIRECTING, line):
                is_refused = re.search(f"{_NEGATION}[^,;.]*{_DIRECTING}", line)
                return None if is_refused else Mode.DIRECT
            if re.search(_WRITING, line):
                return None
        return None

    @property
    def finished(self) -> dict[str, Finish]:
        """How each satisfied lesson ended."""
        return {slug: self.endings.get(slug, Finish.CLOSED) for slug in self.satisfied}

    def closed(self, lesson: str | None = None) -> list[tuple[str, str]]:
        """Return the rung and the name of each closed exercise, of one lesson or of all."""
        closed = []
        for entry in self.exercises:
            slug, rung, name = entry.split(" ", 2)
            if lesson is None or slug == lesson:
                closed.append((rung, name))
        return closed

    def close(
        self,
        lesson: str,
        topics: Sequence[str],
        exercise: str = "",
        finish: str = Finish.CLOSED,
        catches: int = 0,
    ) -> None:
        """Record that a lesson has ended, which fills the gaps in its `topics`.

        `exercise` is the rung and the name of its exercise, if it had one.
        """
        self.endings = _best_endings(self.finished, {lesson: Finish(finish)})
        if self.endings.get(lesson) == finish:
            self.catches.pop(lesson, None)
            if catches:
                self.catches[lesson] = catches
        self.satisfied = _union(self.satisfied, [lesson])
        new_exercises = [f"{lesson} {exercise}"] if exercise else []
        self.exercises = _union(self.exercises, new_exercises)
        covered = {topic(text) for text in topics}
        # Finishing a lesson does not clear a gap that was recorded in that same lesson.
        self.gaps = {
            gap: shown_in
            for gap, shown_in in self.gaps.items()
            if gap not in covered or shown_in == lesson
        }

    def edit(
        self, knows: Sequence[str], forget: Sequence[str], prefers: Sequence[str], **prose: str
    ) -> None:
        """Add known topics and preferences, and replace each section that is given by its name.

        Whatever `forget` names is taken out of the topics, the gaps and the earlier preferences.
        """
        forgotten = {topic(text) for text in forget}
        known = _union(self.knows, _topics_in(knows))
        self.knows = [name for name in known if name and name not in forgotten]
        self.gaps = {gap: lesson for gap, lesson in self.gaps.items() if gap not in forgotten}

        lines = self.preferences.split("\n")
        kept = "\n".join(line for line in lines if not line or topic(line) not in forgotten)
        added = [mask(_tidy(preference)) for preference in prefers]
        self.preferences = _extended(kept.strip(), added)
        for name, text in prose.items():
            setattr(self, name, mask(_tidy(text)))

    def merged(self, older: Profile) -> Profile:
        """Merge two profiles' progress.

        For settings, this profile's values win where it has any.
        """
        endings = _best_endings(self.finished, older.finished)
        catches = {}
        for slug, finish in endings.items():
            earner = self if self.endings.get(slug) is finish else older
            if slug in earner.catches:
                catches[slug] = earner.catches[slug]
        return Profile(
            course=self.course or older.course,
            destination=self.destination or older.destination,
            knows=_union(self.knows, older.knows),
            satisfied=_union(self.satisfied, older.satisfied),
            endings=endings,
            catches=catches,
            exercises=_union(self.exercises, older.exercises),
            gaps={**older.gaps, **self.gaps},
            background=self.background or older.background,
            why=self.why or older.why,
            terms=self.terms if self.why else older.terms,
            preferences=_extended(self.preferences, older.preferences.split("\n")),
            notes=_extended(self.notes, [older.notes]),
        )


def topic(text: str) -> str:
    """Return a topic's name as the profile stores it."""
    return name_of(_NOT_IN_TOPIC.sub(" ", text))


def load(file: Path) -> Profile:
    """Read a profile. A missing file is an empty one."""
    if not file.exists():
        return Profile()
    try:
        text = file.read_bytes().decode()
    except UnicodeDecodeError:
        raise Refusal(f"The profile, {file}, is not UTF-8 text.", "Save it as UTF-8.") from None
    return parse(text, file)


def require_readable_format(file: Path) -> None:
    """Refuse a newer profile. It means a newer state folder, which no command may touch."""
    document = frontmatter.parse_unchecked(evidence.read(file), file)
    version = Fields(document, _KEYS).text("format")
    if version.isdecimal():
        require_known_format(version, file)


def save(file: Path, profile: Profile) -> None:
    files.write(file, render(profile))


def render(profile: Profile) -> str:
    """Return the text of a profile's file."""
    endings = profile.endings.items()
    values: dict[str, str | list[str] | Mapping[str, str]] = {
        "format": str(FORMAT),
        "course": profile.course,
        "destination": profile.destination,
        "knows": profile.knows,
        "satisfied": profile.satisfied,
        "finished": {slug: finish for slug, finish in endings if slug in profile.satisfied},
        "exercises": profile.exercises,
        "gaps": [f"{gap} {lesson}".strip() for gap, lesson in profile.gaps.items() if gap],
    }
    if profile.catches:  # An earlier release refuses a profile that has this key.
        values["catches"] = {slug: str(count) for slug, count in profile.catches.items()}
    parts = [frontmatter.render(values).rstrip(), profile.notes]
    for name in _PROSE_SECTIONS:
        text = getattr(profile, name)
        if text:
            # The text is quoted, so that a heading inside it is not parsed as a new section.
            quoted = "\n".join(f"> {line}" for line in text.split("\n"))
            parts.append(section(name.title(), _tidy(quoted)))
    return joined(*parts) + "\n"


def parse(text: str, file: Path) -> Profile:
    """Read the text of a profile's file, and refuse one that has any fault."""
    document = frontmatter.parse_unchecked(text, file, line_limit=math.inf)
    # An unknown key cannot be ignored here, since it would be lost at the next save.
    fields = Fields(document, _KEYS, only=True)
    require_known_format(fields.text("format") or FORMAT, file)
    profile = Profile(course=fields.text("course"), satisfied=fields.names("satisfied"))
    profile.edit(knows=fields.names("knows"), forget=[], prefers=[])
    profile.destination = _read_destination(fields)
    profile.endings = _read_endings(fields)
    profile.catches = _read_catches(fields)
    profile.exercises = _read_exercises(fields)
    profile.gaps = _read_gaps(fields)
    # What the learner typed in the file is theirs, and is saved again without masking.
    for name, lines in _split_body(document.body).items():
        setattr(profile, name, _tidy("\n".join(lines)))
    if document.problems:
        errors = [str(problem) for problem in document.problems]
        raise Refusal(
            "\n".join(["The profile cannot be read:", *errors]),
            "Mend it there, or delete the file to start afresh. Evidence is kept apart from it.",
        )
    return profile


def _read_destination(fields: Fields) -> dict[str, str]:
    destination = {}
    for region, value in fields.pairs("destination").items():
        depth = name_of(value.text)
        if depth in DEPTHS:
            destination[region] = depth
        else:
            fields.error(value.line, unknown_name_message(value.text, "a depth", DEPTHS))
    return destination


def _read_endings(fields: Fields) -> dict[str, Finish]:
    endings = {}
    for slug, value in fields.pairs("finished").items():
        finish = name_of(value.text)
        if finish in list(Finish):
            endings[slug] = Finish(finish)
        else:
            fields.error(
                value.line, unknown_name_message(value.text, "a way to finish", list(Finish))
            )
    return endings


def _read_catches(fields: Fields) -> dict[str, int]:
    catches = {}
    for slug, value in fields.pairs("catches").items():
        if value.text.isdecimal():
            catches[slug] = int(value.text)
        else:
            fields.error(value.line, f"`{value.text}` should be a number of catches.")
    return catches


def _read_exercises(fields: Fields) -> list[str]:
    exercises = []
    for entry, line in fields.items("exercises"):
        if entry.count(" ") < 2:
            fields.error(line, f"`{entry}` should be a lesson, a rung and a task.")
        exercises.append(entry)
    return exercises


def _read_gaps(fields: Fields) -> dict[str, str]:
    """Read the gaps, each of which is a topic and then the lesson where it showed."""
    gaps = {}
    for entry, _ in fields.items("gaps"):
        gap, _, lesson = " ".join(entry.split()).partition(" ")
        gaps[topic(gap)] = lesson
    return gaps


def _split_body(body: list[str]) -> dict[str, list[str]]:
    """Return the lines of each prose section, unquoted, and all other lines as the notes.

    No line is dropped, since the result is written back to the file.
    """
    headings = _headings(body)
    lines_under: dict[str, list[str]] = {name: [] for name in (*_PROSE_SECTIONS, _NOTES)}
    name = _NOTES
    for index, line in enumerate(body):
        heading = headings.get(index)
        if heading and heading.title.lower() in _PROSE_SECTIONS:
            name = heading.title.lower()
            continue
        if heading and heading.level <= sections.MAIN_LEVEL:
            name = _NOTES
        underlines_heading = not lines_under[name] and _UNDERLINE.fullmatch(line)
        if name == _NOTES:
            lines_under[name].append(line)
        elif not underlines_heading:
            lines_under[name].append(re.sub(r"^> ?", "", line))
    return lines_under


def _headings(body: list[str]) -> dict[int, sections.Line]:
    """Return the headings by their index in the body. Nothing in a quoted line counts."""
    without_quoted = [_QUOTED_LINE.sub("", line) for line in body]
    lines, _ = sections.scan(without_quoted, first=0)
    return {line.number: line for line in lines if line.level}


def _topics_in(texts: Iterable[str]) -> list[str]:
    """Return the topics in some texts, each of which may list several with commas."""
    topics = []
    for text in texts:
        topics += [topic(part) for part in text.split(",")]
    return topics


def _tidy(text: str) -> str:
    """Normalise what an editor may change by itself: line endings and trailing spaces."""
    return "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text)).strip()


def _extended(text: str, additions: Iterable[str]) -> str:
    """Return the text with each addition below it, unless it has those whole lines already."""
    for addition in additions:
        if f"\n{addition}\n" not in f"\n{text}\n":
            text = f"{text}\n{addition}".strip()
    return text


def _best_endings(first: dict[str, Finish], second: dict[str, Finish]) -> dict[str, Finish]:
    """Return each lesson's better ending. `CLOSED` is left out, since it is the default."""
    ranking = list(Finish)
    endings = [*first.items(), *second.items()]
    best_first = sorted(endings, key=lambda ending: ranking.index(ending[1]))
    best: dict[str, Finish] = {}
    for slug, finish in reversed(best_first):  # A better ending overwrites a worse.
        if finish is not Finish.CLOSED:
            best[slug] = finish
    return best


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    """Return the items of both, in order and without repeats."""
    return list(dict.fromkeys([*first, *second]))
