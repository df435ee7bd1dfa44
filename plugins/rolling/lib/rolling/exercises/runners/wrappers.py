"""Finding the test runner behind a command's package scripts and make targets."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rolling.exercises.model import Command

_RUNNERS = {
    "pytest": r"py\.?test(-3)?",
    "unittest": r"-m ?unittest|manage\.py test",
    "vitest": r"vitest(\.mjs)?",
    "jest": r"jest(\.js)?",
    "node:test": r"(node|tsx) (.* )?--test",
    "go": r"go test",
    "cargo": r"cargo (\+\S+ )?test",
}
_MANAGERS = {"npm", "pnpm", "yarn", "bun", "turbo"}
_FOLDER_FLAGS = {"-C", "--dir", "--prefix", "--cwd", "--directory"}
_WORKSPACE_FLAGS = {"--filter", "-F", "--workspace", "-w", "workspace"}


@dataclass
class Launch:
    """How a command comes to start its runner."""

    runner: str | None
    words: list[str]  # of the simple command that starts it
    folder: str  # where that runs
    reached: bool  # arguments given to the whole command arrive there
    dashes: tuple[str, ...] = ()  # a `--` for each wrapper that would keep them for itself
    seen: bool = True  # false when the runner is only the author's word


def trace(root: Path, command: Command) -> Launch:
    found = _follow(root, "", command.shell, command.root, depth=4)
    if not found or command.runner not in (None, found.runner):
        last = steps(command.shell)[-1]
        found = Launch(command.runner, last, "", "make" not in last, _dashes(last), seen=False)
    return replace(found, folder=_join(command.root or found.folder))


def detect(root: Path, command: Command) -> str | None:
    return command.runner or trace(root, command).runner


def steps(shell: str) -> list[list[str]]:
    """The words of each simple command. They are only looked at, never run."""
    bare = re.sub(r"\d?>&\d|\d?>>? ?[^\s;&|]+", "", shell).strip("; \t\n")
    found: list[list[str]] = [[]]
    for word in re.findall(r"""(?:\$\(.*?\)|"[^"]*"|'[^']*'|[^\s;&|()])+|[;&|()\n]+""", bare):
        if word[0] in ";&|()\n":
            found.append([])
        else:
            found[-1].append(re.sub("[\"']", "", word))
    return found


def _follow(root: Path, folder: str, shell: str, hint: str, depth: int) -> Launch | None:
    commands = steps(shell)
    for words in commands if depth else []:
        if words[:1] == ["cd"]:
            folder = _join(folder, *words[1:2])
        if {"cd", "echo", "install"} & set(words):
            continue
        here = _folder(root, folder, words)
        reached = "$@" in words or words is commands[-1]
        for place, script in _scripts(root, here, hint, words):
            if inner := _follow(root, place, script, hint, depth - 1):
                reached = reached and inner.reached and "make" not in words
                return replace(inner, reached=reached, dashes=_dashes(words) + inner.dashes)
        for runner, pattern in _RUNNERS.items():
            if re.search(rf"(^|[ /])({pattern})( |$)", " ".join(words)):
                return Launch(runner, words, here, reached, _dashes(words))
    return None


def _dashes(words: list[str]) -> tuple[str, ...]:
    return ("--",) if {"npm", "turbo"} & set(words) and not {"--", "$@"} & set(words) else ()


def _folder(root: Path, folder: str, words: list[str]) -> str:
    """Where a wrapper's flags make it run."""
    parts = [part for word in words for part in word.split("=", 1)]
    for flag, value in zip(parts, parts[1:]):
        if flag in _FOLDER_FLAGS:
            return _join(folder, value)
        if flag in _WORKSPACE_FLAGS and _MANAGERS & set(words):
            for place in _workspaces(root):
                name = str(_package(root / place).get("name"))
                if _join(value.removesuffix("...")) in (place, name, name.split("/")[-1]):
                    return place
    return folder


def _scripts(root: Path, folder: str, hint: str, words: list[str]) -> list[tuple[str, str]]:
    """The shell texts that these words may call, each with its folder."""
    if "make" in words:
        return [(folder, _recipes(root / folder, words))]
    if not _MANAGERS & set(words):
        return []
    found = []
    # Turbo runs the workspaces' scripts, never the one at the root that calls it.
    for place in [hint or folder] if "turbo" in words else [folder, hint or folder]:
        scripts = _package(root / place).get("scripts") or {}
        for word in [word for word in words if word in scripts][:1]:
            rest = [extra for extra in words[words.index(word) + 1 :] if extra != "--"]
            found.append((place, f"{scripts[word]} {shlex.join(rest)}"))
    return found


def _recipes(folder: Path, words: list[str]) -> str:
    """What the named targets and their prerequisites run, with plain variables filled in."""
    text = "".join(read(folder / name) for name in ("GNUmakefile", "Makefile", "makefile"))
    text = text.replace("\\\n", " ")
    values: dict[str, str] = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]*=[ \t]*(.*)", text))
    text = re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1]) or use[1], text)
    rules = re.findall(r"(?m)^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n\t.*)*)", text)
    needed = {n for names, needs, _ in rules if {*names.split()} & {*words} for n in needs.split()}
    recipes = (recipe for names, _, recipe in rules if {*names.split()} & {*words, *needed})
    return re.sub(r"\n\t[@+-]*", "\n", "".join(recipes))


def _workspaces(root: Path) -> list[str]:
    found = (
        file.parent for depth in (1, 2, 3) for file in root.glob("*/" * depth + "package.json")
    )
    return [str(path.relative_to(root)) for path in found if "node_modules" not in path.parts]


def _package(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read(folder / "package.json")))
    except (ValueError, TypeError):
        return {}


def _join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join("", *parts))
    return "" if joined == "." else joined


def read(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
