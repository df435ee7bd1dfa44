"""Checks a map against itself, and against today's code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rolling.authoring import claims, drift, packaging, readiness
from rolling.authoring.references import MapFile, References
from rolling.languages.codebase import Codebase
from rolling.maps import plugins, reader, resolver
from rolling.maps.amend import require_editable
from rolling.maps.claims import claims as tied
from rolling.maps.fields import unknown_name_message
from rolling.maps.model import DEPTHS, Map, Problem
from rolling.maps.pointers import links
from rolling.system import files


@dataclass
class MapReport:
    map: Map
    problems: list[Problem]  # by file and line; those that are errors fail the check
    renames: dict[Path, dict[str, str]]  # by file, old path to new


def check(folder: Path, repo: Codebase | None) -> MapReport:
    """Every fault in the map. With no `repo`, only those that need no clone."""
    map_ = reader.read(folder)
    problems = [Problem(p.file, p.line, p.message, p.error or p.strict) for p in map_.problems]
    sources = list(_sources(map_))
    problems += [*_dead_links(map_, sources), *_empty_regions(map_, sources)]
    problems += readiness.mistakes(map_, sources[0]) if map_.mistakes and sources else []
    if (folder / plugins.MANIFEST).exists():
        problems += packaging.plugin_problems(map_)
    renames = {}
    if repo:
        references = References(repo, map_, sources)
        problems += [*resolver.escapes(map_, repo.root), *references.problems()]
        problems += _untested_claims(repo, map_, sources, problems)
        problems += drift.stale(repo, map_, references.pointed)
        renames = references.renames
    problems.sort(key=lambda p: (p.file.name != "map.md", str(p.file), p.line))
    return MapReport(map_, list(dict.fromkeys(problems)), renames)


def repair(report: MapReport) -> None:
    """Rewrite each moved path where the map names it, and no other byte."""
    require_editable(report.map)
    for source in _sources(report.map):
        if renames := report.renames.get(source.file):
            lines = source.file.read_bytes().splitlines(keepends=True)
            mended = (_mend(source, n, line.decode(), renames) for n, line in enumerate(lines, 1))
            files.write(source.file, "".join(mended).encode(), mode=None)


def _mend(source: MapFile, number: int, line: str, renames: dict[str, str]) -> str:
    if number >= source.body_line:
        # Only a pointer is rewritten, since prose may tell of the old name.
        return re.sub(r"(?<=`)[^`:#]+", lambda span: renames.get(span[0], span[0]), line)
    named = {one.text for one in source.mentions if one.line == number and one.key != "word"}
    for old, new in renames.items():
        # A bare name, such as `test`, may also be a command's key or a word of its shell.
        if old in named or (source.file.name != "map.md" and re.search("[./]", old)):
            word = rf"""(?<![^\s\[,"'])(\./)?{re.escape(old)}(?=/?([\s\],"'#]|::))"""
            line = re.sub(word, new.replace("\\", "\\\\"), line)
    return line


def _sources(map_: Map) -> Iterator[MapFile]:
    if not map_.regions and not map_.lessons:
        return
    owners = [MapFile(map_.folder / "map.md", map_.mentions)]
    owners += [MapFile(lesson.file, lesson.mentions) for lesson in map_.lessons.values()]
    owners += [MapFile(task.file, task.mentions, task) for task in map_.tasks.values() if task.file]
    for source in owners:
        document = reader.load(map_.folder, source.file)
        source.body_line = document.body_line
        source.text = "\n" * (document.body_line - 1) + "\n".join(document.body)
        yield source


def _dead_links(map_: Map, sources: list[MapFile]) -> Iterator[Problem]:
    for source in sources:
        for slug, line in links(source.text) if "[[" in source.text else []:
            if slug not in map_.lessons:
                message = unknown_name_message(slug, "a lesson, so this link is dead", map_.lessons)
                yield Problem(source.file, line, message)


def _untested_claims(
    repo: Codebase, map_: Map, sources: list[MapFile], known: list[Problem]
) -> list[Problem]:
    """Most claims are pointers too, whose faults are `known`."""
    repo = Codebase(repo, lambda: map_.tests)
    said = {(problem.file, problem.line) for problem in known if problem.error}
    return [
        Problem(source.file, claim.line, fault)
        for source in sources
        for claim in tied(source.text)
        if (source.file, claim.line) not in said and (fault := claims.fault_of(repo, claim))
    ]


def _empty_regions(map_: Map, sources: list[MapFile]) -> Iterator[Problem]:
    """A learner who picks one of these is sent nowhere."""
    wanted = {step for course in map_.courses for step in course.regions.items()}
    for region in map_.regions if map_.lessons else []:
        served = [DEPTHS.index(one.depth) for one in map_.lessons.values() if one.region == region]
        if not served:
            message = f"The region `{region}` has no lessons."
        elif asked := [depth for depth in DEPTHS[: min(served)] if (region, depth) in wanted]:
            message = f"A course has `{region}` at `{asked[-1]}`, where it has no lessons."
        else:
            continue
        lines = enumerate(sources[0].text.lower().split("\n"), 1)
        line = next((n for n, text in lines if re.match(rf"\W+{re.escape(region)}\b", text)), 1)
        yield Problem(sources[0].file, line, message, error=False)
