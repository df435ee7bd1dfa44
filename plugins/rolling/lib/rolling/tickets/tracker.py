"""An issue's title and text, through GitHub's `gh`."""

import re

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git import remotes
from rolling.languages.codebase import Codebase

_PASTE = "Give its title with `--title` and its text on standard input instead."


def read(repo: Codebase, issue: str) -> tuple[str, str]:
    issue = issue.strip().removeprefix("#").partition("#")[0]
    if not re.fullmatch(r"\d+|https://[\w.-]+/[\w.-]+/[\w.-]+/issues/\d+/?", issue):
        raise Refusal(f"{issue!r} is not the number or the URL of an issue on GitHub.", _PASTE)
    try:
        found = json_objects.parse(remotes.gh(repo, "issue", "view", issue, "--json", "title,body"))
    except Refusal as refusal:
        raise Refusal(f"The issue was not read. {refusal.cause}", _PASTE) from None
    if not found.get("title"):
        raise Refusal("`gh` did not answer with an issue.", _PASTE)
    return str(found["title"]), str(found.get("body") or "")
