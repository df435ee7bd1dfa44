"""The legend of the lesson map, which explains only the terms that this page uses."""

from __future__ import annotations

from rolling.learner.profile import Finish
from rolling.maps.model import Depth, Mode
from rolling.tutor.progress import LessonStatus, Stage
from rolling.views.page.lessons import STAGE_LABELS, ShownLessons
from rolling.views.page.markup import definitions, tag

_DEPTHS = {
    Depth.ORIENTATION: "Enough to find your way.",
    Depth.WORKING: "Enough to make changes.",
    Depth.DEEP: "Enough to own the code.",
}
_STAGES = {
    STAGE_LABELS[Stage.READY]: "A good step now. Numbers rank these.",
    STAGE_LABELS[Stage.WAITING]: "Builds on a lesson ahead. It is not locked.",
    STAGE_LABELS[Stage.OUTSIDE]: "Beyond your destination. It is not locked.",
}
_FINISHES = {
    Finish.SOLVED: "Your change passed the checks.",
    Finish.HELPED: "It passed, with the answer or the tutor's code.",
    Finish.ATTEMPTED: "You ended the exercise with no pass.",
    Finish.READ: "You had the walkthrough, and no exercise.",
    Finish.SKIPPED: "You marked it as known.",
    Finish.CLOSED: "How it ended was not recorded.",
}


def render(lessons: ShownLessons) -> str:
    """Return the meanings of the depths, and of the stages and endings that some lesson has."""
    stages = {lessons.stage(lesson) for lesson in lessons.ordered}
    finishes = {lesson.finish for lesson in lessons.ordered}
    groups = [
        {depth.capitalize(): meaning for depth, meaning in _DEPTHS.items()},
        {stage: meaning for stage, meaning in _STAGES.items() if stage in stages},
        {
            **{each.capitalize(): _FINISHES[each] for each in Finish if each in finishes},
            **_kinds(lessons.ordered),
        },
    ]
    lists = "".join(definitions(group) for group in groups)
    return f'<details class="key" open><summary>Key</summary>{tag("div", lists)}</details>'


def _kinds(lessons: list[LessonStatus]) -> dict[str, str]:
    meanings = {}
    if any(lesson.mode == Mode.DIRECT for lesson in lessons):
        meanings["Direct mode"] = "You direct a coding agent."
    if any(lesson.detour for lesson in lessons):
        meanings["Detour"] = "A side lesson, written for you."
    return meanings
