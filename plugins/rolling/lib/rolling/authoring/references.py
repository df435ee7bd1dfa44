"""Whether the paths, symbols and commits that a map names are still in the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rolling.authoring.drift import Moves
from rolling.git.repo import Repo
from rolling.maps import paths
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
class Source:
    """One file of a map."""

    file: Path
    mentions: list[Mention]
    task: Task | None = None
    body_line: int = 1
    text: str = ""  # the body, after blank lines that keep its line numbers true


class References:
    def __init__(self, repo: Repo, map_: Map, sources: list[Source]) -> None:
        self.repo, self.map, self.sources = repo, map_, sources
        listed = repo.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        self.files = sorted(set(listed) - set(repo.fields("ls-files", "-z", "--deleted")))
        self.locator = Locator(repo.root, self.files)
        self.moves = Moves(repo, self.files)
        self._extras: dict[str, list[str]] = {}
        self.renames: dict[Path, dict[str, str]] = {}  # by the map's file, old path to new
        self.pointed: dict[Path, set[str]] = {}  # by the map's file, the files that it singles out

    def problems(self) -> list[Problem]:
        found = list(self._commit_problems())
        missing = []
        for source in self.sources:
            found += self._path_problems(source)
            for pointer in pointers(source.text):
                targets = self.locator.targets(pointer)
                if not targets and not paths.stray(pointer.path):
                    missing.append((source, pointer))
                elif fault := self.locator.fault(pointer):
                    # A task may well speak of the code as it was, or as it should become.
                    found.append(Problem(source.file, pointer.text_line, fault, not source.task))
                elif len(targets) == 1 and not targets[0].endswith("/"):
                    self.pointed.setdefault(source.file, set()).add(targets[0])
        ignored = self._ignored([pointer.path for _, pointer in missing])
        for source, pointer in missing:
            if pointer.path not in ignored:
                found += self._missing_pointer(source, pointer)
        return found

    def _missing_pointer(self, source: Source, pointer: Pointer) -> Iterator[Problem]:
        path, line = pointer.path, pointer.text_line
        if source.task and Locator(self.repo.root, self._brought(source.task)).targets(pointer):
            return
        gone = self.moves.knew(path)
        if not gone and not pointer.sure:
            return
        example = self._is_example(pointer, gone)
        error = not example and not source.task
        if gone and not example:
            yield self._gone(source, path, line, error)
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
        log = ("log", "--format=%H", "--no-follow", f"-S{span}", "--", str(self.map.folder))
        if commits := (self.repo.ask(*log) or "").split():
            return not Locator(self.repo.root, self.repo.files(commits[-1])).targets(pointer)
        return mistake

    def _path_problems(self, source: Source) -> Iterator[Problem]:
        for mention in source.mentions:
            path, task = mention.text, source.task
            if mention.key == "word":
                yield from self._word_problems(source, mention)
            if mention.key not in PATH_KEYS or self._exists(path) or self._brings(task, path):
                continue
            if self.moves.knew(path):
                yield self._gone(source, path, mention.line, error=True)
            elif mention.key != "scaffold":
                # Without a fix to go by, a scope may be where new code is to be written.
                error = mention.key != "scope" or bool(task and task.fix)
                where = " or in the task's fix" if task and task.fix else ""
                message = f"`{path}` in `{mention.key}` matches nothing in the repository{where}."
                yield Problem(source.file, mention.line, message, error and not self._shallow)

    def _word_problems(self, source: Source, word: Mention) -> Iterator[Problem]:
        """A command's word may be anything, so it is an error only if it was once a path."""
        path = os.path.normpath(os.path.join(word.root, word.text))
        if self.locator.targets(Pointer(path)) or self._brings(source.task, path):
            return
        if self.moves.knew(path):
            yield self._gone(source, word.text, word.line, error=True, root=word.root)
        elif "/" in word.text and self._mistyped(path):
            message = f"`{word.text}` looks like a path, and no file matches `{path}`."
            yield Problem(source.file, word.line, message, error=False)

    def _mistyped(self, path: str) -> bool:
        """It starts in a real folder, and is neither a pattern nor part of a file's name."""
        top = path.partition("/")[0] + "/"
        if re.search(r"[*?]|\.\.\.$", path) or any(path in file for file in self.files):
            return False
        return any(file.startswith(top) for file in self.files) and not self._ignored([path])

    def _gone(self, source: Source, path: str, line: int, error: bool, root: str = "") -> Problem:
        new = None if "*" in path else self.moves.follow(os.path.join(root, path))
        if new is None:
            message = f"`{path}` is gone from the repository. Point at what replaced it."
            return Problem(source.file, line, message, error)
        new = os.path.relpath(new, root) if root else new
        self.renames.setdefault(source.file, {})[path] = new
        return Problem(source.file, line, f"`{path}` is now `{new}`. `--fix` follows it.", error)

    def _exists(self, path: str) -> bool:
        if "*" in path or "?" in path:
            return any(covers([path], file) for file in self.files)
        return path == "." or bool({path, path + "/"} & set(self.locator.targets(Pointer(path))))

    def _brings(self, task: Task | None, pattern: str) -> bool:
        return task is not None and any(covers([pattern], file) for file in self._brought(task))

    def _brought(self, task: Task) -> list[str]:
        """The files that a task may have and today's tree may lack: its fix's and its starter's."""
        if task.slug not in self._extras:
            found = []
            if task.starter:
                found += [os.path.relpath(file, task.starter) for file in task.starter.rglob("*")]
            if task.fix and (commit := self.repo.commit_of(task.fix)):
                changed = ("diff-tree", "-z", "-r", "--name-only", "--no-commit-id", commit)
                found += self.repo.files(commit) + self.repo.fields(*changed)
            self._extras[task.slug] = list(set(found).difference(self.files))
        return self._extras[task.slug]

    def _ignored(self, names: list[str]) -> set[str]:
        """Build output and local settings are real to a reader, though no commit holds them."""
        return self.repo.ignored(name for name in names if not paths.escape(self.repo.root, name))

    @cached_property
    def _shallow(self) -> bool:
        return self.repo.is_shallow()

    def _commit_problems(self) -> Iterator[Problem]:
        named = [(source.file, one) for source in self.sources for one in _commits_in(source)]
        faults = self._commit_faults(list(dict.fromkeys(one.text for _, one in named)))
        named = [(file, one) for file, one in named if one.text in faults]
        if named and self._shallow:
            message = (
                f"This clone is shallow, so {len(faults)} of the map's commits cannot be checked. "
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."
            )
            yield Problem(named[0][0], named[0][1].line, message, error=False)
            return
        for file, one in named:
            yield Problem(file, one.line, f"`{one.text}` {faults[one.text]}", one.key != "prose")

    def _commit_faults(self, revisions: list[str]) -> dict[str, str]:
        if not revisions:
            return {}
        asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
        answers = self.repo.git("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
        commits = {name: answer for name, answer in zip(revisions, answers) if " " not in answer}
        walk = "".join(f"{line}\n" for line in [*commits.values(), "^" + self.repo.head()])
        elsewhere = set(self.repo.git("rev-list", "--stdin", stdin=walk).split())
        faults = {}
        for revision in revisions:
            if revision not in commits:
                faults[revision] = _UNKNOWN
            elif commits[revision] in elsewhere:
                faults[revision] = _UNMERGED
        return faults


def _commits_in(source: Source) -> Iterator[Mention]:
    yield from (mention for mention in source.mentions if mention.key in ("fix", "fixes"))
    for number, line in prose_lines(source.text) if _QUOTED_COMMIT.search(source.text) else []:
        yield from (Mention("prose", commit, number) for commit in _QUOTED_COMMIT.findall(line))
