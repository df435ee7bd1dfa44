"""Where files went."""

from posixpath import splitext

from rolling.errors import Refusal
from rolling.git import trees
from rolling.git.repo import Repo


def between(repo: Repo, old: str, new: str) -> dict[str, str]:
    """Each path of the commit `old` that has another name in `new`, and that name."""
    try:
        fields = repo.fields(
            *("diff-tree", "-r", "-z", "-M40%", "-l5000", "--diff-filter=R", "--name-status"),
            *(old, new),
        )
    except Refusal:  # a partial clone lacks the files to compare
        return {}
    # A file put into another language, as from .rst to .md, keeps its name and few of its lines.
    changes = trees.changes(repo, old, new)
    added = {splitext(path)[0]: path for path, change in changes.items() if not change.old}
    gone = (path for path, change in changes.items() if not change.new)
    converted = {path: added[stem] for path in gone if (stem := splitext(path)[0]) in added}
    return {**converted, **dict(zip(fields[1::3], fields[2::3]))}
