"""What maintainers said in review, when GitHub's `gh` is installed and can get it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.git import remotes
from rolling.languages.codebase import Codebase
from rolling.text import clip


@dataclass
class Comment:
    path: str
    line: int | None
    body: str
    url: str


@dataclass
class Comments:
    items: list[Comment] = field(default_factory=list)
    missing: str = ""  # why there are none, as a sentence


def comments(repo: Codebase, commit: str | None = None) -> Comments:
    """The remarks on the pull request that merged `commit`, or the repository's latest ones.

    Replies and bots are left out. Never raises: everything works without these.
    """
    try:
        if commit is None:
            found = _api(repo, "pulls/comments?sort=created&direction=desc&per_page=100")
        else:
            pulls = _api(repo, f"commits/{repo.commit_of(commit) or commit}/pulls")
            merged = [pull["number"] for pull in pulls if pull.get("merged_at")]
            if not merged:
                return Comments(missing="No merged pull request holds this commit.")
            found = _api(repo, f"pulls/{merged[0]}/comments?per_page=100")
        items = [_comment(one) for one in found if _opens_a_thread(one)]
    except Refusal as refusal:
        return Comments(missing=f"Review comments were not read. {refusal.cause}")
    except (ValueError, KeyError, TypeError, AttributeError):
        return Comments(missing="`gh` did not answer with review comments.")
    return Comments(items, "" if items else "GitHub has no review comments for this.")


def _opens_a_thread(comment: dict[str, Any]) -> bool:
    return not comment.get("in_reply_to_id") and (comment.get("user") or {}).get("type") != "Bot"


def _comment(comment: dict[str, Any]) -> Comment:
    body = clip(comment["body"].strip(), 600)
    return Comment(comment["path"], comment.get("original_line"), body, comment["html_url"])


def _api(repo: Codebase, endpoint: str) -> Any:
    # gh fills in {owner} and {repo} from the clone's remotes, but would ask its default host.
    host = (remotes.shared_address(repo) or "").partition("/")[0]
    named = ["--hostname", host] * ("." in host)  # one with no dot is an alias of ssh's
    return json.loads(remotes.gh(repo, "api", "repos/{owner}/{repo}/" + endpoint, *named))
