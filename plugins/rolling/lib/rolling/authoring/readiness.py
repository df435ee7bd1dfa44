"""What would keep a maintainer from merging a map that is otherwise sound."""

import re
from collections.abc import Iterator

from rolling.authoring.references import MapFile
from rolling.exercises import activities
from rolling.maps.model import Map, Problem
from rolling.maps.pointers import prose_lines

_COMMIT = re.compile(r"\b[0-9a-f]{7,40}\b")
_HEARSAY = re.compile(
    r"\b(reviewers?|maintainers?) (often |keep |have |had )?(said|ask|flagg|point|caught|reject)"
    r"|\b(caught|flagged|raised|rejected|asked for|came up) in (code )?reviews?\b"
    r"|\breview comments?\b",
    re.I,
)


def mistakes(map_: Map, overview: MapFile) -> Iterator[Problem]:
    """A coding agent can read map.md, and the tutor quotes this list as fact."""
    answers = {fix[:7]: f"lesson `{x.slug}`" for x in map_.lessons.values() for fix in x.fixes}
    for task in map_.tasks.values():
        if task.fix and activities.of(task.rung).has_checks:
            answers[task.fix[:7]] = f"task `{task.slug}`"
    places = {text.rstrip(): number for number, text in prose_lines(overview.text)}
    for entry in re.split(r"\n(?=[-*+] |\d+[.)] |\n)", map_.mistakes):
        line = places.get(entry.strip("\n").partition("\n")[0], 1)
        for commit in (one for one in _COMMIT.findall(entry) if one[:7] in answers):
            message = f"`{commit}` is the answer to the {answers[commit[:7]]}. Use another example."
            yield Problem(overview.file, line, message, error=False)
        if _HEARSAY.search(" ".join(entry.split())) and not re.search("https?://", entry):
            message = (
                "This speaks of a review. Link to the comment, or say only what the code shows."
            )
            yield Problem(overview.file, line, message, error=False)


def unfinished_parts(map_: Map) -> dict[str, list[str]]:
    """By kind, the lessons or the tasks that have one."""
    lessons, tasked = map_.lessons.values(), {task.lesson for task in map_.tasks.values()}
    bare = [x for x in lessons if not (x.slug in tasked or x.check or (x.exercise and x.fixes))]
    return {
        "no_brief": [task.slug for task in map_.tasks.values() if not task.brief],
        "bare_fixes": [lesson.slug for lesson in lessons if lesson.fixes and lesson.exercise],
        "no_exercise": [lesson.slug for lesson in bare if not lesson.no_exercise_because],
    }
