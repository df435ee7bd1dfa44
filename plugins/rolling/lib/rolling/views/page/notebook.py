"""The part of the page that has the notebook, in which stale entries are marked."""

from __future__ import annotations

import re

from rolling.learner.notebook import NoteKind
from rolling.masking import mask
from rolling.recording.model import path_of, symbol_of
from rolling.text import counted
from rolling.tutor.diagrams import Diagram
from rolling.tutor.notebook.changes import FunctionChange
from rolling.tutor.notebook.reading import Notebook, NotebookEntry
from rolling.views.page import sequence
from rolling.views.page.lessons import ShownLessons
from rolling.views.page.markup import code, escape, prose, section, tag

_KINDS = {NoteKind.FLOW: "Flow", NoteKind.FINDING: "From a review", NoteKind.KEPT: "Kept"}
_MOST_COMMITS = 5  # of one function
_SHORT_ID_LENGTH = 7
_CODE_BLOCK = re.compile(r"(?ms)^```[^`\n]*\n(.*?)\n```[ \t]*$")
_EMPTY = (
    "Nothing is kept yet. Flows that you go through and what reviews find will appear here. "
    "Ask the tutor to keep anything else."
)


def render(lessons: ShownLessons, notebook: Notebook, diagrams: list[Diagram | None]) -> str:
    """Return the entries by lesson, with the lesson that was last added to first."""
    by_lesson: dict[str, list[str]] = {}
    for number, (entry, diagram) in enumerate(zip(notebook.entries, diagrams), 1):
        earlier = by_lesson.pop(entry.note.lesson, [])
        by_lesson[entry.note.lesson] = [*earlier, _entry(number, entry, diagram)]
    groups = []
    for slug, articles in reversed(by_lesson.items()):
        heading = tag("h3", lessons.link(slug) if slug else "Outside lessons")
        groups.append(tag("section", heading + tag("div", "".join(articles)), "notes"))
    return section("notebook", "Notebook", _introduction(notebook), "".join(groups))


def _introduction(notebook: Notebook) -> str:
    if notebook.problem:
        return f"The notebook cannot be read. {prose(str(notebook.problem))}"
    sentences = ["What you have found out so far." if notebook.entries else _EMPTY]
    stale = []
    for number, entry in enumerate(notebook.entries, 1):
        if entry.stale:
            stale.append(f'<a href="#entry-{number}">{_title(entry)}</a>')
    if stale:
        sentences.append(f"The code has changed since these were written: {', '.join(stale)}.")
    if not notebook.is_compared:
        sentences.append("This is an old exercise's branch, so nothing was compared with the code.")
    if notebook.waiting:
        sentences.append(f"{notebook.waiting} more will appear when your exercise is over.")
    return " ".join(sentences)


def _title(entry: NotebookEntry) -> str:
    return prose(entry.note.title) or _KINDS[entry.note.kind]


def _entry(number: int, entry: NotebookEntry, diagram: Diagram | None) -> str:
    note = entry.note
    kind = _KINDS[note.kind] if note.title else ""  # With no title, the kind is shown as the title.
    facts = " · ".join(filter(None, [kind, escape(note.day)]))
    mark = " <mark>Stale</mark>" if entry.stale else ""
    if diagram:
        body = _flow(entry, diagram)
    else:
        body = _text(note.text) + _citations(entry) + _changes(entry.changes)
    return (
        f'<article class="entry{" stale" if entry.stale else ""}" id="entry-{number}" '
        f'tabindex="-1"><h4>{_title(entry)}{mark}</h4>{tag("p", facts, "caption")}{body}</article>'
    )


def _flow(entry: NotebookEntry, diagram: Diagram) -> str:
    """Return a flow's diagram, with any words that were added to its list of steps."""
    marks = {change.function: "Gone" if change.gone else "Changed" for change in entry.changes}
    drawing = sequence.render(diagram, marks)
    if not diagram.steps:
        return drawing
    drawn = {step.function for step in diagram.steps}
    changes = [change for change in entry.changes if change.function in drawn or diagram.left_out]
    summary = tag("summary", counted(len(diagram.steps), "step"))
    folded = tag("details", summary + tag("div", drawing), "flow")
    return _text(entry.note.remarks) + folded + _changes(changes)


def _text(text: str) -> str:
    """Set code blocks and backticks as code. Any other Markdown or HTML stays as it was typed."""
    parts = []
    # Mask the whole text first, since a secret and its name may be in different parts.
    for index, part in enumerate(_CODE_BLOCK.split(mask(text))):
        if index % 2:
            parts.append(tag("pre", escape(part)))
        else:
            parts.append(tag("p", prose(part.strip()), "text"))
    return "".join(parts)


def _citations(entry: NotebookEntry) -> str:
    cited = []
    for function, line in entry.lines.items():
        place = f"{path_of(function)}:{line}" if line else path_of(function)
        cited.append(f"{_name(function)} in {code(place)}")
    return tag("p", f"Cites {', '.join(cited)}.", "caption") if cited else ""


def _changes(changes: list[FunctionChange]) -> str:
    return tag("ul", "".join(map(_change, changes)), "changes")


def _change(change: FunctionChange) -> str:
    """Say what became of a function, and in which commits."""
    causes = ["Your uncommitted work"] if change.uncommitted else []
    for commit in change.commits[:_MOST_COMMITS]:
        short_id = code(commit.id[:_SHORT_ID_LENGTH])
        causes.append(f"{short_id} {escape(commit.subject)} ({escape(commit.day)})")
    if len(change.commits) > _MOST_COMMITS:
        causes.append(counted(len(change.commits) - _MOST_COMMITS, "earlier commit"))
    fate = f"is gone from {code(path_of(change.function))}" if change.gone else "has changed"
    listed = tag("ul", "".join(tag("li", cause) for cause in causes))
    return tag("li", f"{_name(change.function)} {fate}.{listed}")


def _name(function: str) -> str:
    return code(symbol_of(function))
