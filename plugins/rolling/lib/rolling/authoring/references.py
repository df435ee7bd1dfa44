"""Whether the paths, symbols and commits that a map names are still in the repository."""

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

_QUOTED_COMMIT = re.compile(r"`((?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40})`")
# Part of a name that each person fills in, or that marks a file as one person's own.
_STAND_IN = re.compile(r"[A-Z]{2,}|[Xx]+|foo|bar|my|your|name|example|local|user|env")
_UNKNOWN = "does not name one commit in this clone. Fetch it, or correct it."
_UNMERGED = "is not in this branch's history. Name the commit that was merged."


@dataclass
class MapFile:
    """One file of a map."""

    file: Path
    mentions: list[Mention]
    task: Task | None = None
    body_line: int = 1
    text: str = ""  # the body, after blank lines that keep its line numbers true


class References:
    def __init__(self, repo: Codebase, map_: Map, sources: list[MapFile]) -> None:
        self.repo, self.map, self.sources = repo, map_, sources
        self.files = log.working_files(repo)
        self.locator = Locator(repo.root, list(self.files))
        self._extras: dict[str, list[str]] = {}
        self.renames: dict[Path, dict[str, str]] = {}  # by the map's file, old path to new
        self.pointed: dict[Path, set[str]] = {}  # by the map's file, the files that it singles out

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
                elif fault := self.locator.fault(pointer):
                    # A task may well speak of the code as it was, or as it should become.
                    yield Problem(source.file, pointer.text_line, fault, not source.task)
                elif len(targets) == 1 and not targets[0].endswith("/"):
                    self.pointed.setdefault(source.file, set()).add(targets[0])
        ignored = self._ignored([pointer.path for _, pointer in missing])
        for source, pointer in missing:
            brought = Locator(self.repo.root, self._brought(source.task))
            if pointer.path not in ignored and not brought.targets(pointer):
                yield from self._missing_pointer(source, pointer)

    def _missing_pointer(self, source: MapFile, pointer: Pointer) -> Iterator[Problem]:
        path, line, gone = pointer.path, pointer.text_line, bool(self._was(pointer.path))
        if not gone and not pointer.is_certainly_path:
            return
        example = self._is_example(pointer, gone)
        error = not example and not source.task
        if gone and not example:
            yield self._gone_problem(source, path, line, error)
        else:
            advice = "Correct it, or drop the backticks if it is not a pointer."
            yield Problem(source.file, line, f"`{path}` is not in the repository. {advice}", error)

    def _is_example(self, pointer: Pointer, gone: bool) -> bool:
        """Whether a missing path may be one that the reader is told to make, or never to make."""
        if pointer.line is not None or pointer.symbol:
            return False
        span, bare = f"`{pointer.path}`", "/" not in pointer.path
        mistake = span in self.map.mistakes
        if not gone:
            unreal = (p for p in pointer.path.split("/") if not self.locator.targets(Pointer(p)))
            words = re.findall("[A-Za-z]+", " ".join(unreal))
            return bare or mistake or any(map(_STAND_IN.fullmatch, words))
        if not bare and not mistake:
            return False
        # A name was never a pointer if its file had gone before the map first used it.
        if first := log.first_to_say(self.repo, span, str(self.map.folder)):
            return not Locator(self.repo.root, self.repo.files(first)).targets(pointer)
        return mistake

    def _path_problems(self, source: MapFile) -> Iterator[Problem]:
        for mention in source.mentions:
            path, task = mention.text, source.task
            if mention.key == "word":
                yield from self._word_problems(source, mention)
            if mention.key not in PATH_KEYS or self._exists(path) or self._brings(task, path):
                continue
            if self._was(path):
                yield self._gone_problem(source, path, mention.line)
            elif mention.key != "scaffold":
                # Without a fix to go by, a scope may be where new code is to be written.
                error = mention.key != "scope" or bool(task and task.fix)
                where = " or in the task's fix" if task and task.fix else ""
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
        """A command's word may be anything, so it is an error only if it was once a path."""
        path = os.path.normpath(os.path.join(word.root, word.text))
        if self.locator.targets(Pointer(path)) or self._brings(source.task, path):
            return
        if self._was(path):
            yield self._gone_problem(source, word.text, word.line, root=word.root)
        elif "/" in word.text and self._mistyped(path):
            message = f"`{word.text}` looks like a path, and no file matches `{path}`."
            yield Problem(source.file, word.line, message, error=False)

    def _mistyped(self, path: str) -> bool:
        """It starts in a real folder, and is neither a pattern nor part of a file's name."""
        top = path.partition("/")[0] + "/"
        if re.search(r"[*?]|\.\.\.$", path) or any(path in file for file in self.files):
            return False
        return any(file.startswith(top) for file in self.files) and not self._ignored([path])

    def _gone_problem(
        self, source: MapFile, path: str, line: int, error: bool = True, root: str = ""
    ) -> Problem:
        """It is followed only if all that it may have meant went to one place."""
        places = set(map(self._gone.today, self._was(os.path.join(root, path))))
        if "*" in path or len(places) != 1 or not (place := places.pop()):
            message = f"`{path}` is gone from the repository. Point at what replaced it."
            return Problem(source.file, line, message, error)
        new = os.path.relpath(f"/{place}", f"/{root}") + "/" * path.endswith("/")
        self.renames.setdefault(source.file, {})[path] = new
        return Problem(source.file, line, f"`{path}` is now `{new}`. `--fix` follows it.", error)

    def _was(self, path: str) -> list[str]:
        """What the path names among the files that are gone."""
        return self._gone_locator.targets(Pointer(path))

    @cached_property
    def _gone(self) -> Gone:
        """History is read only once something is missing."""
        return Gone(self.repo, self.files)

    @cached_property
    def _gone_locator(self) -> Locator:
        return Locator(self.repo.root, list(self._gone.deleted_by))

    def _exists(self, path: str) -> bool:
        if "*" in path or "?" in path:
            return any(covers([path], file) for file in self.files)
        return path == "." or bool({path, path + "/"} & set(self.locator.targets(Pointer(path))))

    def _brings(self, task: Task | None, pattern: str) -> bool:
        return any(covers([pattern], file) for file in self._brought(task))

    def _brought(self, task: Task | None) -> list[str]:
        """The files that a task may have and today's tree lacks: its fix's and its starter's."""
        if task and task.slug not in self._extras:
            sides = map(self.repo.commit_of, [task.fix, task.fix + "^"] if task.fix else [])
            found = {file for commit in sides if commit for file in self.repo.files(commit)}
            if task.starter:
                found |= {os.path.relpath(file, task.starter) for file in task.starter.rglob("*")}
            self._extras[task.slug] = list(found - self.files)
        return self._extras[task.slug] if task else []

    def _ignored(self, names: list[str]) -> set[str]:
        """Build output and local settings are real to a reader, though no commit holds them."""
        return self.repo.ignored(
            name for name in names if not bounds.escape_reason(self.repo.root, name)
        )

    @cached_property
    def _shallow(self) -> bool:
        return self.repo.is_shallow()

    def _commit_problems(self) -> Iterator[Problem]:
        named = [(source.file, one) for source in self.sources for one in _commits_in(source)]
        merged = log.merged(self.repo, {one.text for _, one in named})
        faulty = [(file, one) for file, one in named if not merged.get(one.text)]
        if faulty and self._shallow:
            count = len({one.text for _, one in faulty})
            message = (
                f"This clone is shallow, so {count} of the map's commits cannot be checked. "
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."
            )
            yield Problem(faulty[0][0], faulty[0][1].line, message, error=False)
            return
        for file, one in faulty:
            fault = _UNMERGED if one.text in merged else _UNKNOWN
            yield Problem(file, one.line, f"`{one.text}` {fault}", one.key != "prose")


def _commits_in(source: MapFile) -> Iterator[Mention]:
    yield from (mention for mention in source.mentions if mention.key in ("fix", "fixes"))
    for number, line in prose_lines(source.text) if _QUOTED_COMMIT.search(source.text) else []:
        yield from (Mention("prose", commit, number) for commit in _QUOTED_COMMIT.findall(line))
