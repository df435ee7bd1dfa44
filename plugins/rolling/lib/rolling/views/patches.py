"""A diff that fits: what a person wrote comes first, and no hunk is cut in two."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial
from itertools import accumulate, groupby

from rolling.git import trees
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.masking import mask
from rolling.secret_files import has_telling_name, is_secret
from rolling.text import fenced, joined, listing

_MOST_FILES = 500
_BY_MACHINE = re.compile(
    r"(^|/)(locales?|i18n|l10n|translations?|_*generated_*|dist|__snapshots__)/|[.-]lock\b|(^|/)go\.sum$"
    r"|\.(pot?|snap|svg|map|(min|gen|generated|pb)\.\w+)$|_pb2\.py$"
)


def between(repo: Codebase, old: str, new: str, limit: int, first: Collection[str] = ()) -> str:
    """At most about `limit` characters, and none if nothing differs.

    Within each sort of file, those of `first` lead.
    """
    paths = sorted(
        trees.changes(repo, old, new), key=lambda p: (_order(repo.kinds, p), p not in first)
    )
    if not paths:
        return ""
    text, whole = "", set()
    for group in ([*each] for _, each in groupby(paths[:_MOST_FILES], partial(_order, repo.kinds))):
        files = trees.patches(repo, old, new, 50 * limit, group)
        for path in filter(files.get, group):
            head, *hunks = _fit_to_show(repo, path, (old, new), files[path])
            count = sum(len(text + head) + size <= limit for size in accumulate(map(len, hunks)))
            if hunks and not count and not text:  # too long even alone, so cut between lines
                text = (head + hunks[0])[:limit].rpartition("\n")[0] + "\n"
            elif count or (not hunks and len(text + head) <= limit):
                text += head + "".join(hunks[:count])
                whole |= {path} if count == len(hunks) else set()
        if not whole.issuperset(group):
            break
    rest = listing(path for path in paths if path not in whole)
    notice = f"[cut: the diff goes on in {rest}. Read the remaining files directly.]"
    return joined(fenced(text, "diff"), rest and notice)


def _fit_to_show(repo: Codebase, path: str, sides: tuple[str, str], patch: list[str]) -> list[str]:
    """Masks a file's hunks. Of a file that looks like a secret, only the header is left."""
    head, *hunks = patch
    names = [path, *re.findall(r"(?m)^rename from (.+)$", head)]
    text = re.sub(r"(?m)^[-+ ]", "", "".join(hunks))
    if any(map(has_telling_name, names)):  # its token may lie outside the hunks
        for side in sides:
            for entry in trees.entries(repo, side, names).values():
                text += trees.text(repo, entry)
    if hunks and any(is_secret(name, text) for name in names):
        return [head + "[not shown: this file looks like a secret]\n"]
    return [head, *map(mask, hunks)]


def of_kinds(repo: Codebase, commit: str, kinds: Collection[Kind], limit: int) -> str:
    changes = trees.changes(repo, commit + "^", commit)
    wanted = {path: change.new for path, change in changes.items() if repo.kinds.of(path) in kinds}
    return (
        between(repo, commit + "^", trees.edited(repo, commit + "^", wanted), limit)
        if wanted
        else ""
    )


def _order(kinds: FileKinds, path: str) -> int:
    if _BY_MACHINE.search(path) and not (is_code(path) and re.search(r"i18n/|l10n/", path)):
        return 3
    return (
        0
        if kinds.of(path) in (Kind.SOURCE, Kind.SCHEMA)
        else 1
        if kinds.of(path) is Kind.TEST
        else 2
    )
