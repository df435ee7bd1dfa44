"""The learner's progress as one self-contained page.

Regions are rows and depths are columns, so a destination is a shape on the map. Everything is in
the markup; the script only draws a line for each link between lessons, and copies commands.
"""

from __future__ import annotations

import base64
import hashlib
import html
import re
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import quote

from rolling.maps.model import DEPTHS, Mode
from rolling.masking import mask
from rolling.tutor.progress import LessonStatus, Progress, Stage
from rolling.views.progress import tally

MARK = '<meta name="generator" content="Rolling Start">'  # Only such a file is replaced.

_STAGE_LABELS = {
    Stage.DONE: "Done",
    Stage.OPEN: "In progress",
    Stage.PAUSED: "Paused",
    Stage.NEXT: "Next",
    Stage.READY: "Ready",
    Stage.WAITING: "Later",
    Stage.OUTSIDE: "Off your route",
}
_MOST_AHEAD = 4
_AVAILABLE = (Stage.NEXT, Stage.READY)
_UNDER_WAY = (Stage.OPEN, Stage.PAUSED)


def render(progress: Progress) -> str:
    """Return the page's HTML, with its style and its script inside."""
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    script = Path(__file__).with_suffix(".js").read_text("utf-8")
    policy = (
        f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _Page(progress)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
{MARK}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_escape(progress.name)}: your route</title>
<style>{style}</style>
{page.header()}
<main>
<div class="top">{page.now()}{page.ahead()}</div>
{page.map()}
</main>
<footer>Type commands in Claude Code. This page is a snapshot, and
<code>/rolling:status</code> writes it again.</footer>
<script>{script}</script>
</html>
"""


class _Page:
    """A page builds the markup of each of its parts from one learner's progress."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.profile = progress.profile
        self.lessons = {lesson.slug: lesson for lesson in progress.lessons}
        available = [slug for slug in progress.route if self.lessons[slug].state in _AVAILABLE]
        self.ranks = {slug: rank for rank, slug in enumerate(available, 1)}

        # Lessons are sorted by stage, and then in the order in which they will be taken.
        stages = list(_STAGE_LABELS)
        positions = {slug: index for index, slug in enumerate(progress.stack + available)}
        self.ordered = sorted(
            progress.lessons,
            key=lambda lesson: (stages.index(lesson.state), positions.get(lesson.slug, 0)),
        )
        self.queue = [lesson for lesson in self.ordered if lesson.state in _UNDER_WAY + _AVAILABLE]

    def header(self) -> str:
        """Return the map's name, the learner's goal and a meter of their progress."""
        eyebrow = "Rolling Start"
        if self.profile.course:
            eyebrow += f" · {self.profile.course}"
        name = f'<p class="eyebrow">{_escape(eyebrow)}</p><h1>{_escape(self.progress.name)}</h1>'
        goal = _tag("blockquote", _escape(self.profile.why))
        return f"<header><div>{name}{goal}</div>{self._meter()}</header>"

    def _meter(self) -> str:
        done = self.progress.done
        total = self.progress.total
        if not total:
            return ""
        return (
            f'<label class="tally"><span><b>{done} of {total}</b> lessons on your route are done'
            f'{tally(self.progress)}</span> <progress value="{done}" max="{total}"></progress>'
            "</label>"
        )

    def now(self) -> str:
        """Return the card with the one thing to do now."""
        if self.queue:
            lesson = self.queue[0]
            stage = "Up next" if lesson.state is Stage.NEXT else _STAGE_LABELS[lesson.state]
            label = " · ".join([stage, *self._badges(lesson)])
            title = _prose(lesson.title)
            explanation = self._explanation(lesson)
            command = _command_for(lesson)
        elif self.progress.total:
            label = "Route complete"
            title = "You have reached your destination"
            explanation = "Go deeper or add a region whenever you like. Your progress is kept."
            command = "/rolling:start"
        else:
            label = "Welcome"
            title = "Pick a destination"
            explanation = (
                "Say what you know and where you want to work, and your route appears here."
            )
            command = "/rolling:start"
        return (
            f'<section class="now"><p class="eyebrow">{label}</p><h2>{title}</h2>'
            f"<p>{explanation}</p>{_command(command)}</section>"
        )

    def ahead(self) -> str:
        """Return the rest of the route as a list, which a phone can show if the map is too wide."""
        lessons = self.queue[1:] + self._waiting_lessons()
        rows = [self._route_row(lesson) for lesson in lessons]
        body = _tag("ol", "".join(rows[:_MOST_AHEAD]))
        folded = rows[_MOST_AHEAD:]
        if folded:
            summary = _tag("summary", f"{len(folded)} more")
            body += _tag("details", summary + _tag("ol", "".join(folded)))
        gaps = _escape(", ".join(self.profile.gaps))
        if gaps:
            body += _tag("p", f"Gaps to come back to: {gaps}.")
        if not body:
            return ""
        return f'<section class="ahead"><h2 class="eyebrow">Ahead</h2>{body}</section>'

    def _waiting_lessons(self) -> list[LessonStatus]:
        """Return the lessons that wait on others, each after those that it waits on."""
        waiting = [lesson for lesson in self.ordered if lesson.state is Stage.WAITING]
        waits_on = {lesson.slug: lesson.waits_on for lesson in waiting}
        slugs = TopologicalSorter(waits_on).static_order()
        return [self.lessons[slug] for slug in slugs if slug in waits_on]

    def _route_row(self, lesson: LessonStatus) -> str:
        return (
            f'<li class="{lesson.state}">{self._sign(lesson)}<div>{self._link(lesson.slug)}'
            f"<p>{self._explanation(lesson)}</p></div></li>"
        )

    def map(self) -> str:
        """Return a row for each region that has lessons, with the destination's regions first."""
        in_use = dict.fromkeys(lesson.region for lesson in self.progress.lessons)
        # Tickets are in the region that has no name, which goes at the top.
        names = dict.fromkeys(["", *self.profile.destination, *self.progress.regions, *in_use])
        regions = "\n".join(self._region(name) for name in names if name in in_use)
        legend = "It has no lessons yet."
        if in_use:
            legend = (
                "An arrow leads to a lesson that builds on another, and numbers rank what is "
                "ready. Select any lesson for the command that opens it."
            )
        return (
            f'<section><h2>The map</h2><p class="key">{legend}</p>'
            f'<div class="map"><svg aria-hidden="true"></svg>\n{regions}</div></section>'
        )

    def _region(self, name: str) -> str:
        lessons = [lesson for lesson in self.ordered if lesson.region == name]
        cells = []
        for column, depth in enumerate(DEPTHS):
            cards = [self._card(lesson) for lesson in lessons if self._column(lesson) == column]
            content = _tag("h4", depth) + "\n".join(cards) if cards else ""
            cells.append(f'<div class="depth">{content}</div>')
        title = _escape(name) or "Your own work"
        about = _tag("p", _prose(self.progress.regions.get(name, "")))
        return (
            f'<section class="region"><div class="about"><h3>{title}</h3>{self._aim(name)}{about}'
            f"</div>{''.join(cells)}</section>"
        )

    def _aim(self, region: str) -> str:
        """Say how deep the learner means to go in a region."""
        if not self.profile.destination or not region:
            return ""
        depth = self.profile.destination.get(region)
        aim = f"Your destination: {_escape(depth)}" if depth else "Outside your destination"
        return f'<p class="aim">{aim}</p>'

    def _card(self, lesson: LessonStatus) -> str:
        # With no destination there is no route to be off.
        unrouted = lesson.state is Stage.OUTSIDE and not self.profile.destination
        css_class = "unrouted" if unrouted else lesson.state
        stage = "Not started" if unrouted else _STAGE_LABELS[lesson.state]
        badges = " · ".join([stage, *self._badges(lesson)])
        facts = {
            "Builds on": ", ".join(self._link(slug, "from") for slug in lesson.requires),
            "A detour from": self._link(lesson.detour_of, "from") if lesson.detour_of else "",
            "Assumes": _escape(", ".join(lesson.assumes)),
            "Covers": _escape(", ".join(lesson.topics)),
        }
        rows = "".join(f"<dt>{label}</dt><dd>{text}</dd>" for label, text in facts.items() if text)
        return (
            f'<details class="lesson {css_class}" id="{_element_id(lesson.slug)}">'
            f"<summary>{self._sign(lesson)}<span><b>{_prose(lesson.title)}</b> "
            f"<small>{badges}</small></span></summary>"
            f"<div>{_tag('p', self._explanation(lesson))}{_tag('dl', rows)}"
            f"{_command(_command_for(lesson))}</div></details>"
        )

    def _badges(self, lesson: LessonStatus) -> list[str]:
        badges = []
        if lesson.finish:
            suffix = "" if lesson.state is Stage.DONE else " before"
            badges.append(lesson.finish.capitalize() + suffix)
        if lesson.extra and lesson.state is not Stage.OUTSIDE:
            badges.append(_STAGE_LABELS[Stage.OUTSIDE])
        if lesson.detour:
            badges.append("Detour")
        if lesson.ticket:
            badges.append("Your ticket")
        if lesson.mode == Mode.DIRECT:
            badges.append("Direct mode")
        if lesson.size:
            badges.append(f"{lesson.size.capitalize()} exercise")
        return badges

    def _column(self, lesson: LessonStatus) -> int:
        """Return the column of the lesson's depth. A detour stays beside the lesson it left."""
        origin = self.lessons.get(lesson.detour_of or "")
        return self._column(origin) if origin else DEPTHS.index(lesson.depth)

    def _explanation(self, lesson: LessonStatus) -> str:
        """Say where the lesson stands, or why it is on the route."""
        on_branch = f", on {lesson.branch}" if lesson.branch else ""
        if lesson.state is Stage.OPEN:
            text = f"Where you are: {self.progress.doing}{on_branch}. /rolling:done finishes it."
        elif lesson.state is Stage.PAUSED:
            text = f"Paused, with your work kept{on_branch}."
        elif lesson.state is Stage.WAITING:
            titles = [f'"{self.lessons[slug].title}"' for slug in lesson.waits_on]
            text = f"It waits for {' and '.join(titles)}."
        else:
            text = lesson.reason
        return _escape(text)

    def _sign(self, lesson: LessonStatus) -> str:
        """Return the marker beside a lesson, which holds its rank if it can be taken now."""
        return f'<span class="sign" aria-hidden="true">{self.ranks.get(lesson.slug, "")}</span>'

    def _link(self, slug: str, css_class: str = "to") -> str:
        if slug not in self.lessons:
            return _escape(slug)
        title = _prose(self.lessons[slug].title)
        return f'<a class="{css_class}" href="#{_element_id(slug)}">{title}</a>'


def _escape(text: str) -> str:
    """Mask and escape a text. Every text comes through here, since the page may be shared."""
    return html.escape(mask(text))


def _element_id(slug: str) -> str:
    return "lesson-" + quote(slug, safe="", errors="replace")


def _command_for(lesson: LessonStatus) -> str:
    working = lesson.state is Stage.OPEN and lesson.branch
    return "/rolling:done" if working else f"/rolling:next {lesson.slug}"


def _command(line: str) -> str:
    """Return a command to type, with a button that copies it."""
    return f'<p class="command"><code>{_escape(line)}</code> <button hidden>Copy</button></p>'


def _prose(text: str) -> str:
    """Escape a text, set what is in backticks as code, and let long paths wrap at a slash."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", _escape(text).replace("/", "/<wbr>"))


def _tag(name: str, markup: str) -> str:
    """Wrap markup in an element, or return nothing if it is empty."""
    return f"<{name}>{markup}</{name}>" if markup else ""


def _csp_hash(text: str) -> str:
    """Return the source by which a Content Security Policy allows this style or script."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
