"""Finds the lessons whose code has changed much since they were written."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rolling.git import log
from rolling.languages.codebase import Codebase
from rolling.maps import plugins
from rolling.maps.model import Map, Problem
from rolling.text import listing

# A lesson is stale once this share of the lines in its files has changed, and at least this many.
STALE_SHARE = 1 / 3
STALE_LINES = 20


def stale(repo: Codebase, map_: Map, pointed: dict[Path, set[str]]) -> Iterator[Problem]:
    """Warn of lessons whose code changed much since their last edit or their plugin's release."""
    lessons = {lesson.file for lesson in map_.lessons.values() if lesson.file in pointed}
    if not lessons or not repo.commit_of("HEAD"):
        return
    starts, since = _baselines(repo, map_, lessons)
    if not starts:
        return
    paths: set[str] = set()
    for lesson in starts:
        paths.update(pointed[lesson])
    changed = log.lines_changed(repo, list(starts.values()), paths)
    for lesson, start in starts.items():
        by_path = changed[start]
        counts = Counter({path: by_path[path] for path in sorted(pointed[lesson]) if by_path[path]})
        total = sum(counts.values())
        if total >= STALE_LINES and total >= STALE_SHARE * _line_count(repo, pointed[lesson]):
            where = listing((path for path, _ in counts.most_common()), 3)
            message = f"{total} lines have changed in {where} since {since}. Read it again."
            yield Problem(lesson, 1, message, error=False)


def _baselines(repo: Codebase, map_: Map, lessons: set[Path]) -> tuple[dict[Path, str], str]:
    """Return the commit that each lesson's changes are counted from, and the words for it."""
    plugin = plugins.plugin_at(map_.folder)
    if plugin:
        release = plugin.release(repo)
        if release:
            return dict.fromkeys(lessons, release), str(plugin.ref)
    return _last_edits(repo, map_, lessons), "this lesson was last edited"


def _last_edits(repo: Codebase, map_: Map, lessons: set[Path]) -> dict[Path, str]:
    """Return each lesson's last commit, newest first. One that is being edited is left out."""
    folder = os.path.relpath((map_.folder / "lessons").resolve(), repo.root)
    if folder.split("/")[0] == "..":
        return {}
    by_path = {f"{folder}/{lesson.name}": lesson for lesson in lessons}
    committed = by_path.keys() - log.uncommitted(repo, folder)
    edits = log.last_edits(repo, folder)
    return {by_path[path]: commit for path, commit in edits.items() if path in committed}


def _line_count(repo: Codebase, files: set[str]) -> int:
    on_disk = [repo.root / file for file in files if (repo.root / file).is_file()]
    return sum(file.read_bytes().count(b"\n") for file in on_disk)
