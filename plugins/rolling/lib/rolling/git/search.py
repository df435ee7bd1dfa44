"""Looking for whole words in a tree's text files."""

from collections.abc import Collection, Iterable

from rolling.git.repo import Repo

_GREP = ("grep", "--no-line-number", "--no-column", "-IwF")


def has_word(repo: Repo, tree: str, word: str) -> bool:
    return repo.ask(*_GREP, "-q", f"-e{word}", tree) is not None


def lines(
    repo: Repo, tree: str, words: Collection[str], folders: Iterable[str] = ()
) -> list[tuple[str, str]]:
    """Return the path and the text of each line that has one of the words."""
    if not words:
        return []
    patterns = [f"-e{word}" for word in words]
    output = repo.ask(*_GREP, "-z", *patterns, tree, "--", *folders) or ""
    hits = []
    for hit in output.split("\n"):
        _, _, path_and_line = hit.partition(":")  # The tree's name comes first.
        path, _, line = path_and_line.partition("\0")
        if path:
            hits.append((path, line))
    return hits
