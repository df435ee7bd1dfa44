"""What a project is about: the nouns that its folders, files and classes are named after."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator

from rolling.authoring.draft import english, names
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.tree import Tree

# These are layers, which have code on every subject. They name a region only for want of another.
_LAYER = re.compile(
    "admin|api|backend|cli|database|db|front|frontend|http|routers?|storage|trpc|ui"
)
# These end the names of classes and components in any project.
_PART = re.compile(
    "builder|button|card|dialog|element|email|endpoint|error|field|info|item|key|modal|name|option|"
    "request|response|result|select|state|status|time|url|value|wrapper|\\w+able"
)
_PACKAGE = re.compile(r"(?:^|/)(?:apps|crates|packages)/([^/]+)/")
_FEWEST_OF_A_ROLE = 4
# How strongly a lesson is about a noun that is in each of these places, from 0 to 1.
_IN_FOLDER = 1.0
_AS_WHOLE_FILE = 0.95
_IN_NAME = 0.9
_IN_CLASS_OR_FILE = 0.8
_IN_STEPS = 0.6  # if all of them have it
_AS_LAYER = 0.3
_AS_LAST_RESORT = 0.1
_PER_OUTER_FOLDER = 0.9
_IF_EVERYWHERE = 0.6  # the share that is left, for a noun that names the whole project

_Mention = tuple[list[str], float]  # the words of a topic, and how strongly a lesson is about it


class Topics:
    """A topic is written as its words, with the last in the singular."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._spellings: dict[str, set[str]] = {}
        for path in tree.code:
            for name in (names.of_file(path), *names.of_folders(path)):
                if name:
                    self._note_spelling(name)
        # A name that files have in many folders, such as `parser`, is a role and not a topic.
        namesakes = Counter(" ".join(names.of_file(path)) for path in tree.code)
        self._roles = {name for name, count in namesakes.items() if count >= _FEWEST_OF_A_ROLE}
        self._roles -= tree.classes
        self._known = {*self._spellings, *map(english.singular, tree.classes)} - self._roles
        self._everywhere = {_topic(name.split()) for name in tree.root_names if name}

    def of(self, lesson: DraftLesson) -> dict[str, float]:
        """Return the topics that a lesson is about, each with how strongly. There is always one."""
        bonds: dict[str, float] = {}
        for name, bond in [*self._in_path(lesson.main_file), *self._in_code(lesson)]:
            topic = _topic(name)
            counted = bond * _IF_EVERYWHERE if topic in self._everywhere else bond
            if is_layer(topic):
                counted = min(bond, _AS_LAYER)
            bonds[topic] = max(bonds.get(topic, 0), counted)
        return bonds or {_topic(self._last_resort(lesson)): _AS_LAST_RESORT}

    def spelt(self, topic: str) -> str:
        """Return the name of a region on a topic, in the plural if the project has many."""
        # The project's own name has no plural, and a word like `disqus` has only an awkward one.
        is_name = topic in self._everywhere or topic.endswith("us")
        if topic in self._tree.classes and english.as_object([topic]) != topic and not is_name:
            return english.with_s(topic)
        return max(self._spellings.get(topic, [topic.replace(" ", "-")]), key=len)

    def _in_path(self, path: str) -> Iterator[_Mention]:
        folders = [each for each in names.of_folders(path) if _topic(each) not in self._everywhere]
        for distance, folder in enumerate(folders):
            yield folder, _IN_FOLDER * _PER_OUTER_FOLDER**distance
        file = names.of_file(path)
        # A file such as `sendreports.py` is about what it acts on.
        whole = file if len(file) > 1 else names.separated(file, self._tree.text(path))[1:]
        if names.is_telling(whole):
            self._note_spelling(whole)
            yield whole, _AS_WHOLE_FILE
        for name in (file, *folders):
            for noun in self._nouns(name):
                yield [noun], _IN_CLASS_OR_FILE

    def _in_code(self, lesson: DraftLesson) -> Iterator[_Mention]:
        for noun in self._nouns(lesson.slug.split("-")):
            yield [noun], _IN_NAME
        for noun in self._nouns(names.of_owner(lesson.code[0])):
            yield [noun], _IN_CLASS_OR_FILE
        steps = list(lesson.steps) or lesson.code[:1]
        in_steps: Counter[str] = Counter()
        for step in steps:
            nouns = self._nouns(names.of_owner(step) + names.of_function(step))
            in_steps.update(sorted(self._tree.classes.intersection(nouns)))
        for noun, count in in_steps.items():
            yield [noun], _IN_STEPS * math.sqrt(count / len(steps))

    def _last_resort(self, lesson: DraftLesson) -> list[str]:
        """Return a topic for a lesson that has none of the project's nouns."""
        file = names.of_file(lesson.main_file)
        if names.is_telling(file) and " ".join(file) not in self._roles:
            return file
        package = _PACKAGE.search(lesson.main_file)
        if package and names.plain(package[1]):
            return names.plain(package[1])
        if names.starts_the_program(lesson.main_file):
            return ["startup"]
        name = lesson.slug.split("-")
        nouns = [word for word in name if not english.is_verb(word)]
        return [word for word in nouns if names.is_telling([word])] or nouns or name

    def _note_spelling(self, name: list[str]) -> None:
        self._spellings.setdefault(_topic(name), set()).add("-".join(name))

    def _nouns(self, name: list[str]) -> list[str]:
        """Return those of a name's words that something in the project is named after."""
        nouns = []
        for word in map(english.singular, name):
            is_verb = english.is_verb(word) and word not in self._tree.classes
            is_general = _PART.fullmatch(word) or not names.is_telling([word])
            if word in self._known and not is_verb and not is_general:
                nouns.append(word)
        return nouns


def is_layer(topic: str) -> bool:
    return bool(_LAYER.fullmatch(topic))


def _topic(name: list[str]) -> str:
    return " ".join([*name[:-1], english.singular(name[-1])])
