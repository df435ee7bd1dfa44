"""Following a command through package scripts and make or just recipes, to what it really runs."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.paths import join_path
from rolling.shell.commands import FOLDER_OPTIONS, PACKAGE_MANAGERS, WORKSPACE_OPTIONS
from rolling.shell.lexer import Lexer

# pnpm says so, and succeeds, when its filter or its script matches nothing.
RAN_NOTHING = r"No projects matched the filters|None of the selected packages has"
# And make says so when a file or a folder has the name of a target that is not phony.
UP_TO_DATE = r"make\S*: (\S+ is up to date|Nothing to be done for \S+)\.\Z"

_RECIPES = {
    **dict.fromkeys(("GNUmakefile", "makefile", "Makefile"), "make"),
    **dict.fromkeys(("justfile", "Justfile", ".justfile"), "just"),
}
_RULE = re.compile(r"(?m)^(\w[^:=\n]*):(?![:=])([^\n#=]*).*((?:\n+[ \t].*)*)")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_MONOREPOS = {"turbo", "nx", "lerna"}
_CALLERS = {*PACKAGE_MANAGERS, *_MONOREPOS, "make", "just", "run-s", "run-p", "npm-run-all"}
_SHELLS = {"sh", "bash", "exec", "env"}
_CALLS_A_PROGRAM = {"exec", "dlx", "install", "x"}
SESSIONS = {"tox", "nox"}  # each runs commands in an environment of its own making
ARGUMENTS = re.compile(r"\$\{?[@*](?::-(.*?))?\}?")  # a word that stands for them, or their default
_IN_WORKSPACES = {*_MONOREPOS, "-r", "--recursive", "--workspaces", "foreach"}


@dataclass(frozen=True)
class Script:
    name: str
    folder: str
    tool: str
    call: str  # as typed at the repository's root
    parts: tuple[str, ...]  # each runs in a shell of its own
    body: str = ""  # the part that is handed the script's arguments, if one is


@dataclass
class Step:
    """A simple command that calls no script."""

    words: list[str]
    folder: str
    reached: bool  # arguments given to the whole command arrive here
    dashes: tuple[str, ...] = ()  # a `--` for each wrapper that would keep them for itself
    script: Script | None = None  # the one that spells it out
    text: str = ""
    through: tuple[str, ...] = ()  # the words of its callers, and then its own


class Scripts:
    def __init__(self, root: Path, packages: Sequence[str] = (), *, deep: bool = False) -> None:
        """`packages` are the folders that a call into every workspace is followed to.

        If `deep`, a step that starts a shell script or a session is followed by the steps in that.
        """
        self.root, self.packages, self._deep = root, packages, deep
        self._found: dict[str, list[Script]] = {}

    def at(self, folder: str) -> list[Script]:
        if folder not in self._found:
            self._found[folder] = [*self._recipes(folder), *self._package_scripts(folder)]
        return self._found[folder]

    def steps(self, shell: str) -> list[Step]:
        return list(self._follow(shell, Step([], "", reached=True), set()))

    def package(self, folder: str) -> dict[str, Any]:
        return json_objects.parse(text_in(self.root, join_path(folder, "package.json")))

    def manager(self, folder: str) -> str:
        """The package manager that the nearest lockfile or declaration names."""
        named = [tool for lock, tool in _LOCKS.items() if (self.root / folder / lock).exists()]
        named += re.findall(r"^(p?npm|yarn|bun)@", str(self.package(folder).get("packageManager")))
        parent = posixpath.dirname(folder)
        return named[0] if named else self.manager(parent) if parent != folder else "npm"

    def manager_in(self, folder: str) -> str:
        """The words that make the package manager work in `folder`."""
        tool, name = self.manager(folder), self.package(folder).get("name")
        if not folder:
            return tool
        if tool == "pnpm" and name and (self.root / "pnpm-workspace.yaml").exists():
            return f"pnpm --filter {shlex.quote(str(name))}"
        flag = {"npm": "--prefix ", "pnpm": "--dir "}.get(tool, "--cwd=")
        return f"{tool} {flag}{shlex.quote(folder)}"

    def _follow(self, shell: str, caller: Step, seen: set[object]) -> Iterator[Step]:
        simples, folder = Lexer(shell.strip("; \t\n")).found, caller.folder
        for simple in (simple for simple in simples if simple.words):
            words = simple.words
            if words[0] == "cd":
                folder = folder if "$" in "".join(words) else join_path(folder, *words[1:2])
                continue
            placed = any(map(ARGUMENTS.fullmatch, words))
            last = simple is simples[-1] or placed
            keeps = {"npm", "turbo", *SESSIONS} & set(words) and not ("--" in words or placed)
            step = Step(
                words,
                self._folder(folder, words),
                caller.reached and last and "make" not in words,
                caller.dashes + ("--",) * bool(keeps),
                caller.script,
                " < ".join([spelt(words), *map(shlex.quote, simple.inputs)]),
                (*caller.through, *words),
            )
            called = self._called(step, seen)
            seen.update(called)
            if not called:
                yield step
            text = self._deep and not called and (self._file(step) or self._session(step))
            if text and text not in seen:
                seen.add(text)
                # The last `:` keeps arguments from a command that does not ask for them.
                yield from self._follow(f"{text}\n:", step, seen)
            for script in called:
                rest = [word for word in words[words.index(script.name) + 1 :] if word != "--"]
                for part in script.parts:
                    main = part == script.body
                    reached = step.reached and main
                    inner = replace(step, folder=script.folder, reached=reached, script=script)
                    yield from self._follow(f"{part} {spelt(rest * main)}", inner, seen)

    def _file(self, step: Step) -> str:
        """The shell script that it starts, unless what that does depends on its arguments."""
        path = next((w for w in step.words if "=" not in w and w not in _SHELLS), "")
        text = (
            text_in(self.root, join_path(step.folder, path)) if re.search(r"/|\.sh$", path) else ""
        )
        if not (path.endswith(".sh") or re.match(r"#!.*sh\b", text)):
            return ""
        text = re.sub(r"\$\(dirname [^)]*\)", lambda _: posixpath.dirname(path) or ".", text)
        return "" if re.search(r"\$\{?[1-9]|\bshift\b", text) else text

    def _session(self, step: Step) -> str:
        """What tox or nox runs, as shell."""
        chosen = re.search(r" (?:-e|-s|--sessions?)[ =]?([\w.]+)", step.text)
        name = re.escape(chosen[1]) if chosen else "(?!)"
        if "tox" in step.words:
            text = text_in(self.root, join_path(step.folder, "tox.ini"))
            commands = r"\]\n(?:(?!\[).*\n)*?commands *=(.*(?:\n[ \t].*)*)"
            found = re.findall(rf"\[testenv:{name}{commands}", text)
            found += re.findall(rf"\[testenv{commands}", text)
            return re.sub(r"\{posargs:?((?:\{.*?\}|[^{}])*)\}", r'"${@:-\1}"', "".join(found[:1]))
        text = (
            text_in(self.root, join_path(step.folder, "noxfile.py")) if "nox" in step.words else ""
        )
        text = "".join(re.findall(rf"(?m)^def {name}\(.*(?:\n(?:[ \t)].*)?)*", text)) or text
        text = re.sub(
            r"posargs(?: or [\[(](.*?)[\])])?",
            lambda use: '"${@:-' + re.sub("[\"',]", "", use[1] or "") + '}"',
            text,
        )
        calls = re.findall(r"\.run\(((?:[^()]|\([^()]*\))*)\)", text)
        return "\n".join(" ".join(re.findall(r"\"[^\"]*\"|'[^']*'", call)) for call in calls)

    def _called(self, step: Step, seen: set[object]) -> list[Script]:
        words = step.words
        tool = next((word for word in words if word in _CALLERS), None)
        if not tool or words[0] == "echo" or _CALLS_A_PROGRAM & {*words[words.index(tool) :]}:
            return []

        def named(folder: str) -> list[Script]:
            known = {s.name: s for s in self.at(folder) if _family(s.tool) == _family(tool)}
            found = [known[word] for word in words[words.index(tool) + 1 :] if word in known]
            return [s for s in (found[:1] if tool in PACKAGE_MANAGERS else found) if s not in seen]

        filtered = any(word.partition("=")[0] in ("-F", "--filter") for word in words)
        everywhere = _IN_WORKSPACES & set(words) and not (filtered and step.folder)
        here = [] if everywhere else named(step.folder)
        return here or [script for folder in self.packages for script in named(folder)]

    def _folder(self, folder: str, words: list[str]) -> str:
        """Where a wrapper's flags make it run."""
        parts = [part for word in words for part in word.split("=", 1)]
        for flag, value in zip(parts, parts[1:]):
            if flag in FOLDER_OPTIONS.split():
                return join_path(folder, value)
            if flag in ("-w", *WORKSPACE_OPTIONS.split()) and _CALLERS & set(words):
                for place, name in self._workspaces.items():
                    if join_path(value.removesuffix("...")) in (place, name, name.split("/")[-1]):
                        return place
        return folder

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        files = (file for n in (1, 2, 3) for file in self.root.glob("*/" * n + "package.json"))
        found = (file.parent.relative_to(self.root).as_posix() for file in files)
        places = [*self.packages, *(place for place in found if "node_modules" not in place)]
        return {place: str(self.package(place).get("name")) for place in places}

    def _recipes(self, folder: str) -> Iterator[Script]:
        parts: dict[tuple[str, str], list[str]] = {}
        for file, tool in _RECIPES.items():
            text = _with_variables(text_in(self.root, join_path(folder, file)).replace("\\\n", " "))
            for names, needs, recipe in _RULE.findall(text):
                lines = [f"{tool} {need}" for need in needs.split()]
                lines += re.findall(r"\n[ \t]+[@+-]*(.*)", recipe)
                for name in names.split()[: 1 if tool == "just" else None]:  # then its parameters
                    parts.setdefault((tool, name), []).extend(lines)
        for (tool, name), lines in parts.items():
            yield Script(name, folder, tool, in_folder(folder, f"{tool} {name}"), tuple(lines))

    def _package_scripts(self, folder: str) -> Iterator[Script]:
        bodies = self.package(folder).get("scripts")
        if not isinstance(bodies, dict):
            return
        tool, start = self.manager(folder), self.manager_in(folder)
        for name, body in bodies.items():
            # `pretest` runs with `test`, and is where a database is often reset.
            parts = (str(bodies.get(stage + name, "")) for stage in ("pre", "", "post"))
            verb = name if ":" in name and tool == "pnpm" else f"run {name}"
            yield Script(name, folder, tool, f"{start} {verb}", (*filter(None, parts),), str(body))


def _family(tool: str) -> str:
    return tool if tool in _RECIPES.values() else "npm"


def _with_variables(makefile: str) -> str:
    values = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]*=[ \t]*(.*)", makefile))}
    for _ in range(2):  # one variable is often built from another
        makefile = re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1], use[0]), makefile)
    return makefile


def spelt(words: Sequence[str]) -> str:
    """Words as shell again, with their assignments, variables and wildcards still at work."""

    def quoted(word: str) -> str:
        value = re.sub(r"\A\w+=", "", word)
        name = word.removesuffix(value)
        if re.fullmatch(r"[\w@%+=:,./*~-]+", value):
            return word
        return name + (f'"{value}"' if "$" in value and '"' not in value else shlex.quote(value))

    return " ".join(map(quoted, words))


def in_folder(folder: str, shell: str) -> str:
    return f"cd {shlex.quote(folder)} && {shell}" if folder else shell


def text_in(root: Path, path: str) -> str:
    """Empty for a file that is absent, and for a link that leads out of the project."""
    file = root / path
    ours = file.is_file() and file.resolve().is_relative_to(root.resolve())
    return file.read_text("utf-8-sig", "replace") if ours else ""
