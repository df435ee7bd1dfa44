"""An issue's title and text, through GitHub's `gh`."""

import re

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git import remotes
from rolling.languages.codebase import Codebase

_NUMBER_OR_URL = re.compile(r"\d+|https://[\w.-]+/[\w.-]+/[\w.-]+/issues/\d+/?")
_PASTE = "Give its title with `--title` and its text on standard input instead."


def read(repo: Codebase, issue: str) -> tuple[str, str]:
    """Return the title and the text of an issue, which is given by its number or its URL."""
    issue = issue.strip().removeprefix("#")
    issue = issue.partition("#")[0]  # A URL may point at one comment.
    if not _NUMBER_OR_URL.fullmatch(issue):
        raise Refusal(f"{issue!r} is not the number or the URL of an issue on GitHub.", _PASTE)
    try:
        answer = remotes.gh(repo, "issue", "view", issue, "--json", "title,body")
        fields = json_objects.parse(answer)
    except Refusal as refusal:
        raise Refusal(f"The issue was not read. {refusal.cause}", _PASTE) from None
    if not fields.get("title"):
        raise Refusal("`gh` did not answer with an issue.", _PASTE)
    return str(fields["title"]), str(fields.get("body") or "")
