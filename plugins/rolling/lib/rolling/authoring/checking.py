"""Checks a map against itself, and against today's code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rolling.authoring import claims, drift, flow_proofs, packaging, readiness
from rolling.authoring.references import MapFile, References
from rolling.languages.codebase import Codebase
from rolling.maps import plugins, reader, resolver
from rolling.maps.amend import require_editable
from rolling.maps.claims import claims as claims_in
from rolling.maps.fields import unknown_name_message
from rolling.maps.model import DEPTHS, Map, Problem
from rolling.maps.pointers import links
from rolling.recording.reach import Reach
from rolling.system import files

# This matches the path in a pointer, which is `a.py` in both `a.py:12` and `a.py#name`.
_POINTER_PATH = re.compile(r"(?<=`)[^`:#]+")
# In frontmatter, a whole path stands between spaces, quotes, commas or a list's brackets.
# It may begin with `./`, and be followed by a slash, a `#symbol` or a `::test`.
_PATH_START = r"""(?<![^\s\[,"'])(\./)?"""
_PATH_END = r"""(?=/?([\s\],"'#]|::))"""


@dataclass
class MapReport:
    map: Map
    problems: list[Problem]  # by file and line; those that are errors fail the check
    renames: dict[Path, dict[str, str]]  # by file, old path to new


def check(folder: Path, repo: Codebase | None) -> MapReport:
    """Find every fault in the map. With no `repo`, find only those that need no clone."""
    map_ = reader.read(folder)
    problems = [
        Problem(problem.file, problem.line, problem.message, problem.error or problem.strict)
        for problem in map_.problems
    ]
    sources = list(_sources(map_))
    problems += _dead_links(map_, sources)
    problems += _empty_regions(map_, sources)
    if map_.mistakes and sources:
        problems += readiness.mistakes(map_, overview=sources[0])
    if (folder / plugins.MANIFEST).exists():
        problems += packaging.plugin_problems(map_)
    renames = {}
    if repo:
        references = References(repo, map_, sources)
        problems += resolver.escapes(map_, repo.root)
        problems += references.problems()
        problems += _untested_claims(repo, map_, sources, problems)
        problems += _flow_problems(repo, map_)
        problems += drift.stale(repo, map_, references.pointed)
        renames = references.renames
    problems.sort(
        key=lambda problem: (problem.file.name != "map.md", str(problem.file), problem.line)
    )
    return MapReport(map_, list(dict.fromkeys(problems)), renames)


def repair(report: MapReport) -> None:
    """Rewrite each moved path where the map names it, and no other byte."""
    require_editable(report.map)
    for source in _sources(report.map):
        renames = report.renames.get(source.file)
        if not renames:
            continue
        lines = source.file.read_bytes().splitlines(keepends=True)
        repaired = [
            _repair_line(source, number, line.decode(), renames)
            for number, line in enumerate(lines, 1)
        ]
        files.write(source.file, "".join(repaired).encode(), mode=None)


def _repair_line(source: MapFile, number: int, line: str, renames: dict[str, str]) -> str:
    if number >= source.body_line:
        # Rewrite only pointers, since prose may mention the old name on purpose.
        return _POINTER_PATH.sub(lambda path: renames.get(path[0], path[0]), line)
    mentioned = {
        mention.text
        for mention in source.mentions
        if mention.line == number and mention.key != "word"
    }
    for old, new in renames.items():
        # A bare name, such as `test`, may also be a command's key or part of its command line.
        is_bare_name = "." not in old and "/" not in old
        if old in mentioned or (source.file.name != "map.md" and not is_bare_name):
            replacement = new.replace("\\", "\\\\")
            line = re.sub(_PATH_START + re.escape(old) + _PATH_END, replacement, line)
    return line


def _sources(map_: Map) -> Iterator[MapFile]:
    """Yield each file of the map with its body, map.md first."""
    if not map_.regions and not map_.lessons:
        return
    sources = [MapFile(map_.folder / "map.md", map_.mentions)]
    sources += [MapFile(lesson.file, lesson.mentions) for lesson in map_.lessons.values()]
    sources += [
        MapFile(task.file, task.mentions, task) for task in map_.tasks.values() if task.file
    ]
    for source in sources:
        document = reader.load(map_.folder, source.file)
        source.body_line = document.body_line
        source.text = "\n" * (document.body_line - 1) + "\n".join(document.body)
        yield source


def _dead_links(map_: Map, sources: list[MapFile]) -> Iterator[Problem]:
    for source in sources:
        if "[[" not in source.text:
            continue
        for slug, line in links(source.text):
            if slug not in map_.lessons:
                message = unknown_name_message(slug, "a lesson, so this link is dead", map_.lessons)
                yield Problem(source.file, line, message)


def _untested_claims(
    repo: Codebase, map_: Map, sources: list[MapFile], known: list[Problem]
) -> list[Problem]:
    """Find the claims whose test is missing, except on lines that have a `known` error."""
    repo = Codebase(repo, lambda: map_.tests)
    # Most claims are pointers too, and one fault should be reported once.
    reported = {(problem.file, problem.line) for problem in known if problem.error}
    problems = []
    for source in sources:
        for claim in claims_in(source.text):
            if (source.file, claim.line) in reported:
                continue
            fault = claims.fault_of(repo, claim)
            if fault:
                problems.append(Problem(source.file, claim.line, fault))
    return problems


def _flow_problems(repo: Codebase, map_: Map) -> Iterator[Problem]:
    reach = Reach(Codebase(repo, lambda: map_.tests), map_.never_run)
    for lesson in map_.lessons.values():
        for key, fault in flow_proofs.faults(reach, lesson):
            entries = reader.load(map_.folder, lesson.file).entries
            line = next(entry.line for entry in entries if entry.key == key)
            yield Problem(lesson.file, line, fault)


def _empty_regions(map_: Map, sources: list[MapFile]) -> Iterator[Problem]:
    """Warn of each region in which a learner could be left with no lesson."""
    if not map_.lessons:
        return
    overview = sources[0]
    for region in map_.regions:
        message = _region_fault(map_, region)
        if message:
            yield Problem(overview.file, _line_of_region(overview, region), message, error=False)


def _region_fault(map_: Map, region: str) -> str | None:
    levels = [
        DEPTHS.index(lesson.depth) for lesson in map_.lessons.values() if lesson.region == region
    ]
    if not levels:
        return f"The region `{region}` has no lessons."
    course_depths = {course.regions.get(region) for course in map_.courses}
    too_shallow = DEPTHS[: min(levels)]
    for depth in reversed(too_shallow):
        if depth in course_depths:
            return f"A course has `{region}` at `{depth}`, where it has no lessons."
    return None


def _line_of_region(overview: MapFile, region: str) -> int:
    list_item = re.compile(rf"\W+{re.escape(region)}\b")
    for number, line in enumerate(overview.text.lower().split("\n"), 1):
        if list_item.match(line):
            return number
    return 1
