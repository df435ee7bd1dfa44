"""A clone, together with what its map says of its files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields

from rolling.git.history import History
from rolling.git.repo import Repo
from rolling.languages.kinds import FileKinds


class Codebase(Repo):
    """A `Repo` that can also tell test files from source files."""

    def __init__(
        self,
        repo: Repo,
        test_patterns: Callable[[], Sequence[str]] = tuple,
        map_folder: str | None = None,
    ) -> None:
        """`map_folder` is the map's path from the root, if it is inside the clone."""
        super().__init__(**{field.name: getattr(repo, field.name) for field in fields(repo)})
        if map_folder:
            self.maps = (*repo.maps, f"{map_folder}/")
        self.kinds = FileKinds(repo.root, test_patterns)


class CodeHistory(History):
    """The commits of a codebase, with their files classified by today's rules."""

    def __init__(self, repo: Codebase, head: str | None = None, most: int | None = None) -> None:
        super().__init__(repo, head, most)
        self.kinds = repo.kinds
