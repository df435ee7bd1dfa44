"""The words in a project's paths, functions and tests, and which of them tell anything."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from rolling import languages
from rolling.authoring.draft import english
from rolling.languages.results import without_case
from rolling.recording.model import name_of, path_of, symbol_of
from rolling.recording.questions import stem

# These say where code is kept, and are left out of every name.
_FILING = re.compile(
    "src|source|apps|packages|pkg|internal|crates|java|features|modules|index|init|mod|impl|tests?|"
    "specs?|unit|lib|main"
)
# These say what sort of code it is and nothing of what it is for, so none is a name by itself.
_VAGUE = re.compile(
    "actions?|after|all|and|app|base|basics?|call|commands?|common|components?|context|controllers?|"
    "core|data|default|details|extras?|for|forms?|from|functions|general|handlers?|helpers?|hooks|"
    "loaders|management|manager|misc|models?|mutations|new|objects?|one|pages?|params|post|"
    "private|queryset|regressions?|root|routers|routes?|schema|server|services?|shared|single|"
    r"strings?|types?|utils?|views?|web|with|(?!ui|db)\w\w?"
)
_MACHINERY = re.compile(r"__\w+__|wrapper|to_?(s|str|string)|equals|hash_?code|inspect", re.I)
_TEST_OPENING = re.compile(r"^(tests?\b ?)*((it|should|that)\b ?)*")


def is_telling(name: Iterable[str]) -> bool:
    """Say whether some word of a name tells what the code is for."""
    return any(not _VAGUE.fullmatch(word) and not _FILING.fullmatch(word) for word in name)


def is_machinery(function: str) -> bool:
    """Say whether a function is one that any class or decorator has, whatever it is for."""
    own = name_of(function)
    return own == languages.of(path_of(function)).constructor or bool(_MACHINERY.fullmatch(own))


def starts_the_program(path: str) -> bool:
    return bool(re.search(r"(^|/)(app|main|__main__)\.\w+$", path))


def of_file(path: str) -> list[str]:
    """Return the words of a file's own name."""
    return plain(posixpath.basename(path).rpartition(".")[0])


def of_folders(path: str) -> list[list[str]]:
    """Return the words of each folder above a file that tells something, the nearest first."""
    # A folder in brackets is a parameter of a route, and no subject.
    folders = [folder for folder in path.split("/")[:-1] if not folder.startswith("[")]
    return list(filter(is_telling, map(plain, reversed(folders))))


def of_folder(path: str) -> list[str]:
    """Return the words of the nearest folder above a file that tells something."""
    return next(iter(of_folders(path)), [])


def of_function(function: str) -> list[str]:
    """Return the words of a function's own name."""
    return english.words_of(name_of(function))


def of_owner(function: str) -> list[str]:
    """Return the words of the class or the function that a function is inside."""
    return plain(symbol_of(function).rpartition(".")[0]) if "#" in function else []


def own_name(test_id: str) -> str:
    """Return a test's name as its file has it, without the groups that it is in."""
    last = re.split("::| > ", without_case(test_id))[-1]
    return last if " " in last else re.split("[.#/]", last)[-1]


def of_test(test_id: str) -> str:
    """Return a test's name as a phrase in lower case."""
    return _TEST_OPENING.sub("", " ".join(english.words_of(own_name(test_id))))


def plain(text: str) -> list[str]:
    """Return the words of a name, without those that only say where it is kept."""
    return [word for word in dict.fromkeys(english.words_of(text)) if not _FILING.fullmatch(word)]


def separated(name: list[str], text: str) -> list[str]:
    """Split a name that is run together, such as `sendreports`, into words that a text has."""
    return english.separated(name[0], set(english.words_of(text))) if len(name) == 1 else name


def new_words(candidates: list[str], known: list[str]) -> list[str]:
    """Return the candidates that the known words do not have in any form."""
    run_together = "".join(known)
    return [word for word in candidates if stem(word) not in run_together]
