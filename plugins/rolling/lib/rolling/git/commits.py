"""Making commits that are on no branch yet, and telling Rolling Start's from the user's."""

from __future__ import annotations

from rolling.git.repo import Repo

_OUR_NAME = "Rolling Start"
_OUR_EMAIL = "rolling-start@localhost"
_OUR_IDENTITY = {
    "GIT_AUTHOR_NAME": _OUR_NAME,
    "GIT_AUTHOR_EMAIL": _OUR_EMAIL,
    "GIT_COMMITTER_NAME": _OUR_NAME,
    "GIT_COMMITTER_EMAIL": _OUR_EMAIL,
}


def commit(
    repo: Repo, tree: str, parent: str | None, message: str, *other_parents: str, ours: bool
) -> str:
    """Make an unsigned commit, by Rolling Start if `ours` and otherwise by the user."""
    command = ["commit-tree", "--no-gpg-sign"]
    for parent_id in (parent, *other_parents):
        if parent_id:
            command += ["-p", parent_id]
    return repo.git(*command, tree, stdin=message, env=_OUR_IDENTITY if ours else None)


def any_is_ours(repo: Repo, commit: str, since: str | None) -> bool:
    """Say whether Rolling Start made the commit or any of its ancestors after `since`."""
    command = ["rev-list", "-n1", "-F", f"--author=<{_OUR_EMAIL}>", commit]
    if since:
        command.append(f"^{since}")
    return bool(repo.ask(*command, "--"))


def has_identity(repo: Repo) -> bool:
    """Say whether the user has configured a name and an email address in git."""
    return all(
        repo.ask("-c", "user.useConfigOnly=true", "var", identity)
        for identity in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")
    )
