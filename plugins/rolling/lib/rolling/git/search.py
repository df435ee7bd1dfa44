"""Looking for whole words in a tree's text files."""

from collections.abc import Collection, Iterable

from rolling.git.repo import Repo

_GREP = ("grep", "--no-line-number", "--no-column", "-IwF")


def has_word(repo: Repo, tree: str, word: str) -> bool:
    return repo.ask(*_GREP, "-q", f"-e{word}", tree) is not None


def lines(
    repo: Repo, tree: str, words: Collection[str], folders: Iterable[str] = ()
) -> list[tuple[str, str]]:
    """The path and the text of each line that has one of the words."""
    patterns = (f"-e{word}" for word in words)
    found = repo.ask(*_GREP, "-z", *patterns, tree, "--", *folders) if words else None
    hits = (hit.partition(":")[2].partition("\0") for hit in (found or "").split("\n"))
    return [(path, line) for path, _, line in hits if path]
