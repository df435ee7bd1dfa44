"""`rolling-map check`: every fault in a map, for a person or for GitHub Actions."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from rolling.authoring import checking
from rolling.authoring.checking import Report, repair
from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git import remotes
from rolling.git.repo import Repo
from rolling.maps import plugins, resolver
from rolling.maps.model import Problem
from rolling.system import folders
from rolling.text import counted


def do_check(args: argparse.Namespace) -> Reply:
    if args.folder and not args.folder.is_dir():
        raise Refusal(f"{args.folder} is not a folder.", "Name the folder that holds map.md.")
    repo = None if args.format_only else Repo.find()
    folder = args.folder.resolve() if args.folder else resolver.require(repo or Repo.find())
    report = checking.check(folder, repo)
    fixed = _fix(report) if args.fix else []
    if fixed:
        report = checking.check(folder, repo)
    lines = [f"{one['file']}: `{one['old']}` is now `{one['new']}`" for one in fixed]
    lines += [f"{_shown(p.file)}:{p.line}: {p.level}: {p.message}" for p in report.problems]
    if os.environ.get("GITHUB_ACTIONS") == "true" and not args.json:
        lines += map(_annotation, report.problems)
    notes = _notes(report, repo)
    problems = [
        {"file": _shown(p.file), "line": p.line, "level": p.level, "message": p.message}
        for p in report.problems
    ]
    errors = sum(problem.error for problem in report.problems)
    summary = (
        f"{report.map.name}: {counted(len(report.map.lessons), 'lesson')}, "
        f"{counted(len(report.map.tasks), 'task')}, {counted(errors, 'error')}, "
        f"{counted(len(problems) - errors, 'warning')}."
    )
    data = {"folder": str(folder), "problems": problems, "fixed": fixed, "notes": notes}
    return Reply("\n".join([*lines, summary, *notes]), data, ok=not errors)


def _fix(report: Report) -> list[dict[str, str]]:
    installed = Path(folders.plugins(), "cache").resolve() in report.map.folder.resolve().parents
    if report.renames and installed:
        raise Refusal(
            "This map is an installed plugin's, and its next update would undo any edit.",
            "Run `rolling-map adopt` first, or name the folder of the plugin's source.",
        )
    repair(report)
    return [
        {"file": _shown(file), "old": old, "new": new}
        for file, renames in report.renames.items()
        for old, new in renames.items()
    ]


def _notes(report: Report, repo: Repo | None) -> list[str]:
    if repo is None:
        return ["Pointers and commits were not checked."]
    plugin = plugins.plugin_at(report.map.folder)
    if plugin and not plugin.serves(remotes.addresses(repo)):
        return [
            f"This map is for {plugin.repo}, which is not a remote of this clone. "
            "To check it without that repository, add --format-only."
        ]
    behind = plugin and resolver.behind(repo, plugin)
    return [behind] if behind else []


def _shown(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _annotation(problem: Problem) -> str:
    file = os.path.relpath(problem.file, os.path.realpath(os.environ.get("GITHUB_WORKSPACE", ".")))
    place = f"file={_escaped(file, ':,')},line={problem.line}"
    return f"::{problem.level} {place}::{_escaped(problem.message)}"


def _escaped(text: str, more: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in "%\r\n" + more else char for char in text)
