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

_LOOSE_END_LABELS = {
    "no_brief": "Tasks with no brief, so that the tutor writes one unseen",
    "bare_fixes": "Lessons with commits in `fixes`, whose briefs the tutor writes unseen",
    "no_exercise": "Lessons with neither an exercise nor `no-exercise-because`",
}


def checked(
    report: MapReport, renames: dict[Path, dict[str, str]], repo: Codebase | None, annotate: bool
) -> tuple[str, dict[str, Any]]:
    """Report a map's problems. With `annotate`, repeat each in the form of GitHub Actions."""
    map_ = report.map
    lines = []
    fixed = []
    for file, new_by_old in renames.items():
        path = _display_path(file)
        for old, new in new_by_old.items():
            lines.append(f"{path}: `{old}` is now `{new}`")
            fixed.append({"file": path, "old": old, "new": new})
    problems = []
    for problem in report.problems:
        path = _display_path(problem.file)
        lines.append(f"{path}:{problem.line}: {problem.level}: {problem.message}")
        problems.append(
            {"file": path, "line": problem.line, "level": problem.level, "message": problem.message}
        )
    if annotate:
        lines += [_annotation(problem) for problem in report.problems]

    errors = sum(problem.error for problem in report.problems)
    lines.append(
        f"{map_.name}: {counted(len(map_.lessons), 'lesson')}, {counted(len(map_.tasks), 'task')}, "
        f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
    )
    notes = _plugin_notes(map_.folder, repo) if repo else ["Pointers and commits were not checked."]
    lines += notes
    loose_ends = readiness.unfinished_parts(map_)
    for kind, slugs in loose_ends.items():
        if slugs:
            lines.append(f"{_LOOSE_END_LABELS[kind]}: {listing(slugs)}.")
    data = {
        "folder": str(map_.folder),
        "problems": problems,
        "fixed": fixed,
        "notes": notes,
        "loose_ends": loose_ends,
    }
    return "\n".join(lines), data


def _plugin_notes(folder: Path, repo: Codebase) -> list[str]:
    """Warn if the map is a plugin for another repository or another release."""
    plugin = plugins.plugin_at(folder)
    if not plugin:
        return []
    if not plugin.serves(remotes.addresses(repo)):
        return [
            f"This map is for {plugin.repo}, which is not a remote of this clone. "
            "To check it without that repository, add --format-only."
        ]
    warning = resolver.release_warning(repo, plugin)
    return [warning] if warning else []


def _display_path(file: Path) -> str:
    """Return the path from the current folder if the file is inside it, or else the whole path."""
    if file.is_relative_to(Path.cwd()):
        return str(file.relative_to(Path.cwd()))
    return str(file)


def _annotation(problem: Problem) -> str:
    """Return the workflow command that makes GitHub show the problem beside its line."""
    checkout = os.path.realpath(os.environ.get("GITHUB_WORKSPACE", "."))
    file = os.path.relpath(problem.file, checkout)
    place = f"file={_percent_encode(file, also=':,')},line={problem.line}"
    return f"::{problem.level} {place}::{_percent_encode(problem.message)}"


def _percent_encode(text: str, also: str = "") -> str:
    """Encode the characters that have a meaning in a workflow command."""
    special = "%\r\n" + also
    return "".join(f"%{ord(char):02X}" if char in special else char for char in text)
