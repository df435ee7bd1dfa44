"""The learner's progress as one self-contained page.

Everything is in the markup. The script only draws the arrows between lessons, copies commands and
moves the focus.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path

from rolling.tutor.diagrams import Diagram
from rolling.tutor.notebook.reading import Notebook
from rolling.tutor.progress import Progress
from rolling.views.page import flows, lesson_map, notebook, route, sequence
from rolling.views.page.lessons import ShownLessons
from rolling.views.page.markup import escape

MARK = '<meta name="generator" content="Rolling Start">'  # Only such a file is replaced.


def render(
    progress: Progress,
    lesson_flows: Mapping[str, Diagram],
    notes: Notebook,
    kept_flows: list[Diagram | None],
) -> str:
    """Return the page's HTML, with its style and its script inside.

    `lesson_flows` is keyed by slug, and `kept_flows` has an item for each entry of the notebook.
    """
    style = _read("page.css") + _read("flows.css") + _read("notebook.css") + sequence.style()
    script = _read("page.js")
    policy = (
        f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    lessons = ShownLessons(progress, lesson_flows)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
{MARK}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(progress.name)}: your route</title>
<style>{style}</style>
{route.header(progress)}
{_contents(bool(lesson_flows), notes)}
<main>
<div class="top">{route.now(lessons)}{route.ahead(lessons)}</div>
{lesson_map.render(lessons)}
{flows.render(lessons, lesson_flows)}
{notebook.render(lessons, notes, kept_flows)}
</main>
<footer>Type commands in Claude Code. This page is a snapshot, and
<code>/rolling:status</code> writes it again.</footer>
<script>{script}</script>
</html>
"""


def _contents(has_flows: bool, notes: Notebook) -> str:
    """Return a link to each part of the page."""
    stale = len([entry for entry in notes.entries if entry.stale])
    mark = f" <mark>{stale} stale</mark>" if stale else ""
    links = ['<a href="#map">The map</a>']
    if has_flows:
        links.append('<a href="#flows">Flows</a>')
    links.append(f'<span><a href="#notebook">Notebook</a>{mark}</span>')
    return f'<nav aria-label="On this page">{" ".join(links)}</nav>'


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _csp_hash(text: str) -> str:
    """Return the source by which a Content Security Policy allows this style or script."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
