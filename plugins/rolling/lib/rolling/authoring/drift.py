"""Lessons whose code has changed much since they were written."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rolling.git import log
from rolling.languages.codebase import Codebase
from rolling.maps import plugins
from rolling.maps.model import Map, Problem
from rolling.text import listing

# A lesson is stale once this share of the lines in its files has changed, and at least so many.
STALE_SHARE, STALE_LINES = 1 / 3, 20


def stale(repo: Codebase, map_: Map, pointed: dict[Path, set[str]]) -> Iterator[Problem]:
    """Counted from each lesson's last commit or, for a plugin, from its release."""
    lessons = {one.file for one in map_.lessons.values() if one.file in pointed}
    if not lessons or not repo.commit_of("HEAD"):
        return
    plugin = plugins.plugin_at(map_.folder)
    if plugin and (release := plugin.release(repo)):
        starts, since = dict.fromkeys(lessons, release), plugin.ref
    else:
        starts, since = _last_edits(repo, map_, lessons), "this lesson was last edited"
    wanted = {path for lesson in starts for path in pointed[lesson]}
    changed = log.lines_changed(repo, list(starts.values()), wanted) if starts else {}
    for lesson, start in starts.items():
        counts = +Counter({path: changed[start][path] for path in sorted(pointed[lesson])})
        total = sum(counts.values())
        if total >= STALE_LINES and total >= STALE_SHARE * _length(repo, pointed[lesson]):
            where = listing((path for path, _ in counts.most_common()), 3)
            message = f"{total} lines have changed in {where} since {since}. Read it again."
            yield Problem(lesson, 1, message, error=False)


def _last_edits(repo: Codebase, map_: Map, lessons: set[Path]) -> dict[Path, str]:
    """Each lesson's last commit, newest first. One with edits in progress is left out."""
    folder = os.path.relpath((map_.folder / "lessons").resolve(), repo.root)
    if folder.split("/")[0] == "..":
        return {}
    named = {f"{folder}/{lesson.name}": lesson for lesson in lessons}
    settled = named.keys() - log.uncommitted(repo, folder)
    return {named[p]: commit for p, commit in log.last_edits(repo, folder).items() if p in settled}


def _length(repo: Codebase, files: set[str]) -> int:
    on_disk = [repo.root / file for file in files if (repo.root / file).is_file()]
    return sum(file.read_bytes().count(b"\n") for file in on_disk)
