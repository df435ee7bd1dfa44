"""Titles a lesson as a colleague would: by what its code does, or else by what that code is.

Where a name's words make no safe phrase, the title has the name as the code spells it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from rolling.authoring.draft import english, names
from rolling.authoring.draft.tree import Tree
from rolling.recording.model import name_of, path_of, symbol_of
from rolling.recording.questions import is_named_for_http_method

_COMMAND = "command"
_COMPONENT = "component"
_EMAIL = "email"
_ENDPOINT = "endpoint"
_PAGE = "page"
_REQUESTS = r"(^|[/_.])(views?|controllers?|routes?|routers|web)(\.\w+$|/[^/]+$)"
# What sort of thing a way in is, by the first of these patterns that its path has.
_KINDS = {
    r"(^|/)(commands|cmd)/": _COMMAND,
    r"middleware": "middleware",
    r"(^|/)(emails?|mailers)/.*\.[jt]sx$": _EMAIL,
    r"\.([jt]sx|vue|svelte)$|(^|/)components/[^/]+\.js$": _COMPONENT,
    rf"(^|/)(api|trpc)(?=/).*{_REQUESTS}": _ENDPOINT,
    _REQUESTS: _PAGE,
    r"(^|/)templatetags/": "template tag",
}
_SERVES_REQUESTS = re.compile(r"@\w+\.(route|get|post)\(|\*gin\.Context|http\.ResponseWriter")
# A name that ends with one of these says its own kind.
_OWN_KIND = re.compile("button|card|dialog|form|handler|menu|modal|page|view")
_ASKS = ("is", "has")  # A function whose name begins so checks for what follows.
_DULL_VERBS = ("handle", "initialize", "process", "render", "run", "execute")
_OTHER_WORDS_FOR = {"new": "create", "put": "update", "patch": "update"}
_ROLE_OF_A_CLASS = re.compile("api|controller|handler|manager|service|set|view")
_ROLES_OF_FOLDERS = {"services": ["service"], "models": ["model"], "utils": ["helpers"]}
_DONE_TO_A_MEMBER = ("add", "create", "delete", "edit", "remove", "update")
_MOST_SLUG_WORDS = 5
_MOST_FUNCTIONS_NAMED = 2  # in the title of a lesson on a file


class Title(NamedTuple):
    name: list[str]  # the words of the slug
    text: str

    @property
    def slug(self) -> str:
        return "-".join(self.name[:_MOST_SLUG_WORDS]) or "code"


class _Deed(NamedTuple):
    """What a name says that its code does."""

    verb: str
    object: list[str]
    article: str = "a"

    @property
    def name(self) -> list[str]:
        return [self.verb, *self.object]

    @property
    def object_phrase(self) -> str:
        return english.as_object(self.object, "the" if self.verb == "get" else self.article)

    @property
    def phrase(self) -> str:
        return f"{english.gerund(self.verb)} {self.object_phrase}".strip()


def of_flow(tree: Tree, steps: Sequence[str], topic: list[str], test: str, summary: str) -> Title:
    """Title a flow by its way in. `topic` is what its test file is called.

    The `summary` of what it does is for a flow whose names do not say.
    """
    entry = steps[0]
    kind = _kind(tree, entry)
    if kind == _COMMAND:
        return _of_command(tree, entry, test)
    deed = None if kind in (_COMPONENT, _EMAIL) else _deed_of_flow(tree, steps, topic, test)
    if deed:
        way = " through the API" if kind == _ENDPOINT else ""
        return Title(deed.name, english.sentence(deed.phrase + way))
    name = _thing(tree, steps, kind)
    if kind:
        return _of_thing(name, kind)
    doer = _as_written(entry)
    return Title(name, f"How {doer} {summary}" if summary else f"What {doer} does")


def of_family(family: str, member: str) -> Title:
    """Title the lesson on files of one shape. `member` is the function or file that it shows."""
    pairs = zip(family.split("/"), path_of(member).split("/"))
    varying = next(name for pattern, name in pairs if pattern == "*")
    example = " ".join(names.plain(posixpath.splitext(varying)[0]))
    group = names.of_folder(family) or names.plain(posixpath.basename(posixpath.dirname(family)))
    own = names.of_function(member) if "#" in member else []
    file = names.of_file(family)
    is_a_deed = len(own) == 1 and english.is_verb(own[0]) and names.new_words(own, file)
    if is_a_deed and group:
        deed = _Deed(own[0], [*group[:-1], english.singular(group[-1])])
        text = f"{deed.phrase}, such as {example}"
        if deed.verb not in _DONE_TO_A_MEMBER:
            text = f"how {deed.object_phrase}, such as {example}, {english.with_s(deed.verb)}"
        return Title(deed.name, english.sentence(text))
    name = [*group, *names.new_words(file, group)] or ["files"]
    name = [*map(english.singular, name[:-1]), english.with_s(english.singular(name[-1]))]
    return Title(name, english.sentence(f"the {' '.join(name)}, such as {example}"))


def of_file(tree: Tree, path: str, functions: Sequence[str]) -> Title:
    """Title a lesson on a whole file, with the names of the first of its `functions`."""
    kind = _kind(tree, path)
    own = names.of_file(path)
    if kind == _COMMAND:
        return _of_command(tree, path, "")
    if kind in (_COMPONENT, "middleware") and names.is_telling(own):
        return _of_thing(own, kind)
    if names.starts_the_program(path) and not names.of_folder(path):
        return Title(["startup"], "How the program starts")
    if not names.is_telling(own):
        name = _placed(tree, path, own)
    elif kind in (_ENDPOINT, _PAGE):
        name = [*own[:-1], english.singular(own[-1]), english.with_s(kind)]
    else:
        name = _placed(tree, path, own) if len(own) == 1 and tree.is_large else own
    subject = " ".join(name) if len(name) > 1 else f"the {''.join(name)} module"
    written = dict.fromkeys(map(_as_written, functions))
    named = [each for each in written if not each.startswith("__")][:_MOST_FUNCTIONS_NAMED]
    parts = [english.sentence(subject), english.enumerated(named)]
    return Title(name, ": ".join(filter(None, parts)))


def _as_written(function: str) -> str:
    """Return a function's name with its class, or only the class if the name says nothing."""
    owner = symbol_of(function).rpartition(".")[0]
    says_nothing = names.is_machinery(function) or is_named_for_http_method(function)
    return owner if owner and says_nothing else symbol_of(function)


def _kind(tree: Tree, code: str) -> str:
    """Return what sort of thing a function or a file is, if its path or its text shows that."""
    path = path_of(code)
    kind = next((kind for pattern, kind in _KINDS.items() if re.search(pattern, path)), "")
    if not kind and "api" in path.split("/") and _SERVES_REQUESTS.search(tree.text(path)):
        return _ENDPOINT
    is_beside_component = kind == _COMPONENT and "#" in code and name_of(code)[:1].islower()
    return "" if is_beside_component else kind


def _deed(tree: Tree, name: list[str]) -> _Deed | None:
    """Read a name as a verb and its object. `check_page` is no deed where `Check` is a class."""
    first, *rest = name or [""]
    if rest and english.is_preposition(rest[-1]):
        rest.pop()
    if not english.may_be_object(rest):
        return None
    if first in _ASKS and rest:
        return _Deed("check", ["for", *rest])
    if first in _OTHER_WORDS_FOR and not any(map(english.is_preposition, rest)):
        return _Deed(_OTHER_WORDS_FOR[first], rest)
    if english.is_verb(first) and first not in tree.classes:
        return _Deed(first, rest)
    return None


def _deed_of_flow(tree: Tree, steps: Sequence[str], topic: list[str], test: str) -> _Deed | None:
    """Return what a flow does, by the name of its way in, of its test file or of its class."""
    entry = steps[0]
    own = _deed(tree, _separated(tree, names.of_function(entry), entry, test))
    if own and names.is_telling(own.object) and not english.is_preposition(own.object[0]):
        # One word may be too little, as in `resolve_user` in `oidc.py`.
        file = list(map(english.singular, names.of_file(path_of(entry))))
        is_new = names.new_words(file, own.name) == file and names.is_telling(file[-1:])
        is_short = len(own.object) == 1 and len(file) <= 2
        return own._replace(object=[*file, *own.object]) if is_new and is_short else own
    if own and own.verb == "check" and own.object:
        return own
    tested = _deed(tree, topic)
    if tested and tested.object and (not own or own.verb == tested.verb):
        in_steps = english.words_of(" ".join(map(name_of, steps)))
        if not names.new_words(tested.object[-1:], in_steps):
            return tested
    return _done_to_its_place(tree, own, entry) if own else None


def _done_to_its_place(tree: Tree, deed: _Deed, function: str) -> _Deed | None:
    """Give a deed with no object of its own its class or its file, as in `Channel.notify`."""
    owner = [word for word in names.of_owner(function) if not _ROLE_OF_A_CLASS.fullmatch(word)]
    if owner:
        is_doer = english.is_doer(owner[-1]) or not names.new_words([deed.verb], owner)
        return None if is_doer else _Deed(deed.verb, [*owner, *deed.object])
    path = path_of(function)
    file = names.of_file(path)
    if _kind(tree, function) in (_PAGE, "middleware") or any(map(english.is_doer, file)):
        return None
    is_enough = names.is_telling(names.new_words(file, deed.name))
    place = file if is_enough else [*names.of_folder(path), *file]
    place = names.new_words(place, deed.name)
    return _Deed(deed.verb, [*place, *deed.object], "the") if place else None


def _of_command(tree: Tree, code: str, test: str) -> Title:
    """Title a command, or one of the things that it does."""
    path = path_of(code)
    called = names.of_file(path) or names.of_folder(path)
    whole = _deed(tree, _separated(tree, called, code, test))
    part = _deed(tree, names.of_function(code)) if "#" in code else None
    if part and (part.object or part.verb not in _DULL_VERBS):
        does = f"{english.with_s(part.verb)} {part.object_phrase}".strip()
        text = f"how the {' '.join(called)} command {does}"
        return Title([*called, *(part.object or [part.verb])], english.sentence(text))
    if whole and whole.object:
        return Title(whole.name, english.sentence(f"the command for {whole.phrase}"))
    return _of_thing(called, _COMMAND)


def _thing(tree: Tree, steps: Sequence[str], kind: str) -> list[str]:
    """Return the name of a way in, with its class's or its place's if its own is too little."""
    entry = steps[0]
    path = path_of(entry)
    own = names.plain(name_of(entry)) if _as_written(entry) == symbol_of(entry) else []
    if own and english.is_preposition(own[-1]):
        own.pop()
    if names.is_telling(own) and len(own) > 1 and not english.is_preposition(own[0]):
        return own
    owner = [word for word in names.of_owner(entry) if not _ROLE_OF_A_CLASS.fullmatch(word)]
    file = names.of_file(path)
    place = next(filter(names.is_telling, [owner, file]), [])
    if own and english.is_verb(own[0]) and place and not kind:
        return _placed(tree, path, place) if len(place) == 1 else place
    if not place and not (kind and names.is_telling(own)):
        place = _usual_class(steps[1:]) if kind else []
        place = place or names.of_folder(path)
    place = names.new_words(place, own)
    if kind and place and place[-1].endswith("s"):
        return [*own, *place]  # as in `general settings`
    return [*place, *own]


def _of_thing(name: list[str], kind: str) -> Title:
    if not _OWN_KIND.fullmatch("".join(name[-1:])):
        name = [*name, *names.new_words(kind.split(), name)]
    return Title(name, english.sentence(f"the {' '.join(name)}"))


def _placed(tree: Tree, path: str, own: list[str]) -> list[str]:
    """Return a file's name after its folder's, or before it if that is a word like `services`."""
    nearest = names.plain(posixpath.basename(posixpath.dirname(path)))
    if nearest == ["templatetags"]:
        return [*names.of_folder(posixpath.dirname(path)), "template", "tags"]
    if names.is_telling(own) and nearest and not names.is_telling(nearest):
        return [*own, *names.new_words(_ROLES_OF_FOLDERS.get(nearest[-1], []), own)]
    folder = names.of_folder(path)
    if own and " ".join(folder) in tree.root_names:
        return own
    return [*names.new_words(folder, own), *own] or nearest or ["main"]


def _usual_class(steps: Sequence[str]) -> list[str]:
    """Return the name of the class that most of these steps are in."""
    owners = [names.of_owner(step) for step in steps]
    return max(filter(names.is_telling, owners), key=owners.count, default=[])


def _separated(tree: Tree, name: list[str], code: str, test: str) -> list[str]:
    """Split a name that is run together, into words that its file or its test's name has."""
    return names.separated(name, f"{tree.text(path_of(code))} {test}")
