"""Sees what a run executes, for a run that is being made anyway."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from rolling import languages
from rolling.exercises.proof import Check
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.recorders import RecordingRequest
from rolling.languages.results import Observation, Run
from rolling.recording.working_files import WorkingFiles


@dataclass(frozen=True)
class Observer:
    """Says which runs to observe, and reads what their recorders saw."""

    tree: str | None = None  # Only runs on this tree are observed. None stands for every tree.
    lines: Mapping[str, list[int]] = field(default_factory=dict)  # of interest, by source file

    def has_seen(self, run: Run) -> bool:
        """Say whether an earlier run was observed, for the same lines."""
        return run.seen is not None and run.seen.lines == self.lines

    @contextmanager
    def request(
        self, repo: Codebase, tree: str, given: RecordingRequest | None
    ) -> Iterator[RecordingRequest]:
        """Provide the request for a run on a tree. It extends the caller's own, if there is one."""
        if given:
            yield replace(given, lines=self.lines)
            return
        sources = []
        helpers = []
        for path in filter(languages.is_code, repo.files(tree) if tree else repo.unignored_files()):
            if repo.kinds.of(path) is Kind.SOURCE:
                sources.append(path)
            else:
                helpers.append(path)
        with trees.scratch(repo) as folder:
            yield RecordingRequest(folder, repo.root, sources, helpers, tests=[], lines=self.lines)

    def read(self, request: RecordingRequest, tree: str, check: Check) -> Observation:
        """Return what a run was seen to execute. Its tree must still be in place."""
        files = WorkingFiles(request.root)
        sources = set(request.sources)
        test_files = set()
        called: set[str] = set()
        called_around: set[str] = set()
        for event in request.events():
            if "seconds" in event:
                test_files.add(event["file"])
            elif "function" in event and event["function"][0] in sources:
                functions = called if event["part"] == "own" else called_around
                functions.add(files.pointer(event["function"]))
        left = request.unrun() or {}
        unrun = {path: left.get(path, []) for path in sorted(request.watched())}
        return Observation(
            test_files=sorted(filter(None, test_files)),
            called=sorted(filter(None, called)),
            called_around=sorted(filter(None, called_around)),
            lines=dict(self.lines),
            unrun=unrun or None,
            tree=tree,
            is_narrowed=check.whole_words is not None,
        )
