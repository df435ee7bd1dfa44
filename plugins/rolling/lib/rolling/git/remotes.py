"""Which repositories a clone talks to, however their URLs are spelt."""

from __future__ import annotations

import re

from rolling.git.repo import Repo
from rolling.system import process

# This is a URL with a scheme, such as `ssh://git@host:22/owner/name`.
_FULL_URL = re.compile(
    r"""
    [a-z+]+://
    (?:[^/]*@)?                 # the credentials
    (?P<host>[^/:]+)
    (?: :\d*(?=/) | : | (?=/) ) # a port, a colon before the path, or neither
    (?P<path>.+)
    """,
    re.VERBOSE,
)
# This is the short form that scp has, such as `git@host:owner/name`.
_SCP_URL = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.+)")
# `ssh.github.com` is for port 443, and `github.com-work` is the usual alias for a second key.
_HOST_ALIAS = r"^(www|ssh|altssh)\.(?=.*\.)|(?<=\.com|\.org)[-_][\w-]+$"
_GH_SECONDS = 20


def addresses(repo: Repo) -> list[str]:
    """Return the host/owner/name of each remote, both as configured and after `insteadOf`."""
    configured = repo.ask("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
    rewritten = repo.ask("remote", "-v") or ""
    urls = []
    for line in configured.splitlines() + rewritten.splitlines():
        words = line.split()
        if len(words) > 1:
            urls.append(words[1])
    return list(dict.fromkeys(_addresses_of(urls)))


def shared_address(repo: Repo) -> str | None:
    """Return the address of the project's main repository, which in a fork is `upstream`."""
    urls = [repo.ask("config", f"remote.{name}.url") or "" for name in ("upstream", "origin")]
    candidates = _addresses_of(urls) + addresses(repo)
    return candidates[0] if candidates else None


def fetch_url(repo: Repo) -> str | None:
    """Return where the clone came from, if others could fetch from there too."""
    url = repo.ask("config", "remote.origin.url")
    return url if url and address(url) else None


def gh(repo: Repo, *words: str) -> bytes:
    """Run GitHub's own command line in this clone, and return what it printed."""
    return process.answer(["gh", *words], repo.root, _GH_SECONDS, {"GH_PROMPT_DISABLED": "1"})


def address(url: str) -> str | None:
    """Return a git URL as host/owner/name, without credentials or port. A local path has none."""
    if url.startswith("file:"):
        return None
    url = url.strip().lower()
    parts = _FULL_URL.fullmatch(url) or _SCP_URL.fullmatch(url)
    if not parts:
        return None
    host = re.sub(_HOST_ALIAS, "", parts["host"])
    path = parts["path"].strip("/").removesuffix(".git")
    return f"{host}/{path}"


def _addresses_of(urls: list[str]) -> list[str]:
    """Return the address of each URL that has one."""
    return list(filter(None, map(address, urls)))
