"""Reads map.md: the settings, the regions and the courses."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from rolling.languages import RUNNER_ALIASES, RUNNERS
from rolling.maps import outline
from rolling.maps.fields import Fields, name_of
from rolling.maps.frontmatter import Document, Node, split_list, unquote
from rolling.maps.model import Hints, Map, Mention, Mode
from rolling.maps.sections import sections, text_of
from rolling.shell.commands import includes
from rolling.text import nearest

FORMAT = 1
KEYS = ("name", "mode", "commands", "operations", "destructive", "runners", "roots", "hints",
        "also-verify", "tests", "generated", "never-run", "format")  # fmt: skip
_SECTIONS = ("regions", "suggested courses", "environment", "corpus", "mistakes agents make here")


def read_overview(document: Document, folder: Path, slugs: Collection[str]) -> Map | None:
    """The map without its lessons and tasks, or None if nothing more can be read of it."""
    if not document.readable or not _format_is_known(document):
        return None
    fields = Fields(document, KEYS)
    name = fields.text("name", prose=True)
    if not name:
        document.warn(1, "`name` is missing. Give the project's name.", strict=True)
    map_ = Map(folder, name or (folder.parent if folder.name == ".rolling" else folder).name)
    map_.mode = fields.member("mode", Mode) or map_.mode
    map_.hints = fields.member("hints", Hints) or map_.hints
    _read_commands(fields, map_)
    map_.tests = fields.repository_paths("tests")
    map_.generated = fields.repository_paths("generated")
    if any(entry.key == "never-run" for entry in document.entries):
        map_.never_run = fields.repository_paths("never-run")
    map_.mentions += fields.mentions
    _refuse_lost_marks(document, map_)
    body = sections(document, _SECTIONS)
    map_.regions = outline.regions(document, body["regions"])
    map_.courses = outline.courses(document, body["suggested courses"], map_.regions, slugs)
    map_.intro = text_of(body[""])
    map_.environment = text_of(body["environment"])
    map_.corpus = text_of(body["corpus"])
    map_.mistakes = text_of(body["mistakes agents make here"])
    return map_


def _format_is_known(document: Document) -> bool:
    for entry in document.entries:
        value = unquote(entry.value).removesuffix(".0")
        if entry.key != "format" or value in ("", str(FORMAT)):
            continue
        if re.fullmatch(r"[1-9][\d.]*", value):
            # What looks like a fault to this version may be right in that one.
            document.problems.clear()
            document.error(
                entry.line,
                f"This map is in format {value}, and this version of Rolling Start reads format "
                f"{FORMAT}. Update the `rolling` plugin.",
            )
            return False
        document.error(entry.line, f"`format` is a whole number, such as {FORMAT}.")
    return True


def _read_commands(fields: Fields, map_: Map) -> None:
    map_.commands = {key: shell for key, (shell, _) in fields.pairs("commands").items()}
    map_.operations = {key: shell for key, (shell, _) in fields.pairs("operations").items()}
    map_.destructive = fields.names("destructive", map_.operations, "a key of `operations`")
    map_.also_verify = fields.names("also-verify", map_.commands, "a key of `commands`")
    for key in map_.also_verify:
        if any(includes(map_.commands[key], shell) for shell in map_.destructive_shells):
            message = f"`{key}` is destructive, so `verify` never runs it. Take it out of the list."
            fields.document.warn(fields.line("also-verify"), message, strict=True)
    runners, roots = fields.pairs("runners"), fields.pairs("roots")
    for key, (_, line) in [*runners.items(), *roots.items()]:
        fields.is_known(key, line, map_.commands, "a key of `commands`")
    for key, (value, line) in runners.items():
        runner = RUNNER_ALIASES.get(name_of(value), name_of(value))
        if fields.is_known(runner, line, RUNNERS, "a known runner"):
            map_.runners[key] = runner
    for key, (value, line) in roots.items():
        if (root := fields.path(value, line)) and root != ".":
            map_.roots[key] = root
            map_.mentions.append(Mention("roots", root, line))


def _refuse_lost_marks(document: Document, map_: Map) -> None:
    """A slip anywhere else costs a warning. Here it could cost someone their database."""
    unmarked = map_.operations.keys() - set(map_.destructive)
    advice = "Write `destructive: [name, name]`, unindented, in the frontmatter."
    for top in document.entries:
        if top.key not in KEYS and (_resembles(top.key) or unmarked & _named_by(top)):
            document.problems[:] = [p for p in document.problems if p.line != top.line]
            document.error(top.line, f"`{top.key}` marks no operation as destructive. {advice}")
        for entry in top.children:
            value = entry.value.lower()
            if _resembles(entry.key) and (unmarked & _named_by(entry) or value in ("true", "yes")):
                document.error(entry.line, f"`{entry.key}` is indented under `{top.key}`. {advice}")
    for number, text in enumerate(document.body, document.body_line):
        if text.startswith("destructive:") and unmarked & set(re.findall(r"[\w:-]+", text)):
            document.error(number, f"`destructive` is below the closing `---`. {advice}")


def _resembles(key: str) -> bool:
    return "destruct" in key or bool(nearest(key, ["destructive"]) and key != "description")


def _named_by(entry: Node) -> set[str]:
    values = [split_list(one.value, commas=True) or [] for one in (entry, *entry.children)]
    return {name_of(unquote(value)) for some in values for value in some}
