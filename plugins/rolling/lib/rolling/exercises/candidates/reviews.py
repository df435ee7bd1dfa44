"""Fetches pull request review comments, if GitHub's `gh` is installed and signed in."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.git import remotes
from rolling.languages.codebase import Codebase
from rolling.text import clip

_LONGEST_COMMENT = 600  # characters


@dataclass
class Comment:
    """A reviewer's remark on one file of a pull request."""

    path: str
    line: int | None
    body: str
    url: str


@dataclass
class Comments:
    """The review comments that were found, or the reason that there are none."""

    items: list[Comment] = field(default_factory=list)
    missing: str = ""  # why there are none, as a sentence


def comments(repo: Codebase, commit: str | None = None) -> Comments:
    """Return the remarks on the pull request that merged `commit`, or the repository's latest.

    Replies and bots are left out. This never raises, since everything works without the remarks.
    """
    try:
        if commit is None:
            answer = _api(repo, "pulls/comments?sort=created&direction=desc&per_page=100")
        else:
            pulls = _api(repo, f"commits/{repo.commit_of(commit) or commit}/pulls")
            merged = [pull["number"] for pull in pulls if pull.get("merged_at")]
            if not merged:
                return Comments(missing="No merged pull request holds this commit.")
            answer = _api(repo, f"pulls/{merged[0]}/comments?per_page=100")
        items = [_parse_comment(data) for data in answer if not _is_reply_or_bot(data)]
    except Refusal as refusal:
        return Comments(missing=f"Review comments were not read. {refusal.cause}")
    except (ValueError, KeyError, TypeError, AttributeError):
        return Comments(missing="`gh` did not answer with review comments.")
    if not items:
        return Comments(missing="GitHub has no review comments for this.")
    return Comments(items)


def _is_reply_or_bot(data: dict[str, Any]) -> bool:
    if data.get("in_reply_to_id"):
        return True
    user = data.get("user") or {}
    return user.get("type") == "Bot"


def _parse_comment(data: dict[str, Any]) -> Comment:
    body = clip(data["body"].strip(), _LONGEST_COMMENT)
    return Comment(data["path"], data.get("original_line"), body, data["html_url"])


def _api(repo: Codebase, endpoint: str) -> Any:
    # gh fills in {owner} and {repo} from the clone's remotes, but would ask its default host.
    arguments = ["api", "repos/{owner}/{repo}/" + endpoint]
    address = remotes.shared_address(repo) or ""
    host = address.partition("/")[0]
    if "." in host:  # A name with no dot is an ssh alias, which gh does not know.
        arguments += ["--hostname", host]
    return json.loads(remotes.gh(repo, *arguments))
