"""Names for regions, lessons and commands, made from paths and identifiers."""

import posixpath
import re
from functools import cache

from rolling.languages import INDEXES, Kind
from rolling.languages.kinds import FileKinds
from rolling.text import words

# Folders that say where code is kept and nothing of what it is about.
SHELVES = {"src", "source", "apps", "packages", "pkg", "internal", "crates", "main", "java",
           "features", "modules", "index", "init", "mod"}  # fmt: skip
_SAYS_NOTHING = {"test", "tests", "spec", "basic", "basics", "misc", "regression", "regressions",
                 "issues", "unit"}  # fmt: skip
_NEEDS_ITS_FOLDER = {"utils", "helpers", "actions", "mutations", "queries", "data", "schema",
                     "route", "page", "client", "server", "loaders", "models", "views"}  # fmt: skip


_INDEX_WORDS = [words(name) for name in INDEXES]
_ACRONYM = re.compile(r"\b(api|cli|css|db|html|http|io|ip|json|sql|ui|url|xml)\b", re.I)


def titled(form: str, name: str) -> str:
    text = _ACRONYM.sub(lambda word: word[0].upper(), form.format(name.replace("-", " ")))
    return text[:1].upper() + text[1:]


def stem(name: str) -> str:
    """Return a stem that `loader` shares with `loaders`, and `compile` with `compiler`."""
    return re.sub(r"(?<=\w{3})(e|er|ing)?s?$", "", name.replace("-", ""))


def is_index(path: str) -> bool:
    """Say whether a file stands for its folder, and so mostly lists other files."""
    return words(posixpath.basename(path))[:-1] in _INDEX_WORDS


def subject(path: str) -> list[str]:
    """Return what a file or folder is about, from the last telling step of its path."""
    steps = re.sub(r"\.\w+$", "", path).rstrip("/").split("/")
    named = [words(step) for step in steps if not step.startswith("[")]
    for step_words in reversed(named):
        if step_words and "-".join(step_words) not in SHELVES:
            return step_words
    return ["core"]


@cache
def topic(kinds: FileKinds, path: str) -> str:
    """Return what a file is about in a few words, or "" if its name does not say."""
    folder, name = posixpath.split(path)
    if name.split(".")[0] in ("test", "tests") and kinds.of(path) is Kind.SOURCE:
        return name.split(".")[0]
    parts = [part for part in name.split(".")[:-1] if part not in _SAYS_NOTHING][:2]
    found = [w for w in subject(f"{folder}/{'-'.join(parts)}/") if w not in _SAYS_NOTHING]
    if len(found) == 1 and found[0] in _NEEDS_ITS_FOLDER and folder.count("/") > 1:
        outer = [w for w in subject(folder + "/") if w not in (*_SAYS_NOTHING, "core", *found)]
        found = outer + found
    return "-".join(found).removesuffix("-impl")
