"""Keeps wrong versions out of the working tree, where a development server would load them."""

from __future__ import annotations

from rolling.git import trees
from rolling.git.repo import Repo


class Overlays:
    """The versions of files that only a test process may load."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._originals: dict[tuple[str, trees.Entry], trees.Entry] = {}

    def add(self, path: str, wrong: trees.Entry, original: trees.Entry) -> None:
        """Have `original` stand in the working tree whenever a tree with `wrong` is run."""
        self._originals[path, wrong] = original

    def split(self, tree: str) -> tuple[str, dict[str, str]]:
        """Return the tree to swap in for this one, and the texts to load over it, by path."""
        if not self._originals or not tree:
            return tree, {}
        paths = {path for path, _ in self._originals}
        originals = {}
        texts = {}
        for path, entry in trees.entries(self._repo, tree, paths).items():
            if (path, entry) in self._originals:
                originals[path] = self._originals[path, entry]
                texts[path] = trees.exact_text(self._repo, entry)
        if not texts:
            return tree, {}
        return trees.edited(self._repo, tree, originals), texts
