"""Retitles, merges, drops and adds lessons of a personal map, as one all-or-nothing change."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rolling.authoring.draft import fitting
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.syllabus import Syllabus
from rolling.errors import Refusal
from rolling.languages.codebase import Codebase
from rolling.maps.amend import MapText, amending
from rolling.maps.fields import slug_of
from rolling.maps.model import Lesson, Map
from rolling.maps.personal import Preflight
from rolling.maps.yaml_values import quote
from rolling.masking import mask
from rolling.recording import lesson_flows
from rolling.recording.model import path_of
from rolling.system import files
from rolling.text import nearest, short
from rolling.tracing import naming

_UNCHANGED = "Nothing was changed."
_LONGEST_TITLE = 120
_MOST_SLUG_WORDS = 6


@dataclass(frozen=True)
class Revision:
    """What is asked for, as it was typed."""

    titles: Sequence[str]  # SLUG=TITLE
    merges: Sequence[str]  # SLUG=OTHER,OTHER
    drops: Sequence[str]  # SLUG
    additions: Sequence[str]  # PATH#SYMBOL, or PATH#SYMBOL=TITLE


@dataclass(frozen=True)
class Revised:
    """The slugs of the lessons that a revision has changed."""

    retitled: list[str]
    merged: list[str]  # those that were merged into others
    dropped: list[str]
    added: list[str]


def revise(
    repo: Codebase,
    map_: Map,
    revision: Revision,
    in_use: Collection[str],
    destination: Collection[str],
    goal: str = "",
) -> Revised:
    """Make a revision. A lesson that is `in_use` stays, and a new one goes in the `destination`."""
    titles = {}
    for typed in revision.titles:
        slug, title = _pair(typed, "--title SLUG=TITLE")
        titles[_lesson(map_, slug).slug] = _title(title)
    merged_into = {}
    for typed in revision.merges:
        slug, others = _pair(typed, "--merge SLUG=OTHER")
        for other in others.split(","):
            merged_into[_lesson(map_, other).slug] = _lesson(map_, slug).slug
    dropped = [_lesson(map_, slug).slug for slug in revision.drops]
    going = [*merged_into, *dropped]
    new = _drafted(repo, map_, revision.additions, in_use, destination, goal)
    _require_free_to_go(going, in_use, wanted={*titles, *merged_into.values()})
    if not new and map_.lessons.keys() <= set(going):
        raise Refusal("That would leave the map with no lesson.", _UNCHANGED)

    for slug, title in titles.items():
        with amending(map_.lessons[slug].file) as text:
            text.set_key("title", quote(title))
    for other, slug in merged_into.items():
        with amending(map_.lessons[slug].file) as text:
            _take_in(text, map_.lessons[other])
    for lesson in new:
        file = map_.folder / "lessons" / f"{lesson.slug}.md"
        files.write(file, lesson.unsealed_text(known=()))
    _remove(map_, going)
    return Revised(list(titles), list(merged_into), dropped, [lesson.slug for lesson in new])


def _pair(typed: str, form: str) -> tuple[str, str]:
    left, equals, right = typed.partition("=")
    if not (equals and right.strip()):
        cause = f"`{short(typed, _LONGEST_TITLE)}` lacks a part. {_UNCHANGED}"
        raise Refusal(cause, f"Write it as `{form}`.")
    return left, right


def _lesson(map_: Map, typed: str) -> Lesson:
    slug = typed.strip()
    if slug not in map_.lessons:
        cause = f"There is no lesson `{short(slug, _LONGEST_TITLE)}`.{nearest(slug, map_.lessons)}"
        raise Refusal(f"{cause} {_UNCHANGED}", "`rolling lessons` lists them all.")
    return map_.lessons[slug]


def _title(typed: str) -> str:
    title = " ".join(mask(typed).split())
    if len(title) > _LONGEST_TITLE or not title.isprintable():
        cause = f"A title is plain text of at most {_LONGEST_TITLE} characters."
        raise Refusal(cause, _UNCHANGED)
    return title


def _require_free_to_go(going: list[str], in_use: Collection[str], wanted: Collection[str]) -> None:
    for slug in going:
        if slug in in_use:
            cause = f"`{slug}` has been opened or skipped, so it stays. {_UNCHANGED}"
            raise Refusal(cause, "It can be retitled, and others can be merged into it.")
        if slug in wanted:
            raise Refusal(f"`{slug}` is asked both to go and to stay.", _UNCHANGED)


def _drafted(
    repo: Codebase,
    map_: Map,
    additions: Sequence[str],
    in_use: Collection[str],
    destination: Collection[str],
    goal: str,
) -> list[DraftLesson]:
    """Return a lesson on each function, which is a flow through it wherever one is recorded."""
    if not additions:
        return []
    syllabus = Syllabus(repo, map_.never_run)
    regions = [name for name in destination if name in map_.regions] or list(map_.regions)
    lessons = []
    for typed in additions:
        pointer, _, title = typed.partition("=")
        lesson = syllabus.on(naming.function(syllabus.reach, pointer.strip()), f"{goal} {title}")
        if title.strip():
            lesson.title = _title(title)
            lesson.slug = (
                "-".join(slug_of(lesson.title).split("-")[:_MOST_SLUG_WORDS]) or lesson.slug
            )
        lesson.region = fitting.nearest_region(lesson, map_, regions)
        lessons.append(lesson)
    fitting.give_slugs(lessons, taken={*map_.lessons, *in_use})
    return lessons


def _take_in(text: MapText, other: Lesson) -> None:
    """Add another lesson's pointers to the end of a lesson's account."""
    items = [f"- `{function}`" for function in lesson_flows.functions(other)]
    text.add_before_section("Rubric", "\n".join([f"Also, from {other.title}:", "", *items]))


def _remove(map_: Map, slugs: list[str]) -> None:
    """Delete lessons, and record their code, so that no later draft recreates them."""
    preflight = Preflight.read(map_.folder)
    dropped = list(preflight.dropped)
    for slug in slugs:
        lesson = map_.lessons[slug]
        main = lesson_flows.functions(lesson)[:1]
        dropped += main if lesson.flow else map(path_of, main)
    replace(preflight, dropped=list(dict.fromkeys(dropped))).write(map_.folder)
    for lesson in map_.lessons.values():
        with amending(lesson.file) as text:
            for slug in set(slugs).intersection(lesson.requires):
                text.drop_item("requires", slug)
    for slug in slugs:
        files.remove(map_.lessons[slug].file)
