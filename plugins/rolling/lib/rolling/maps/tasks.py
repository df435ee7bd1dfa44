"""Reads one task."""

from __future__ import annotations

import os
from pathlib import Path

from rolling.maps import bounds
from rolling.maps.fields import Fields
from rolling.maps.frontmatter import Document
from rolling.maps.model import RUNGS, Call, Map, Mention, Mode, Rung, Task
from rolling.maps.sections import UNNAMED, sections, text_of
from rolling.maps.tutor_notes import split_notes
from rolling.text import joined

KEYS = (
    "lesson",
    "mode",
    "fix",
    "rebuild",
    "rung",
    "starter",
    "scope",
    "scaffold",
    "setup",
    "reference-setup",
    "verify",
    "held",
    "held-verify",
    "expect-fail-on-base",
)
_SECRET_SECTIONS = ("source", "for the tutor")
_SECTIONS = ("brief", "situation", *_SECRET_SECTIONS)


def task_from(document: Document, map_: Map, folder_lesson: str | None) -> Task:
    """Read a task, and record its faults in the document.

    `folder_lesson` is the lesson in whose folder the file lies, if it lies in one.
    """
    fields = Fields(document, KEYS)
    fix = _fix(fields)
    rung = fields.member("rung", Rung)
    an_operation = "a key of the map's `operations`"
    task = Task(
        slug=document.file.stem,
        lesson=_lesson(fields, map_, folder_lesson),
        file=document.file,
        mode=fields.member("mode", Mode),
        fix=fix,
        rebuild=_function_to_rebuild(fields, fix, rung),
        rung=rung,
        starter=_starter(fields, map_.folder),
        scope=fields.repository_paths("scope"),
        scaffold=fields.repository_paths("scaffold"),
        setup=fields.names("setup", map_.operations, an_operation),
        reference_setup=fields.names("reference-setup", map_.operations, an_operation),
        verify=fields.calls("verify", map_),
        held=fields.repository_paths("held"),
        held_verify=fields.calls("held-verify", map_),
        mentions=fields.mentions,
    )
    task.expect_fail = _expected_failures(fields, task)
    _take_mode_from_rung(fields, task)
    _read_body(document, task)
    return task


def split_function(pointer: str) -> tuple[str, str]:
    """Return the path and the symbol of `path#Owner.name`, or of `path::Owner::name()`."""
    path, _, symbol = pointer.replace("::", "#").partition("#")
    return path.strip(), symbol.strip().removesuffix("()").replace("#", ".")


def _fix(fields: Fields) -> str | None:
    commits = fields.commits("fix")
    if len(commits) > 1:
        fields.error(fields.line("fix"), "A task has one `fix`. Make a task for each commit.")
    return commits[0] if commits else None


def _lesson(fields: Fields, map_: Map, folder_lesson: str | None) -> str:
    if folder_lesson is None:
        fields.require("lesson")
    named = fields.choice("lesson", map_.lessons, "a lesson of this map")
    if not named:
        return folder_lesson or ""
    if folder_lesson and named != folder_lesson:
        message = f"This task is in the folder of `{folder_lesson}`, but its `lesson` is `{named}`."
        fields.error(fields.line("lesson"), message)
    return named


def _function_to_rebuild(fields: Fields, fix: str | None, rung: Rung | None) -> str | None:
    """Return the task's `rebuild` as PATH#SYMBOL, if it has a valid one."""
    value = fields.text("rebuild").strip("`")
    if not value:
        return None
    line = fields.line("rebuild")
    if fix:
        fields.error(line, "A task has a `fix` or a `rebuild`. Make a task for each.")
        return None
    if rung in (Rung.REVIEW, Rung.ARCHITECT):
        fields.error(line, "A `rebuild` is a change to write, so it cannot be at that `rung`.")
        return None
    file, symbol = split_function(value)
    if not file or not symbol:
        fields.error(line, f"`{value}` is not a function. Give it as PATH#NAME.")
        return None
    path = fields.path(file, line)
    if not path:
        return None
    fields.mentions.append(Mention("rebuild", path, line))
    return f"{path}#{symbol}"


def _starter(fields: Fields, map_folder: Path) -> Path | None:
    value = fields.text("starter")
    if not value:
        return None
    line = fields.line("starter")
    path = fields.path(value, line, inside="the map")
    if not path:
        return None
    fault = _starter_fault(map_folder, path)
    if fault:
        fields.error(line, f"{fault}. A starter is a folder of files inside the map.")
        return None
    return map_folder / path


def _starter_fault(map_folder: Path, path: str) -> str | None:
    """Return why a path cannot be a starter, or None if it can."""
    reason = bounds.escape_reason(map_folder, path)
    if reason:
        return f"`{path}` {reason}"
    starter = map_folder / path
    if not os.path.isdir(starter) or os.path.samefile(starter, map_folder):
        return f"`{path}` is not a folder in the map"
    for file in starter.rglob("*"):
        relative = str(file.relative_to(map_folder))
        reason = bounds.escape_reason(map_folder, relative)
        if reason:
            return f"`{relative}` {reason}"
    return None


def _expected_failures(fields: Fields, task: Task) -> list[Call]:
    """Return the checks that `expect-fail-on-base` repeats. A key alone means all of its checks."""
    checks_by_key = {"verify": task.verify, "held-verify": task.held_verify}
    expected = []
    for words, line in fields.words("expect-fail-on-base"):
        key, *call_words = words
        checks = checks_by_key.get(key.lower(), [])
        if call_words:
            command, *arguments = call_words
            repeated = Call(command.lower(), tuple(arguments))
            checks = [check for check in checks if check == repeated]
        if not checks:
            fields.error(
                line,
                "`expect-fail-on-base` must repeat one of this task's checks: `verify` or "
                "`held-verify`, then the same words as on that line.",
            )
        expected += checks
    return expected


def _take_mode_from_rung(fields: Fields, task: Task) -> None:
    """Give a task its rung's mode. If it names the other mode, record an error."""
    if not task.rung:
        return
    if not task.mode:
        task.mode = task.rung.mode
    elif task.mode is not task.rung.mode:
        rungs = ", ".join(RUNGS[task.mode])
        fields.error(fields.line("rung"), f"The rungs of `{task.mode}` mode are: {rungs}.")


def _read_body(document: Document, task: Task) -> None:
    body = sections(document, _SECTIONS, secret=_SECRET_SECTIONS)
    brief = body["brief"] + body["situation"]
    other_text = body[UNNAMED]
    # Text under no heading is the brief only if there is no other: it may be the author's notes.
    has_other_sections = any(line.level > 1 for line in other_text)
    if not brief and not has_other_sections:
        brief = other_text
        other_text = []
    shown, notes = split_notes(brief)
    task.brief = text_of(shown)
    task.source = joined(
        text_of(body["source"]), text_of(body["for the tutor"]), text_of(notes), text_of(other_text)
    )
    if document.readable and not (task.brief or task.fix or task.rebuild):
        message = "The task has neither a `fix` nor a `## Brief` or `## Situation`."
        document.warn(document.body_line, message, strict=True)
