"""Taking lessons out of a map."""

from pathlib import Path

from rolling.git import kept
from rolling.languages.codebase import Codebase
from rolling.maps.amend import amending, require_editable
from rolling.maps.model import Lesson, Map


def drop(repo: Codebase, map_: Map, lessons: list[Lesson]) -> Path:
    """With their tasks. A copy of each file is kept, in the folder that is returned."""
    require_editable(map_)
    gone = {lesson.slug for lesson in lessons}
    for other in map_.lessons.values():
        if other.slug not in gone:
            with amending(other.file) as text:
                for slug in gone.intersection(other.requires):
                    text.drop_item("requires", slug)
    tasks = [task.file for task in map_.tasks.values() if task.lesson in gone and task.file]
    for file in dict.fromkeys([*tasks, *(lesson.file for lesson in lessons)]):
        kept.keep(repo, file)
        file.unlink()
    return kept.folder(repo)
