"""The names that a solution must use because its tests do, which no learner could guess."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from rolling.exercises.kinds import kind
from rolling.exercises.runners import Failure
from rolling.exercises.starts import Start
from rolling.repo import trees
from rolling.repo.git import Repo

_WORD = re.compile(r"[\w$]+")
_DEFINITION = re.compile(
    r"""^[ \t]*(?:(?:export|default|async|pub\S*)\s+)*
            (?:def|class|function\*?|fn|func(?:\s*\([^)]*\))?|struct|enum|trait)\s+([\w$]+)
       |^(?:(?:export|pub)\s+)?(?:const|let|var|static|type|interface)\s+([\w$]+)
       |^([\w$]+)\s*(?::[^=\n]+)?=""",
    re.MULTILINE | re.VERBOSE,
)


class Names:
    def __init__(self, repo: Repo, start: Start) -> None:
        def text(entry: trees.Entry | None) -> str:
            return trees.read(repo, entry).decode(errors="replace")

        self._tests = "\n".join(text(entry) for entry in start.held.values())
        self._used = set(_WORD.findall(self._tests))
        self._added: set[str] = set()  # words on the lines that the reference adds
        self._modules: dict[str, str] = {}  # what imports call a new file, to its path
        defined: set[str] = set()
        before: set[str] = set()
        for path, change in trees.changes(repo, start.red, start.green).items():
            if kind(path) != "source" or not change.new:
                continue
            old, new = text(change.old), text(change.new)
            added = "\n".join(set(new.splitlines()) - set(old.splitlines()))
            self._added.update(_WORD.findall(added))
            defined.update("".join(groups) for groups in _DEFINITION.findall(added))
            before.update(_WORD.findall(old))
            if not change.old:
                file = PurePosixPath(path)
                module = file.parent.name if file.stem in ("index", "__init__") else file.stem
                self._modules[module] = path
        self.defined = (defined - before) & self._used

    def behind(self, failure: Failure) -> set[str]:
        """The new names whose absence explains a failure, if that is what explains it."""
        found = set()
        for name in failure.names if failure.kind in ("name", "import") else ():
            parts = re.split(r"[./:]+", re.sub(r"\.[cm]?[jt]sx?$", "", name))
            if parts[-1] in self._modules and parts[-1] in self._tests:
                found.add(self._modules[parts[-1]])
            elif failure.kind == "name" and parts[-1] in self._added & self._used:
                found.add(parts[-1])
        return found
