"""Reads map.md: the settings, the regions and the courses."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from rolling.languages import RUNNER_ALIASES, RUNNERS
from rolling.maps import regions_and_courses
from rolling.maps.fields import Fields, name_of
from rolling.maps.frontmatter import Document, Node
from rolling.maps.model import Hints, Map, Mention, Mode
from rolling.maps.sections import UNNAMED, sections, text_of
from rolling.maps.yaml_values import split_list, unquote
from rolling.shell.commands import includes
from rolling.text import nearest

FORMAT = 1
KEYS = (
    "name",
    "mode",
    "commands",
    "operations",
    "destructive",
    "runners",
    "roots",
    "hints",
    "also-verify",
    "tests",
    "generated",
    "never-run",
    "timeout",
    "workers",
    "format",
)
_SECTIONS = ("regions", "suggested courses", "environment", "corpus", "mistakes agents make here")
_VERSION_NUMBER = re.compile(r"[1-9][\d.]*")
_HOW_TO_MARK = "Write `destructive: [name, name]`, unindented, in the frontmatter."


def read_overview(document: Document, folder: Path, slugs: Collection[str]) -> Map | None:
    """Return the map without its lessons and tasks, or None if no more of it can be read."""
    if not document.readable or not _check_format(document):
        return None
    fields = Fields(document, KEYS)
    map_ = Map(folder, _name(fields, folder))
    map_.mode = fields.member("mode", Mode) or map_.mode
    map_.hints = fields.member("hints", Hints) or map_.hints
    _read_commands(fields, map_)
    _read_runners_and_roots(fields, map_)
    map_.tests = fields.repository_paths("tests")
    map_.generated = fields.repository_paths("generated")
    if fields.has("never-run"):
        map_.never_run = fields.repository_paths("never-run")
    map_.timeout = fields.count("timeout")
    map_.workers = fields.count("workers")
    map_.mentions += fields.mentions
    _report_mistyped_destructive(document, map_)

    body = sections(document, _SECTIONS)
    map_.regions = regions_and_courses.regions(document, body["regions"])
    map_.courses = regions_and_courses.courses(
        document, body["suggested courses"], map_.regions, slugs
    )
    map_.intro = text_of(body[UNNAMED])
    map_.environment = text_of(body["environment"])
    map_.corpus = text_of(body["corpus"])
    map_.mistakes = text_of(body["mistakes agents make here"])
    return map_


def _check_format(document: Document) -> bool:
    """Report any `format` but this version's, and say whether the map can still be read."""
    for entry in document.entries:
        if entry.key != "format":
            continue
        version = unquote(entry.value).removesuffix(".0")
        if version in ("", str(FORMAT)):
            continue
        if _VERSION_NUMBER.fullmatch(version):
            # Something that this version rejects may be valid in that format.
            document.problems.clear()
            document.error(
                entry.line,
                f"This map is in format {version}, and this version of Rolling Start reads format "
                f"{FORMAT}. Update the `rolling` plugin.",
            )
            return False
        document.error(entry.line, f"`format` is a whole number, such as {FORMAT}.")
    return True


def _name(fields: Fields, folder: Path) -> str:
    """Return the map's `name`, or else the name of its repository or its folder."""
    name = fields.text("name", prose=True)
    if name:
        return name
    fields.document.warn(1, "`name` is missing. Give the project's name.", strict=True)
    return folder.parent.name if folder.name == ".rolling" else folder.name


def _read_commands(fields: Fields, map_: Map) -> None:
    map_.commands = {key: shell.text for key, shell in fields.pairs("commands").items()}
    map_.operations = {key: shell.text for key, shell in fields.pairs("operations").items()}
    map_.destructive = fields.names("destructive", map_.operations, "a key of `operations`")
    map_.also_verify = fields.names("also-verify", map_.commands, "a key of `commands`")
    for key in map_.also_verify:
        if any(includes(map_.commands[key], shell) for shell in map_.destructive_shells):
            message = f"`{key}` is destructive, so `verify` never runs it. Take it out of the list."
            fields.document.warn(fields.line("also-verify"), message, strict=True)


def _read_runners_and_roots(fields: Fields, map_: Map) -> None:
    runners = fields.pairs("runners")
    roots = fields.pairs("roots")
    for key, value in [*runners.items(), *roots.items()]:
        fields.check_known(key, value.line, map_.commands, "a key of `commands`")
    for key, value in runners.items():
        name = name_of(value.text)
        runner = RUNNER_ALIASES.get(name, name)
        if fields.check_known(runner, value.line, RUNNERS, "a known runner"):
            map_.runners[key] = runner
    for key, value in roots.items():
        root = fields.path(value.text, value.line)
        if root and root != ".":
            map_.roots[key] = root
            map_.mentions.append(Mention("roots", root, value.line))


def _report_mistyped_destructive(document: Document, map_: Map) -> None:
    """Record an error for whatever looks like a failed attempt to mark an operation destructive.

    A typo in any other key is only a warning, but one here could destroy someone's database.
    """
    unmarked = set(map_.operations) - set(map_.destructive)
    for entry in document.entries:
        if _is_misspelt_mark(entry, unmarked):
            # This error takes the place of the warning about an unknown key.
            document.problems = [
                problem for problem in document.problems if problem.line != entry.line
            ]
            message = f"`{entry.key}` marks no operation as destructive. {_HOW_TO_MARK}"
            document.error(entry.line, message)
        for child in entry.children:
            if _is_indented_mark(child, unmarked):
                message = f"`{child.key}` is indented under `{entry.key}`. {_HOW_TO_MARK}"
                document.error(child.line, message)
    for number, text in enumerate(document.body, document.body_line):
        if text.startswith("destructive:") and unmarked & set(re.findall(r"[\w:-]+", text)):
            document.error(number, f"`destructive` is below the closing `---`. {_HOW_TO_MARK}")


def _is_misspelt_mark(entry: Node, unmarked: set[str]) -> bool:
    """Say whether an unknown key is like `destructive`, or lists an unmarked operation."""
    if entry.key in KEYS:
        return False
    return _resembles_destructive(entry.key) or _lists_any(entry, unmarked)


def _is_indented_mark(child: Node, unmarked: set[str]) -> bool:
    """Say whether an indented entry is like `destructive: [name]` or `destructive: true`."""
    if not _resembles_destructive(child.key):
        return False
    return _lists_any(child, unmarked) or child.value.lower() in ("true", "yes")


def _resembles_destructive(key: str) -> bool:
    if "destruct" in key:
        return True
    return key != "description" and bool(nearest(key, ["destructive"]))


def _lists_any(entry: Node, names: set[str]) -> bool:
    """Say whether any of the names is an item in an entry's value, or in a child's."""
    for part in (entry, *entry.children):
        items = split_list(part.value, commas=True) or []
        if any(name_of(unquote(item)) in names for item in items):
            return True
    return False
