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

MARK = '<meta name="generator" content="Rolling Start">'  # only such a file is ever replaced

_STATES = {
    Stage.DONE: "Done",
    Stage.OPEN: "In progress",
    Stage.PAUSED: "Paused",
    Stage.NEXT: "Next",
    Stage.READY: "Ready",
    Stage.WAITING: "Later",
    Stage.OUTSIDE: "Off your route",
}
_MOST_AHEAD = 4


def render(progress: Progress) -> str:
    style, script = (Path(__file__).with_suffix(s).read_text("utf-8") for s in (".css", ".js"))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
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
    def __init__(self, progress: Progress) -> None:
        self.progress, self.profile = progress, progress.profile
        self.lessons = {lesson.slug: lesson for lesson in progress.lessons}
        ahead = [
            slug for slug in progress.route if self.lessons[slug].state in (Stage.NEXT, Stage.READY)
        ]
        self.ranks = {slug: rank for rank, slug in enumerate(ahead, 1)}
        # Within a column, the order in which they were or will be taken.
        order, place = list(_STATES), {slug: n for n, slug in enumerate(progress.stack + ahead)}
        self.ordered = sorted(
            progress.lessons, key=lambda x: (order.index(x.state), place.get(x.slug, 0))
        )
        self.queue = [
            x
            for x in self.ordered
            if x.state in (Stage.OPEN, Stage.PAUSED, Stage.NEXT, Stage.READY)
        ]

    def header(self) -> str:
        done, total = self.progress.done, self.progress.total
        above = " · ".join(filter(None, ["Rolling Start", self.profile.course]))
        why = _tag("blockquote", _escape(self.profile.why))
        meter = (
            f'<label class="tally"><span><b>{done} of {total}</b> lessons on your route are done'
            f'{tally(self.progress)}</span> <progress value="{done}" max="{total}"></progress>'
            "</label>"
        )
        name = f'<p class="eyebrow">{_escape(above)}</p><h1>{_escape(self.progress.name)}</h1>'
        return f"<header><div>{name}{why}</div>{meter if total else ''}</header>"

    def now(self) -> str:
        """The one thing to do."""
        command = "/rolling:start"
        if self.queue:
            first = self.queue[0]
            label = {Stage.NEXT: "Up next"}.get(first.state, _STATES[first.state])
            label = " · ".join([label, *self._marks(first)])
            title, why, command = _prose(first.title), self._why(first), _command_for(first)
        elif self.progress.total:
            label, title = "Route complete", "You have reached your destination"
            why = "Go deeper or add a region whenever you like. Your progress is kept."
        else:
            label, title = "Welcome", "Pick a destination"
            why = "Say what you know and where you want to work, and your route appears here."
        return (
            f'<section class="now"><p class="eyebrow">{label}</p><h2>{title}</h2>'
            f"<p>{why}</p>{_command(command)}</section>"
        )

    def ahead(self) -> str:
        """The rest of the route as one list, which a phone can follow where the map is too wide."""
        waiting = {x.slug: x.waits_on for x in self.ordered if x.state is Stage.WAITING}
        later = [self.lessons[s] for s in TopologicalSorter(waiting).static_order() if s in waiting]
        rows = [
            f'<li class="{x.state}">{self._sign(x)}<div>{self._link(x.slug)}'
            f"<p>{self._why(x)}</p></div></li>"
            for x in self.queue[1:] + later
        ]
        rest = "".join(rows[_MOST_AHEAD:])
        more = _tag("summary", f"{len(rows) - _MOST_AHEAD} more") + _tag("ol", rest)
        gaps = _escape(", ".join(self.profile.gaps))
        body = _tag("ol", "".join(rows[:_MOST_AHEAD])) + _tag("details", rest and more)
        body += _tag("p", gaps and f"Gaps to come back to: {gaps}.")
        return body and f'<section class="ahead"><h2 class="eyebrow">Ahead</h2>{body}</section>'

    def map(self) -> str:
        used = dict.fromkeys(lesson.region for lesson in self.progress.lessons)
        names = dict.fromkeys(["", *self.profile.destination, *self.progress.regions, *used])
        regions = "\n".join(self._region(name) for name in names if name in used)
        key = (
            "An arrow leads to a lesson that builds on another, and numbers rank what is ready. "
            "Select any lesson for the command that opens it."
        )
        return (
            f'<section><h2>The map</h2><p class="key">{key if used else "It has no lessons yet."}'
            f'</p><div class="map"><svg aria-hidden="true"></svg>\n{regions}</div></section>'
        )

    def _region(self, name: str) -> str:
        goal = self.profile.destination.get(name)
        lessons = [lesson for lesson in self.ordered if lesson.region == name]
        cells = []
        for level, depth in enumerate(DEPTHS):
            cards = "\n".join(self._lesson(x) for x in lessons if self._column(x) == level)
            cells.append(f'<div class="depth">{cards and _tag("h4", depth) + cards}</div>')
        aim = f"Your destination: {_escape(goal)}" if goal else "Outside your destination"
        aim = f'<p class="aim">{aim}</p>' if self.profile.destination and name else ""
        title = _escape(name) or "Your own work"
        about = _tag("p", _prose(self.progress.regions.get(name, "")))
        return (
            f'<section class="region"><div class="about"><h3>{title}</h3>{aim}{about}</div>'
            f"{''.join(cells)}</section>"
        )

    def _lesson(self, lesson: LessonStatus) -> str:
        # With no destination there is no route to be off.
        outside = lesson.state is Stage.OUTSIDE
        unrouted = outside and not self.profile.destination
        state = "unrouted" if unrouted else lesson.state
        tags = ["Not started" if unrouted else _STATES[lesson.state]]
        tags += self._marks(lesson)
        facts = {
            "Builds on": ", ".join(self._link(slug, "from") for slug in lesson.requires),
            "A detour from": self._link(lesson.detour_of, "from") if lesson.detour_of else "",
            "Assumes": _escape(", ".join(lesson.assumes)),
            "Covers": _escape(", ".join(lesson.topics)),
        }
        rows = "".join(f"<dt>{label}</dt><dd>{text}</dd>" for label, text in facts.items() if text)
        return (
            f'<details class="lesson {state}" id="{_id(lesson.slug)}">'
            f"<summary>{self._sign(lesson)}<span><b>{_prose(lesson.title)}</b> "
            f"<small>{' · '.join(tags)}</small></span></summary>"
            f"<div>{_tag('p', self._why(lesson))}{_tag('dl', rows)}"
            f"{_command(_command_for(lesson))}</div></details>"
        )

    def _marks(self, lesson: LessonStatus) -> list[str]:
        again = " before" * (lesson.state is not Stage.DONE)
        tags = [lesson.finish.capitalize() + again] if lesson.finish else []
        tags += [_STATES[Stage.OUTSIDE]] * (lesson.extra and lesson.state is not Stage.OUTSIDE)
        tags += ["Detour"] * lesson.detour + ["Your ticket"] * lesson.ticket
        tags += ["Direct mode"] * (lesson.mode == Mode.DIRECT)
        return tags + ([f"{lesson.size.capitalize()} exercise"] if lesson.size else [])

    def _column(self, lesson: LessonStatus) -> int:
        left = self.lessons.get(lesson.detour_of or "")
        return self._column(left) if left else DEPTHS.index(lesson.depth)

    def _why(self, lesson: LessonStatus) -> str:
        on = f", on {lesson.branch}" * bool(lesson.branch)
        waits = (f'"{self.lessons[slug].title}"' for slug in lesson.waits_on)
        stopped = {
            Stage.OPEN: f"Where you are: {self.progress.doing}{on}. /rolling:done finishes it.",
            Stage.PAUSED: f"Paused, with your work kept{on}.",
            Stage.WAITING: f"It waits for {' and '.join(waits)}.",
        }
        return _escape(stopped.get(lesson.state, lesson.reason))

    def _sign(self, lesson: LessonStatus) -> str:
        return f'<span class="sign" aria-hidden="true">{self.ranks.get(lesson.slug, "")}</span>'

    def _link(self, slug: str, kind: str = "to") -> str:
        if slug not in self.lessons:
            return _escape(slug)
        return f'<a class="{kind}" href="#{_id(slug)}">{_prose(self.lessons[slug].title)}</a>'


def _escape(text: str) -> str:
    """Every text on the page comes through here, and the page is made to be passed on."""
    return html.escape(mask(text))


def _id(slug: str) -> str:
    return "lesson-" + quote(slug, safe="", errors="replace")


def _command_for(lesson: LessonStatus) -> str:
    working = lesson.state is Stage.OPEN and lesson.branch
    return "/rolling:done" if working else f"/rolling:next {lesson.slug}"


def _command(line: str) -> str:
    return f'<p class="command"><code>{_escape(line)}</code> <button hidden>Copy</button></p>'


def _prose(text: str) -> str:
    """Text, with what is between backticks set as code. A long path wraps at a slash."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", _escape(text).replace("/", "/<wbr>"))


def _tag(name: str, markup: str) -> str:
    return f"<{name}>{markup}</{name}>" if markup else ""


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
