"""Reads one task."""

from __future__ import annotations

import os
from pathlib import Path

from rolling.maps import bounds
from rolling.maps.fields import Fields
from rolling.maps.frontmatter import Document
from rolling.maps.lessons import without_notes
from rolling.maps.model import RUNGS, Call, Map, Mention, Mode, Rung, Task
from rolling.maps.sections import Line, sections, text_of

KEYS = ("lesson", "mode", "fix", "rebuild", "rung", "starter", "scope", "scaffold", "setup",
        "reference-setup", "verify", "held", "held-verify", "expect-fail-on-base")  # fmt: skip
_SECRET = ("source", "for the tutor")


def task_from(document: Document, map_: Map, implied: str | None) -> Task:
    """`implied` is the lesson in whose folder the file lies, if it lies in one."""
    fields = Fields(document, KEYS)
    fixes = fields.commits("fix")
    if len(fixes) > 1:
        document.error(fields.line("fix"), "A task has one `fix`. Make a task for each commit.")
    operation = "a key of the map's `operations`"
    task = Task(
        slug=document.file.stem,
        lesson=_lesson(fields, map_, implied),
        file=document.file,
        mode=fields.member("mode", Mode),
        fix=fixes[0] if fixes else None,
        rebuild=_function(fields, fixes),
        rung=fields.member("rung", Rung),
        starter=_starter(fields, map_.folder),
        scope=fields.repository_paths("scope"),
        scaffold=fields.repository_paths("scaffold"),
        setup=fields.names("setup", map_.operations, operation),
        reference_setup=fields.names("reference-setup", map_.operations, operation),
        verify=fields.calls("verify", map_),
        held=fields.repository_paths("held"),
        held_verify=fields.calls("held-verify", map_),
        mentions=fields.mentions,
    )
    task.expect_fail = _expected_failures(fields, task)
    if task.rung and task.mode and task.mode is not task.rung.mode:
        rungs = ", ".join(RUNGS[task.mode])
        document.error(fields.line("rung"), f"The rungs of `{task.mode}` mode are: {rungs}.")
    elif task.rung:
        task.mode = task.rung.mode
    _read_body(document, task)
    return task


def _read_body(document: Document, task: Task) -> None:
    body = sections(document, ("brief", "situation", *_SECRET), secret=_SECRET)
    told = body["brief"] + body["situation"]
    # Text under no heading is the brief only if there is no other: it may be the author's notes.
    untitled = not told and not any(line.level > 1 for line in body[""])
    sources: list[Line] = []
    task.brief = text_of(without_notes(body[""] if untitled else told, sources))
    kept = (body["source"], body["for the tutor"], sources, [] if untitled else body[""])
    task.source = "\n\n".join(filter(None, map(text_of, kept)))
    if document.readable and not (task.brief or task.fix or task.rebuild):
        message = "The task has neither a `fix` nor a `## Brief` or `## Situation`."
        document.warn(document.body_line, message, strict=True)


def _lesson(fields: Fields, map_: Map, implied: str | None) -> str:
    if implied is None:
        fields.require("lesson")
    named = fields.choice("lesson", map_.lessons, "a lesson of this map")
    if implied and named and named != implied:
        message = f"This task is in the folder of `{implied}`, but its `lesson` is `{named}`."
        fields.error(fields.line("lesson"), message)
    return named or implied or ""


def _function(fields: Fields, fixes: list[str]) -> str | None:
    value, line = fields.text("rebuild").strip("`"), fields.line("rebuild")
    if not value:
        return None
    file, symbol = split_function(value)
    if fixes:
        fields.error(line, "A task has a `fix` or a `rebuild`. Make a task for each.")
    elif fields.member("rung", Rung) in (Rung.REVIEW, Rung.ARCHITECT):
        fields.error(line, "A `rebuild` is a change to write, so it cannot be at that `rung`.")
    elif not file or not symbol:
        fields.error(line, f"`{value}` is not a function. Give it as PATH#NAME.")
    elif path := fields.path(file, line):
        fields.mentions.append(Mention("rebuild", path, line))
        return f"{path}#{symbol}"
    return None


def split_function(pointer: str) -> tuple[str, str]:
    """The path and the symbol of `path#Owner.name`, in the ways that people type it."""
    path, _, symbol = pointer.replace("::", "#").partition("#")
    return path.strip(), symbol.strip().removesuffix("()").replace("#", ".")


def _expected_failures(fields: Fields, task: Task) -> list[Call]:
    found = []
    lists = {"verify": task.verify, "held-verify": task.held_verify}
    for (kind, *words), line in fields.words("expect-fail-on-base"):
        calls = lists.get(kind.lower(), [])
        if words:
            calls = [call for call in calls if call == Call(words[0].lower(), tuple(words[1:]))]
        if not calls:
            fields.error(
                line,
                "`expect-fail-on-base` must repeat one of this task's checks: `verify` or "
                "`held-verify`, then the same words as on that line.",
            )
        found += calls
    return found


def _starter(fields: Fields, folder: Path) -> Path | None:
    value, line = fields.text("starter"), fields.line("starter")
    path = value and fields.path(value, line, "the map")
    if not path:
        return None
    if fault := _starter_fault(folder, path):
        fields.error(line, f"{fault}. A starter is a folder of files inside the map.")
        return None
    return folder / path


def _starter_fault(folder: Path, path: str) -> str | None:
    if reason := bounds.escape(folder, path):
        return f"`{path}` {reason}"
    if not os.path.isdir(folder / path) or os.path.samefile(folder / path, folder):
        return f"`{path}` is not a folder in the map"
    for inner in (found.relative_to(folder) for found in (folder / path).rglob("*")):
        if reason := bounds.escape(folder, str(inner)):
            return f"`{inner}` {reason}"
    return None
