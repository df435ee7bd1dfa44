"""Making sure that a run's result is about one tree, whoever writes to it meanwhile.

A command may write to the tree itself: a lock file, say, or generated code. It is told from an
editor by putting the files back and running it again, since only the command writes them twice.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git import kept, trees
from rolling.git.journal import Journal
from rolling.git.stamps import Stamps
from rolling.languages import Kind, is_code, kind
from rolling.languages.results import Run
from rolling.system import files
from rolling.text import listing

_EDITED = (Kind.SOURCE, Kind.TEST)


class TreeChanged(Refusal):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what}, so the result is about no one version of the code and does not count.",
            "Run this again once nothing else is writing to the tree. If it was the command that "
            "wrote there, and does so every time, have git ignore the file or give the map a "
            "command that leaves it alone.",
        )


class Steady:
    def __init__(self, journal: Journal, stamps: Stamps, record: Path, work: Collection[str]):
        """`record` remembers what each command writes. The code in `work` is never excused so."""
        self.journal, self.repo, self.stamps, self.record = journal, journal.repo, stamps, record
        self.work, self._code = set(work), set(filter(is_code, work))
        self._confirmed: set[tuple[str, str]] = set()
        self._to_restore: trees.Files = {}

    def run(
        self, shell: str, execute: Callable[[], Run], tree: str | None, *, editing: bool
    ) -> tuple[Run, set[str]]:
        """The run, and the paths that someone else wrote to. `tree` is None if git lacks it.

        While the person is `editing`, their code is not taken out of the tree for a second run.
        """
        run, known = execute(), json_objects.read(self.record)
        written = self._written(shell, tree)
        usual = written.intersection(known.get(shell, ())) - self._code
        # The person may be editing any source or test, so those are confirmed afresh each time.
        own = {p for p in usual if kind(p) not in _EDITED or (shell, p) in self._confirmed}
        others = written - own
        if others and not (editing and any(map(is_code, others - usual))):
            run, again = self._once_more(shell, execute, tree, others)
            own |= others & again
            others = (others | again) - own
            self._confirmed.update((shell, path) for path in own)
            known[shell] = sorted(own.union(known.get(shell, ())))
            files.write(self.record, json.dumps(known))
        if tree:
            self._to_restore.update(trees.entries(self.repo, tree, own))
        return run, others

    def tidy(self) -> None:
        """Undo what commands wrote to the tree that is shown, before another takes its place."""
        versions, self._to_restore = self._to_restore, {}
        if versions and not self.stamps.head_moved():
            restored = sorted(kept.restore(self.repo, versions))
            self.stamps.accept(versions)
            notice = (
                f"The map's command rewrote {listing(restored)}. That was undone, and its version "
                f"is in {kept.folder(self.repo)}."
            )
            if restored and notice not in self.journal.notices:
                self.journal.notices.append(notice)

    def _once_more(
        self, shell: str, execute: Callable[[], Run], tree: str | None, paths: set[str]
    ) -> tuple[Run, set[str]]:
        before: trees.Files = {}
        if tree:
            before = {**dict.fromkeys(paths), **trees.entries(self.repo, tree, paths)}
        depth = self.journal.depth()
        try:
            self.journal.push({p: trees.Change(None, old) for p, old in before.items()}, over=True)
            self.stamps.accept(before)
            run, again = execute(), self._written(shell, tree)
            kept.restore(self.repo, {path: before[path] for path in before.keys() & again})
        finally:
            self.journal.unwind(depth)
            self.stamps.accept(before)
        return run, again

    def _written(self, shell: str, tree: str | None) -> set[str]:
        """Reports, logs and notes beside the tree's own files are no part of what was tested."""
        if self.stamps.head_moved():
            raise TreeChanged(f"HEAD moved while `{shell}` ran")
        paths = {path for path in self.stamps.written() if not path.startswith(self.repo.maps)}
        tested = self.work.union(self.repo.files(tree or "HEAD")) if paths else set()
        return {path for path in paths if path in tested or is_code(path)}
