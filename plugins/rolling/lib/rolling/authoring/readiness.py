"""Finds what would keep a maintainer from merging a map that is otherwise sound."""

import re
from collections.abc import Iterator

from rolling.authoring.references import MapFile
from rolling.exercises import activities
from rolling.maps.model import Map, Problem
from rolling.maps.pointers import prose_lines

_COMMIT = re.compile(r"\b[0-9a-f]{7,40}\b")
# A new entry begins at a bullet, a number or a blank line.
_ENTRY_BREAK = re.compile(r"\n(?=[-*+] |\d+[.)] |\n)")
# This matches a report of a code review, such as "reviewers often ask" or "caught in review".
_HEARSAY = re.compile(
    r"\b(reviewers?|maintainers?) (often |keep |have |had )?(said|ask|flagg|point|caught|reject)"
    r"|\b(caught|flagged|raised|rejected|asked for|came up) in (code )?reviews?\b"
    r"|\breview comments?\b",
    re.I,
)


def mistakes(map_: Map, overview: MapFile) -> Iterator[Problem]:
    """Warn of entries in the list of mistakes that give an answer away, or are hearsay."""
    answers = _answers(map_)
    line_numbers = {text.rstrip(): number for number, text in prose_lines(overview.text)}
    for entry in _ENTRY_BREAK.split(map_.mistakes):
        first_line = entry.strip("\n").partition("\n")[0]
        line = line_numbers.get(first_line, 1)
        # A coding agent can read map.md.
        for commit in _COMMIT.findall(entry):
            exercise = answers.get(commit[:7])
            if exercise:
                message = f"`{commit}` is the answer to the {exercise}. Use another example."
                yield Problem(overview.file, line, message, error=False)
        # The tutor quotes this list as fact.
        if _HEARSAY.search(" ".join(entry.split())) and not re.search("https?://", entry):
            message = (
                "This speaks of a review. Link to the comment, or say only what the code shows."
            )
            yield Problem(overview.file, line, message, error=False)


def _answers(map_: Map) -> dict[str, str]:
    """Return the lesson or task that each commit solves, by the commit's short id."""
    answers = {}
    for lesson in map_.lessons.values():
        for fix in lesson.fixes:
            answers[fix[:7]] = f"lesson `{lesson.slug}`"
    for task in map_.tasks.values():
        if task.fix and activities.of(task.rung).has_checks:
            answers[task.fix[:7]] = f"task `{task.slug}`"
    return answers


def unfinished_parts(map_: Map) -> dict[str, list[str]]:
    """Return the slugs of the unfinished lessons and tasks, by what they lack."""
    with_task = {task.lesson for task in map_.tasks.values()}
    bare_fixes = []
    no_exercise = []
    for lesson in map_.lessons.values():
        if lesson.fixes and lesson.exercise:
            bare_fixes.append(lesson.slug)
        elif not (lesson.slug in with_task or lesson.check or lesson.no_exercise_because):
            no_exercise.append(lesson.slug)
    return {
        "no_brief": [task.slug for task in map_.tasks.values() if not task.brief],
        "bare_fixes": bare_fixes,
        "no_exercise": no_exercise,
    }
