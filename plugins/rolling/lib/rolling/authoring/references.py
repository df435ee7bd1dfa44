"""Checks that the paths, symbols and commits that a map names are still in the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rolling.exercises.proof import NoProof
from rolling.exercises.starts import rebuild
from rolling.git import log
from rolling.git.renames import Gone
from rolling.languages.codebase import Codebase
from rolling.maps import bounds
from rolling.maps.model import Map, Mention, Problem, Task
from rolling.maps.pointers import Locator, Pointer, pointers, prose_lines
from rolling.maps.resolver import PATH_KEYS
from rolling.shell.globs import covers

# A commit id in backticks has both a letter and a digit, unlike `1000000` and `defaced`.
_QUOTED_COMMIT = re.compile(r"`((?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40})`")
# These words are for each person to fill in, or mark a file as one person's own.
_PLACEHOLDER = re.compile(r"[A-Z]{2,}|[Xx]+|foo|bar|my|your|name|example|local|user|env")
_UNKNOWN = "does not name one commit in this clone. Fetch it, or correct it."
_UNMERGED = "is not in this branch's history. Name the commit that was merged."


@dataclass
class MapFile:
    """Holds one file of a map, and what its frontmatter mentions."""

    file: Path
    mentions: list[Mention]
    task: Task | None = None
    body_line: int = 1
    text: str = ""  # the body, padded with blank lines so that line numbers match the file


class References:
    """Looks up what a map names. `problems` fills in `renames` and `pointed` as it goes."""

    def __init__(self, repo: Codebase, map_: Map, sources: list[MapFile]) -> None:
        self.repo = repo
        self.map = map_
        self.sources = sources
        self.files = log.working_files(repo)
        self.locator = Locator(repo.root, list(self.files))
        self._files_by_task: dict[str, list[str]] = {}
        self.renames: dict[Path, dict[str, str]] = {}  # by the map's file, old path to new
        # By the map's file, the files that it points at individually.
        self.pointed: dict[Path, set[str]] = {}

    def problems(self) -> Iterator[Problem]:
        yield from self._commit_problems()
        missing = []
        for source in self.sources:
            yield from self._path_problems(source)
            yield from self._function_problems(source)
            for pointer in pointers(source.text):
                targets = self.locator.targets(pointer)
                if not targets and not bounds.spelling_fault(pointer.path):
                    missing.append((source, pointer))
                    continue
                fault = self.locator.fault(pointer)
                if fault:
                    # A task may well speak of the code as it was, or as it should become.
                    yield Problem(source.file, pointer.text_line, fault, error=not source.task)
                elif len(targets) == 1 and not targets[0].endswith("/"):
                    self.pointed.setdefault(source.file, set()).add(targets[0])
        ignored = self._ignored([pointer.path for _, pointer in missing])
        for source, pointer in missing:
            in_task = Locator(self.repo.root, self._task_files(source.task))
            if pointer.path not in ignored and not in_task.targets(pointer):
                yield from self._missing_pointer(source, pointer)

    def _missing_pointer(self, source: MapFile, pointer: Pointer) -> Iterator[Problem]:
        path = pointer.path
        line = pointer.text_line
        was_deleted = bool(self._deleted_matches(path))
        if not was_deleted and not pointer.is_certainly_path:
            return
        is_example = self._is_example(pointer, was_deleted)
        error = not is_example and not source.task
        if was_deleted and not is_example:
            yield self._deleted_path_problem(source, path, line, error)
        else:
            advice = "Correct it, or drop the backticks if it is not a pointer."
            yield Problem(source.file, line, f"`{path}` is not in the repository. {advice}", error)

    def _is_example(self, pointer: Pointer, was_deleted: bool) -> bool:
        """Say whether a missing path may be an example, or a file that the reader is to create."""
        if pointer.line is not None or pointer.symbol:
            return False
        quoted = f"`{pointer.path}`"
        is_bare_name = "/" not in pointer.path
        is_in_mistakes = quoted in self.map.mistakes
        if not was_deleted:
            return is_bare_name or is_in_mistakes or self._has_placeholder(pointer.path)
        if not is_bare_name and not is_in_mistakes:
            return False
        # If the file was deleted before the map first named it, the name was never a pointer.
        first_use = log.first_to_say(self.repo, quoted, str(self.map.folder))
        if first_use:
            return not Locator(self.repo.root, self.repo.files(first_use)).targets(pointer)
        return is_in_mistakes

    def _has_placeholder(self, path: str) -> bool:
        unknown_parts = [
            part for part in path.split("/") if not self.locator.targets(Pointer(part))
        ]
        words = re.findall("[A-Za-z]+", " ".join(unknown_parts))
        return any(_PLACEHOLDER.fullmatch(word) for word in words)

    def _path_problems(self, source: MapFile) -> Iterator[Problem]:
        task = source.task
        has_fix = bool(task and task.fix)
        for mention in source.mentions:
            path = mention.text
            if mention.key == "word":
                yield from self._word_problems(source, mention)
            if mention.key not in PATH_KEYS or self._exists(path) or self._task_has(task, path):
                continue
            if self._deleted_matches(path):
                yield self._deleted_path_problem(source, path, mention.line)
            elif mention.key != "scaffold":
                # Without a fix, a scope may be where new code is to be written.
                error = mention.key != "scope" or has_fix
                where = " or in the task's fix" if has_fix else ""
                message = f"`{path}` in `{mention.key}` matches nothing in the repository{where}."
                yield Problem(source.file, mention.line, message, error and not self._shallow)

    def _function_problems(self, source: MapFile) -> Iterator[Problem]:
        for mention in source.mentions:
            if mention.key == "rebuild" and source.task and mention.text in self.files:
                try:
                    rebuild.find(self.repo, self.repo.head(), source.task.rebuild or "")
                except NoProof as failure:
                    yield Problem(source.file, mention.line, failure.reason)

    def _word_problems(self, source: MapFile, word: Mention) -> Iterator[Problem]:
        """Check a command's argument. It may not be a path, so only a deleted path is an error."""
        path = os.path.normpath(os.path.join(word.root, word.text))
        if self.locator.targets(Pointer(path)) or self._task_has(source.task, path):
            return
        if self._deleted_matches(path):
            yield self._deleted_path_problem(source, word.text, word.line, root=word.root)
        elif "/" in word.text and self._mistyped(path):
            message = f"`{word.text}` looks like a path, and no file matches `{path}`."
            yield Problem(source.file, word.line, message, error=False)

    def _mistyped(self, path: str) -> bool:
        """Say whether a path starts in a real folder, and is no pattern or part of a path."""
        is_pattern = "*" in path or "?" in path or path.endswith("...")
        if is_pattern or any(path in file for file in self.files):
            return False
        top_folder = path.partition("/")[0] + "/"
        return any(file.startswith(top_folder) for file in self.files) and not self._ignored([path])

    def _deleted_path_problem(
        self, source: MapFile, path: str, line: int, error: bool = True, root: str = ""
    ) -> Problem:
        """Report a deleted path, and record a rename if all that it matched went to one place."""
        old_paths = self._deleted_matches(os.path.join(root, path))
        places = {self._deleted.today(old_path) for old_path in old_paths}
        place = places.pop() if len(places) == 1 else None
        if "*" in path or not place:
            message = f"`{path}` is gone from the repository. Point at what replaced it."
            return Problem(source.file, line, message, error)
        new = os.path.relpath(f"/{place}", f"/{root}")
        if path.endswith("/"):
            new += "/"
        self.renames.setdefault(source.file, {})[path] = new
        return Problem(source.file, line, f"`{path}` is now `{new}`. `--fix` follows it.", error)

    def _deleted_matches(self, path: str) -> list[str]:
        """Return what the path names among the files that were deleted or moved."""
        return self._deleted_locator.targets(Pointer(path))

    @cached_property
    def _deleted(self) -> Gone:
        """Read the deletions from history, which is needed only once something is missing."""
        return Gone(self.repo, self.files)

    @cached_property
    def _deleted_locator(self) -> Locator:
        return Locator(self.repo.root, list(self._deleted.deleted_by))

    def _exists(self, path: str) -> bool:
        if "*" in path or "?" in path:
            return any(covers([path], file) for file in self.files)
        if path == ".":
            return True
        targets = self.locator.targets(Pointer(path))
        return path in targets or f"{path}/" in targets

    def _task_has(self, task: Task | None, pattern: str) -> bool:
        return any(covers([pattern], file) for file in self._task_files(task))

    def _task_files(self, task: Task | None) -> list[str]:
        """Return the files of a task's fix and starter that today's tree lacks."""
        if not task:
            return []
        if task.slug not in self._files_by_task:
            found = self._files_around(task.fix) if task.fix else set()
            if task.starter:
                found |= {os.path.relpath(file, task.starter) for file in task.starter.rglob("*")}
            self._files_by_task[task.slug] = list(found - self.files)
        return self._files_by_task[task.slug]

    def _files_around(self, fix: str) -> set[str]:
        """Return the files that exist just before or just after a commit."""
        found: set[str] = set()
        for revision in (fix, f"{fix}^"):
            commit = self.repo.commit_of(revision)
            if commit:
                found.update(self.repo.files(commit))
        return found

    def _ignored(self, names: list[str]) -> set[str]:
        """Return the names that git ignores, such as build output. A map may validly name them."""
        return self.repo.ignored(
            name for name in names if not bounds.escape_reason(self.repo.root, name)
        )

    @cached_property
    def _shallow(self) -> bool:
        return self.repo.is_shallow()

    def _commit_problems(self) -> Iterator[Problem]:
        named: list[tuple[Path, Mention]] = []
        for source in self.sources:
            named += [(source.file, commit) for commit in _commits_in(source)]
        merged = log.merged(self.repo, {commit.text for _, commit in named})
        faulty = [(file, commit) for file, commit in named if not merged.get(commit.text)]
        if faulty and self._shallow:
            count = len({commit.text for _, commit in faulty})
            message = (
                f"This clone is shallow, so {count} of the map's commits cannot be checked. "
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."
            )
            file, commit = faulty[0]
            yield Problem(file, commit.line, message, error=False)
            return
        for file, commit in faulty:
            fault = _UNMERGED if commit.text in merged else _UNKNOWN
            yield Problem(
                file, commit.line, f"`{commit.text}` {fault}", error=commit.key != "prose"
            )


def _commits_in(source: MapFile) -> Iterator[Mention]:
    for mention in source.mentions:
        if mention.key in ("fix", "fixes"):
            yield mention
    if not _QUOTED_COMMIT.search(source.text):
        return
    for number, line in prose_lines(source.text):
        for commit in _QUOTED_COMMIT.findall(line):
            yield Mention("prose", commit, number)
