"""Which repositories a clone talks to, however their URLs are spelt."""

from __future__ import annotations

import re

from rolling.git.repo import Repo
from rolling.system import process

_URL = re.compile(
    r"[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*(?=/)|:|(?=/))(.+)|(?:[^/]*@)?([^/:]+):(.+)"
)


def addresses(repo: Repo) -> list[str]:
    """The host/owner/name of each remote, both as configured and after `insteadOf`."""
    configured = repo.ask("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
    lines = f"{configured}\n{repo.ask('remote', '-v') or ''}".splitlines()
    urls = [words[1] for words in map(str.split, lines) if len(words) > 1]
    return list(dict.fromkeys(filter(None, map(address, urls))))


def shared_address(repo: Repo) -> str | None:
    """That of the repository that everyone else has, which in a fork is `upstream`."""
    urls = (repo.ask("config", f"remote.{name}.url") for name in ("upstream", "origin"))
    return next(filter(None, [*(address(url) for url in urls if url), *addresses(repo)]), None)


def fetch_url(repo: Repo) -> str | None:
    """Where the clone came from, if others could fetch from there too."""
    url = repo.ask("config", "remote.origin.url")
    return url if url and address(url) else None


def gh(repo: Repo, *words: str) -> bytes:
    """What GitHub's own command line says, in this clone."""
    return process.answer(["gh", *words], repo.root, 20, {"GH_PROMPT_DISABLED": "1"})


def address(url: str) -> str | None:
    """A git URL as host/owner/name, without the credentials or the port. None for a local path."""
    parts = None if url.startswith("file:") else _URL.fullmatch(url.strip().lower())
    if not parts:
        return None
    host, path = parts[1] or parts[3], parts[2] or parts[4]
    # `ssh.github.com` is for port 443, and `github.com-work` is the usual alias for a second key.
    host = re.sub(r"^(www|ssh|altssh)\.(?=.*\.)|(?<=\.com|\.org)[-_][\w-]+$", "", host)
    return f"{host}/{path.strip('/').removesuffix('.git')}"
