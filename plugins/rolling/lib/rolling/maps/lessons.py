"""Reads one lesson, and finds cycles among lessons."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from rolling.maps.fields import Fields
from rolling.maps.frontmatter import Document
from rolling.maps.model import Depth, Lesson, Map, Mode
from rolling.maps.sections import Line, sections, text_of

KEYS = ("title", "region", "depth", "mode", "requires", "assumes", "test", "exercise", "topics",
        "fixes", "check", "no-exercise-because")  # fmt: skip
GUESSED = "guessed: all of this file. Delete this line once you have checked it."
_SECTIONS = ("rubric", "talk through", "for the tutor")
_TASK_SOURCE = re.compile(r"[\s>*_#+-]*task[\s-]+sources?(?![a-z])", re.IGNORECASE)
# Only a label counts, since a sentence for the learner may speak of the tutor too.
_NOTE = re.compile(
    rf"""{_TASK_SOURCE.pattern} | [\s>*_#+(\[-]* (?:
        (?:[\w'-]+\ ){{0,4}} for\ (?:the\ )?tutors?\b [^.:]{{0,60}} :
        | (?:note|hint|situation|question)s?\ (?:for|to)\ (?:the\ )?tutors?\b
        | for\ (?:the\ )?tutors? (?:\ \(.*\))? [.*_]{{2}}
        | tutor (?:['\u2019]s|s['\u2019]?)? (?:\ notes?(?![a-z]) | (?:[\ -]only)? [*_]* :)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_BULLET = re.compile(r"(\s*)(?:[-*+]|\d+[.)]) ")
# Outside backticks, a number or a word such as `defaced` is not taken for a commit.
_COMMIT = re.compile(r"(?<![\w#.-])(?:(?<=`)|(?=\d*[a-f])(?=[a-f]*\d))[0-9a-f]{7,40}(?![\w-])")


def lesson_from(document: Document, map_: Map, slugs: Collection[str]) -> Lesson:
    fields = Fields(document, KEYS)
    fields.require("title", "region", "depth")
    # A map without regions has its own error, which need not be repeated for every lesson.
    region = fields.choice("region", map_.regions, "a region of this map") if map_.regions else ""
    because = " ".join(fields.text("no-exercise-because", prose=True).split())
    lesson = Lesson(
        slug=document.file.stem,
        file=document.file,
        title=" ".join(fields.text("title", prose=True).split()),
        region=region or "",
        depth=fields.member("depth", Depth) or Depth.ORIENTATION,
        mode=fields.member("mode", Mode) or map_.mode,
        requires=fields.names("requires", slugs, "a lesson of this map"),
        assumes=fields.names("assumes"),
        topics=fields.names("topics"),
        fixes=fields.commits("fixes"),
        check=fields.calls("check", map_),
        shown=fields.choice("test", ("held", "shown")) == "shown",
        exercise=fields.choice("exercise", ("none",)) is None and not because,
        no_exercise_because=because,
        mentions=fields.mentions,
    )
    body = sections(document, _SECTIONS, secret=["for the tutor"])
    notes: list[Line] = []
    lesson.account, lesson.rubric, lesson.talk_through = (
        text_of(without_notes(body[name], notes)) for name in ("", "rubric", "talk through")
    )
    lesson.for_tutor = f"{text_of(body['for the tutor'])}\n\n{text_of(notes)}".strip()
    sources: list[Line] = []
    for lines in body.values():
        without_notes(lines, sources, _TASK_SOURCE)
    lesson.fixes = lesson.fixes or list(dict.fromkeys(_COMMIT.findall(text_of(sources))))
    if document.readable and lesson.exercise and not lesson.rubric:
        message = "The lesson has no `## Rubric`. Say what a good change looks like."
        document.warn(document.body_line, message, strict=True)
    return lesson


def is_guessed(lesson: Lesson) -> bool:
    """Whether it is still as a draft wrote it."""
    return GUESSED in lesson.file.read_bytes().decode(errors="replace")


def without_notes(
    lines: list[Line], notes: list[Line], opening: re.Pattern[str] = _NOTE
) -> list[Line]:
    """Move each paragraph that is labelled as the tutor's to `notes`, and give the rest."""
    kept: list[Line] = []
    label: Line | None = None  # the first line of the paragraph that is being moved
    for line in lines:
        if label and _ends(label, notes, line):
            label = None
        if not label and not line.code and opening.match(line.text):
            label = line
        (notes if label else kept).append(line)
    return kept


def _ends(label: Line, moved: list[Line], line: Line) -> bool:
    """A list or a code block goes with the paragraph before it, and a heading takes its section."""
    if label.level:
        return 0 < line.level <= label.level
    own, bullet = _BULLET.match(label.text), _BULLET.match(line.text)
    if own and bullet and not line.code and len(bullet[1]) <= len(own[1]):
        return True  # the next item of the list that the label is in
    attached = line.code or bullet or not line.text[:1].strip()
    introduced = len(moved) > 1 and moved[-2].text.rstrip("*_").endswith(":")
    return bool(line.level) or not (moved[-1].text or attached or introduced)


def cycles(lessons: Mapping[str, Lesson]) -> Iterator[list[str]]:
    """Rings of `requires`, found without recursion."""
    done: set[str] = set()
    for start in lessons:
        trail = [] if start in done else [(start, iter(lessons[start].requires))]
        place = {start: 0}
        reported = -1  # how far along the trail the rings already given reach
        while trail:
            slug = next(trail[-1][1], None)
            if slug is None:
                done.add(trail.pop()[0])
                reported = min(reported, len(trail) - 1)
            elif slug in done:
                continue
            elif slug not in place:
                place[slug] = len(trail)
                trail.append((slug, iter(lessons[slug].requires)))
            elif place[slug] > reported:
                reported = len(trail) - 1
                yield [name for name, _ in trail[place[slug] :]]
