"""Takes lessons out of a map."""

from pathlib import Path

from rolling.git import kept
from rolling.languages.codebase import Codebase
from rolling.maps.amend import amending, require_editable
from rolling.maps.model import Lesson, Map


def drop(repo: Codebase, map_: Map, lessons: list[Lesson]) -> Path:
    """Delete lessons and their tasks, and return the folder that keeps a copy of each file."""
    require_editable(map_)
    dropped = {lesson.slug for lesson in lessons}
    for other in map_.lessons.values():
        if other.slug not in dropped:
            with amending(other.file) as text:
                for slug in dropped.intersection(other.requires):
                    text.drop_item("requires", slug)
    task_files = [task.file for task in map_.tasks.values() if task.lesson in dropped and task.file]
    lesson_files = [lesson.file for lesson in lessons]
    for file in dict.fromkeys(task_files + lesson_files):
        kept.keep(repo, file)
        file.unlink()
    return kept.folder(repo)
