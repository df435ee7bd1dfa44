"""The top of the page: the learner's goal, what to do now, and what lies ahead."""

from __future__ import annotations

from rolling.tutor.progress import LessonStatus, Progress, Stage
from rolling.views.page.lessons import ShownLessons, badges
from rolling.views.page.markup import copyable, escape, tag
from rolling.views.progress import tally

_MOST_AHEAD = 4


def header(progress: Progress) -> str:
    """Return the map's name, the learner's goal and a meter of their progress."""
    eyebrow = "Rolling Start"
    if progress.profile.course:
        eyebrow += f" · {progress.profile.course}"
    name = f'<p class="eyebrow">{escape(eyebrow)}</p><h1>{escape(progress.name)}</h1>'
    goal = tag("blockquote", escape(progress.profile.why))
    return f"<header><div>{name}{goal}</div>{_meter(progress)}</header>"


def now(lessons: ShownLessons) -> str:
    """Return the card with the one thing to do now."""
    lesson = lessons.first
    if lesson:
        stage = "Up next" if lesson.state is Stage.NEXT else lessons.stage(lesson)
        label = " · ".join([stage, *badges(lesson)])
        title = lessons.title(lesson.slug)
        body = lessons.explanation(lesson) + lessons.actions(lesson)
    elif lessons.progress.total:
        label = "Route complete"
        title = "You have reached your destination"
        advice = "Go deeper or add a region whenever you like. Your progress is kept."
        body = tag("p", advice) + copyable("/rolling:start")
    else:
        label = "Welcome"
        title = "Pick a destination"
        advice = "Say what you know and where you want to work, and your route appears here."
        body = tag("p", advice) + copyable("/rolling:start")
    return f'<section class="now"><p class="eyebrow">{label}</p><h2>{title}</h2>{body}</section>'


def ahead(lessons: ShownLessons) -> str:
    """Return the rest of the route as a list, which is quicker to read than the map."""
    rows = [_row(lessons, lesson) for lesson in lessons.queue[1:] + lessons.waiting()]
    body = tag("ol", "".join(rows[:_MOST_AHEAD]))
    folded = rows[_MOST_AHEAD:]
    if folded:
        summary = tag("summary", f"{len(folded)} more")
        body += tag("details", summary + tag("ol", "".join(folded)))
    gaps = escape(", ".join(lessons.progress.profile.gaps))
    if gaps:
        body += tag("p", f"Gaps to come back to: {gaps}.")
    if not body:
        return ""
    return f'<section class="ahead"><h2 class="eyebrow">Ahead</h2>{body}</section>'


def _meter(progress: Progress) -> str:
    done = progress.done
    total = progress.total
    if not total:
        return ""
    return (
        f'<label class="tally"><span><b>{done} of {total}</b> lessons on your route are done'
        f'{tally(progress)}</span> <progress value="{done}" max="{total}"></progress></label>'
    )


def _row(lessons: ShownLessons, lesson: LessonStatus) -> str:
    return (
        f'<li class="{lesson.state}">{lessons.sign(lesson)}<div>{lessons.link(lesson.slug)}'
        f"{lessons.explanation(lesson)}</div></li>"
    )
