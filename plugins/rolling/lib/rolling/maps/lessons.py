"""Reads one lesson, and finds cycles among lessons."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from rolling.maps.fields import Fields
from rolling.maps.frontmatter import Document
from rolling.maps.model import Depth, Lesson, Map, Mode
from rolling.maps.sections import UNNAMED, Line, sections, text_of
from rolling.maps.tutor_notes import split_notes, task_sources

KEYS = (
    "title",
    "region",
    "depth",
    "mode",
    "requires",
    "assumes",
    "test",
    "exercise",
    "topics",
    "fixes",
    "check",
    "flow",
    "steps",
    "no-exercise-because",
)
GUESSED = "guessed: all of this file. Delete this line once you have checked it."
_SECTIONS = ("rubric", "talk through", "for the tutor")
# Outside backticks, a number or a word such as `defaced` is not taken for a commit.
_COMMIT_ID = re.compile(
    r"""
    (?<![\w#.-])
    (?: (?<=`) | (?=\d*[a-f]) (?=[a-f]*\d) )  # in backticks, or with both a letter and a digit
    [0-9a-f]{7,40}
    (?![\w-])
    """,
    re.VERBOSE,
)
# An item of `steps`: a function, after its depth if that is not 0.
_STEP = re.compile(r"(?:(?P<depth>\d{1,2}) +)?(?P<path>[^#]+)#(?P<symbol>\S+)")


def lesson_from(document: Document, map_: Map, slugs: Collection[str]) -> Lesson:
    """Read a lesson, and record its faults in the document. `slugs` lists the map's lessons."""
    fields = Fields(document, KEYS)
    fields.require("title", "region", "depth")
    region = _region(fields, map_)
    no_exercise_because = _phrase(fields, "no-exercise-because")
    lesson = Lesson(
        slug=document.file.stem,
        file=document.file,
        title=_phrase(fields, "title"),
        region=region,
        depth=fields.member("depth", Depth) or Depth.ORIENTATION,
        mode=fields.member("mode", Mode) or map_.mode,
        requires=fields.names("requires", slugs, "a lesson of this map"),
        assumes=fields.names("assumes"),
        topics=fields.names("topics"),
        fixes=fields.commits("fixes"),
        check=fields.calls("check", map_),
        flow=fields.text("flow"),
        steps=_steps(fields),
        shown=fields.choice("test", ("held", "shown")) == "shown",
        exercise=fields.choice("exercise", ("none",)) != "none" and not no_exercise_because,
        no_exercise_because=no_exercise_because,
        mentions=fields.mentions,
    )
    _read_body(document, lesson)
    return lesson


def is_guessed(lesson: Lesson) -> bool:
    """Say whether a lesson still has the comment that marks it as an unchecked draft."""
    return GUESSED in lesson.file.read_bytes().decode(errors="replace")


def written_steps(steps: Mapping[str, int]) -> list[str]:
    """Return a flow's steps as the items of the key `steps`."""
    return [f"{depth} {function}" for function, depth in steps.items()]


def cycles(lessons: Mapping[str, Lesson]) -> Iterator[list[str]]:
    """Yield cycles of `requires`, each as its lessons' slugs in order.

    The search is depth-first with its own stack, as a cycle may be longer than the recursion limit.
    """
    finished: set[str] = set()
    for start in lessons:
        if start in finished:
            continue
        path = [start]
        position = {start: 0}  # the index of each slug in `path`
        unvisited = {start: iter(lessons[start].requires)}
        # Cycles that start in `path[:reported]` overlap one already reported, so are skipped.
        reported = 0
        while path:
            required = next(unvisited[path[-1]], None)
            if required is None:
                finished.add(path.pop())
                reported = min(reported, len(path))
            elif required in finished:
                continue
            elif required not in position:
                position[required] = len(path)
                unvisited[required] = iter(lessons[required].requires)
                path.append(required)
            elif position[required] >= reported:
                reported = len(path)
                yield path[position[required] :]


def _region(fields: Fields, map_: Map) -> str:
    # A map without regions has its own error, which need not be repeated for every lesson.
    if not map_.regions:
        return ""
    return fields.choice("region", map_.regions, "a region of this map") or ""


def _steps(fields: Fields) -> dict[str, int]:
    """Return the functions under `steps`. Each is at most one deeper than the one before it."""
    steps: dict[str, int] = {}
    deepest = 0
    for item, line in fields.items("steps", commas=False):
        step = _STEP.fullmatch(item)
        if not step:
            fields.error(line, f"`{item}` is not a step. Write `DEPTH PATH#SYMBOL`.")
            continue
        path = fields.path(step["path"], line)
        if path:
            depth = min(int(step["depth"] or 0), deepest)
            steps[f"{path}#{step['symbol']}"] = depth
            deepest = depth + 1
    return steps


def _phrase(fields: Fields, key: str) -> str:
    """Return a key's value as one line of prose."""
    return " ".join(fields.text(key, prose=True).split())


def _read_body(document: Document, lesson: Lesson) -> None:
    body = sections(document, _SECTIONS, secret=["for the tutor"])
    account, account_notes = split_notes(body[UNNAMED])
    rubric, rubric_notes = split_notes(body["rubric"])
    talk_through, talk_through_notes = split_notes(body["talk through"])
    notes = account_notes + rubric_notes + talk_through_notes

    lesson.account = text_of(account)
    lesson.rubric = text_of(rubric)
    lesson.talk_through = text_of(talk_through)
    lesson.for_tutor = f"{text_of(body['for the tutor'])}\n\n{text_of(notes)}".strip()
    if not lesson.fixes:
        lesson.fixes = _commits_in_task_sources(body)
    if document.readable and lesson.exercise and not lesson.rubric:
        message = "The lesson has no `## Rubric`. Say what a good change looks like."
        document.warn(document.body_line, message, strict=True)


def _commits_in_task_sources(body: dict[str, list[Line]]) -> list[str]:
    sources: list[Line] = []
    for lines in body.values():
        sources += task_sources(lines)
    commits = _COMMIT_ID.findall(text_of(sources))
    return list(dict.fromkeys(commits))
