"""What `rolling-map check` found, as text and as data."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from rolling.authoring import readiness
from rolling.authoring.checking import MapReport
from rolling.git import remotes
from rolling.languages.codebase import Codebase
from rolling.maps import plugins, resolver
from rolling.maps.model import Problem
from rolling.text import counted, listing

_LOOSE = {
    "no_brief": "Tasks with no brief, so that the tutor writes one unseen",
    "bare_fixes": "Lessons with commits in `fixes`, whose briefs the tutor writes unseen",
    "no_exercise": "Lessons with neither an exercise nor `no-exercise-because`",
}


def checked(
    report: MapReport, renames: dict[Path, dict[str, str]], repo: Codebase | None, annotate: bool
) -> tuple[str, dict[str, Any]]:
    map_, errors = report.map, sum(problem.error for problem in report.problems)
    fixed = [
        {"file": _shown(file), "old": old, "new": new}
        for file in renames
        for old, new in renames[file].items()
    ]
    problems = [
        {"file": _shown(p.file), "line": p.line, "level": p.level, "message": p.message}
        for p in report.problems
    ]
    lines = ["{file}: `{old}` is now `{new}`".format_map(one) for one in fixed]
    lines += ["{file}:{line}: {level}: {message}".format_map(one) for one in problems]
    if annotate:
        lines += map(_annotation, report.problems)
    lines.append(
        f"{map_.name}: {counted(len(map_.lessons), 'lesson')}, {counted(len(map_.tasks), 'task')}, "
        f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
    )
    notes = _notes(map_.folder, repo) if repo else ["Pointers and commits were not checked."]
    loose = readiness.unfinished_parts(map_)
    left = [f"{_LOOSE[what]}: {listing(slugs)}." for what, slugs in loose.items() if slugs]
    data = {"folder": str(map_.folder), "problems": problems, "fixed": fixed, "notes": notes}
    return "\n".join(lines + notes + left), {**data, "loose_ends": loose}


def _notes(folder: Path, repo: Codebase) -> list[str]:
    plugin = plugins.plugin_at(folder)
    if plugin and not plugin.serves(remotes.addresses(repo)):
        return [
            f"This map is for {plugin.repo}, which is not a remote of this clone. "
            "To check it without that repository, add --format-only."
        ]
    behind = plugin and resolver.release_warning(repo, plugin)
    return [behind] if behind else []


def _shown(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _annotation(problem: Problem) -> str:
    file = os.path.relpath(problem.file, os.path.realpath(os.environ.get("GITHUB_WORKSPACE", ".")))
    place = f"file={_escaped(file, ':,')},line={problem.line}"
    return f"::{problem.level} {place}::{_escaped(problem.message)}"


def _escaped(text: str, more: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in "%\r\n" + more else char for char in text)
