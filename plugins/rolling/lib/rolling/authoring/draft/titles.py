"""Names for lessons and regions, in the words of the project's tests, functions and paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence

from rolling import languages
from rolling.recording.model import name_of, path_of, symbol_of
from rolling.recording.questions import stem
from rolling.text import words

# These say where code is kept, and are left out of every name.
_FILING = re.compile(
    "src|source|apps|packages|pkg|internal|crates|java|features|modules|index|init|initialize|mod|"
    "impl|tests?|specs?|unit|lib|main"
)
# These say what sort of code it is and nothing of what it is for, so none is a name by itself.
_VAGUE = re.compile(
    "actions?|add|all|and|app|base|basics?|by|call|client|commands?|common|components?|"
    "controllers?|core|create|data|default|delete|details|do|edit|for|forms?|from|get|handle|"
    "handlers?|helpers?|hooks|in|is|it|list|management|misc|models?|mutations|new|of|on|"
    "one|page|post|process|regressions?|remove|root|routes?|run|schema|server|services?|set|single|"
    r"strings?|to|types?|update|utils?|views?|with|\w\w?"
)
_MACHINERY = re.compile(r"__\w+__|wrapper|to_?(s|str|string)|equals|hash_?code|inspect", re.I)
_ACRONYM = re.compile(r"\b(api|cli|css|csv|db|html|http|id|io|ip|json|sql|ui|url|xml)\b", re.I)
_TEST_OPENING = re.compile(r"^(tests?\b ?)*((it|should|that)\b ?)*")
_EMPTY_PHRASE = re.compile(r".*\b(works|ok|success|basic)|\w*")
_MOST_NAME_WORDS = 4
_MOST_PHRASE_WORDS = 12


def is_telling(name: Iterable[str]) -> bool:
    """Say whether some word of a name tells what the code is for."""
    return any(not _VAGUE.fullmatch(word) and not _FILING.fullmatch(word) for word in name)


def is_machinery(function: str) -> bool:
    """Say whether a function is one that any class or decorator has, whatever it is for."""
    own = name_of(function)
    return own == languages.of(path_of(function)).constructor or bool(_MACHINERY.fullmatch(own))


def of_file(path: str) -> list[str]:
    """Return the words of a file's own name."""
    return _plain(posixpath.basename(path).rpartition(".")[0])


def of_folder(path: str) -> list[str]:
    """Return the words of the nearest folder above a file that tells something."""
    for folder in reversed(path.split("/")[:-1]):
        if is_telling(_plain(folder)) and not folder.startswith("["):
            return _plain(folder)
    return []


def of_function(function: str) -> list[str]:
    """Return the words of a function's name, after its class's if it tells nothing without them."""
    own = _plain(name_of(function))
    return own if is_telling(own) else _plain(symbol_of(function))


def own_name(test_id: str) -> str:
    """Return a test's name as its file has it, without the groups that it is in."""
    last = re.split("::| > ", test_id.partition("[")[0])[-1]
    return last if " " in last else re.split("[.#/]", last)[-1]


def of_test(test_id: str) -> str:
    """Return what a test's name says that the code does, or nothing if it does not say."""
    written = own_name(test_id)
    spaced = written.split() if " " in written else words(written)
    phrase = _TEST_OPENING.sub("", " ".join(spaced))
    if _EMPTY_PHRASE.fullmatch(phrase) or len(phrase.split()) > _MOST_PHRASE_WORDS:
        return ""
    return phrase


def name(topic: list[str], function: str, *, is_among_many: bool) -> list[str]:
    """Return a lesson's name: its topic, with words of its main function or folder if need be.

    Among many lessons, one word is too little to tell which code is meant.
    """
    if is_telling(topic) and (len(topic) > 1 or not is_among_many):
        return topic[-_MOST_NAME_WORDS:]
    path, _, symbol = function.partition("#")
    own = of_function(function) if symbol else []
    if not is_telling(topic):
        if is_telling(own) and len(own) > 1:
            return own[:_MOST_NAME_WORDS]
        place = of_file(path) if is_telling(of_file(path)) else of_folder(path)
        rest = own if is_telling(own) else topic or own
        return [*_new_words(place, rest), *rest][-_MOST_NAME_WORDS:] or ["code"]
    if is_telling(_new_words(own, topic)):
        return [*topic, *_new_words(own, topic)][:_MOST_NAME_WORDS]
    if topic[0] in _plain(symbol) and len(_plain(symbol)) > 1:
        return _plain(symbol)[-_MOST_NAME_WORDS:]
    return [*_new_words(of_folder(path), topic), *topic][-_MOST_NAME_WORDS:]


def of_part(topic: list[str], function: str) -> list[str]:
    """Return the name of one of several lessons on a topic, which its main function tells apart."""
    own = _new_words(_plain(name_of(function)), topic)[:_MOST_NAME_WORDS]
    return [*topic[-2:], *own]


def file_name(path: str, *, is_among_many: bool) -> list[str]:
    """Return the name of a lesson on a whole file, with its folder's if its own is too little."""
    own = of_file(path)
    if is_telling(own) and (len(own) > 1 or not is_among_many):
        return own[-_MOST_NAME_WORDS:]
    folder = _new_words(of_folder(path), own)
    nearest = _new_words(_plain(posixpath.basename(posixpath.dirname(path))), own)
    return ([*folder, *own] if folder else [*own, *nearest])[-_MOST_NAME_WORDS:]


def title(lesson_name: Sequence[str], what_it_does: str) -> str:
    """Return a title such as `Invoice tax: rounds half a cent up`."""
    subject = sentence(" ".join(lesson_name))
    return f"{subject}: {what_it_does}" if what_it_does else subject


def sentence(text: str) -> str:
    """Put a text's first letter and its acronyms in capitals."""
    text = _ACRONYM.sub(lambda word: word[0].upper(), text)
    return text[:1].upper() + text[1:]


def contents(functions: Sequence[str], most: int) -> str:
    """Say what a file has: its first few functions or, if they are of several, their classes."""
    symbols = [function.partition("#")[2] for function in functions]
    outermost = list(dict.fromkeys(symbol.partition(".")[0] for symbol in symbols))
    names = outermost if len(outermost) > 1 else list(map(name_of, functions))
    phrases = dict.fromkeys(" ".join(words(each)) for each in names)
    return enumerated(list(filter(None, phrases))[:most])


def way(entry: str, steps: Sequence[str]) -> str:
    """Say where a flow goes, as in `from checkout to Cart.total and charge`."""
    start = entry.partition("#")[2]
    symbols = [step.partition("#")[2] for step in steps]
    return f"from {start} to {enumerated(symbols)}" if steps else f"what {start} does"


def enumerated(phrases: Sequence[str]) -> str:
    """Join phrases as a sentence does."""
    if len(phrases) <= 1:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _plain(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words(text)) if not _FILING.fullmatch(word)]


def _new_words(candidates: list[str], known: list[str]) -> list[str]:
    run_together = "".join(known)
    return [word for word in candidates if stem(word) not in run_together]
