"""Follows a command through package scripts and make or just recipes, to what it really runs."""

from __future__ import annotations

import os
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
from rolling.shell.invocation import FOLDER_OPTIONS, PACKAGE_MANAGERS, WORKSPACE_OPTIONS
from rolling.shell.lexer import Lexer, SimpleCommand
from rolling.shell.recipes import JUSTFILES, MAKEFILES, nox_shell, recipes, tox_shell

# pnpm prints this, and succeeds, when its filter or its script matches nothing.
RAN_NOTHING = r"No projects matched the filters|None of the selected packages has"
# make prints this when a file or a folder has the name of a target that is not phony.
UP_TO_DATE = r"make\S*: (\S+ is up to date|Nothing to be done for \S+)\.\Z"
SESSION_RUNNERS = {"tox", "nox"}  # Each runs commands in a virtual environment that it creates.
# A word that stands for a script's arguments: `$@`, `$*`, or `${@:-tests}` with a default.
ARGUMENTS = re.compile(r"\$\{?[@*](?::-(.*?))?\}?")
SCRIPT_PATH = r"/|\.sh$"  # A program named like this may be a file in the project.

_RECIPE_FILES = {"make": MAKEFILES, "just": JUSTFILES}
_LOCKFILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_MONOREPO_TOOLS = {"turbo", "nx", "lerna"}
_SCRIPT_RUNNERS = {*PACKAGE_MANAGERS, *_MONOREPO_TOOLS, *_RECIPE_FILES}
_SCRIPT_RUNNERS |= {"run-s", "run-p", "npm-run-all"}
_LAUNCHERS = {"sh", "bash", "exec", "env"}
_NON_SCRIPT_VERBS = {"exec", "dlx", "install", "x"}  # What follows is a program or a package.
_EVERY_WORKSPACE = {*_MONOREPO_TOOLS, "-r", "--recursive", "--workspaces", "foreach"}
_NEED_DASHES = {"npm", "turbo", *SESSION_RUNNERS}  # These pass on only the arguments after a `--`.
_WORKSPACE_MANIFESTS = ("*/package.json", "*/*/package.json", "*/*/*/package.json")
_DIRNAME_CALL = r"\$\(dirname [^)]*\)"  # As in `cd "$(dirname "$0")"`.
_NUMBERED_ARGUMENT_USE = r"\$\{?[1-9]|\bshift\b"  # `$1`, `${2}` or `shift`.
_NEEDS_NO_QUOTES = r"[\w@%+=:,./*~-]+"


@dataclass(frozen=True)
class Script:
    """A script in a package.json, or a recipe for make or just."""

    name: str
    folder: str
    tool: str
    call: str  # The command that runs it from the repository's root.
    parts: tuple[str, ...]  # Each runs in a shell of its own.
    body: str = ""  # The part that is handed the script's arguments, if one is.


@dataclass
class Step:
    """A simple command that calls no script."""

    words: list[str]
    folder: str
    gets_arguments: bool  # Whether arguments appended to the top-level command reach this step.
    # One `--` for each wrapper that would otherwise consume those arguments.
    dashes: tuple[str, ...] = ()
    script: Script | None = None  # The script in which it is written.
    text: str = ""
    call_chain: tuple[str, ...] = ()  # The words of its callers, and then its own.


class Scripts:
    """The scripts of a project, each folder's read when it is first needed."""

    def __init__(self, root: Path, packages: Sequence[str] = (), *, deep: bool = False) -> None:
        """Take in `packages` the folders that a command for all workspaces expands to.

        If `deep`, a step that starts a shell script, tox or nox is followed by the steps in that.
        """
        self.root = root
        self.packages = packages
        self._deep = deep
        self._by_folder: dict[str, list[Script]] = {}

    def at(self, folder: str) -> list[Script]:
        """Return the scripts that a folder defines."""
        if folder not in self._by_folder:
            self._by_folder[folder] = [*self._recipes(folder), *self._package_scripts(folder)]
        return self._by_folder[folder]

    def steps(self, shell: str) -> list[Step]:
        """Return the steps that the command line `shell` expands to, when run from the root."""
        return list(self._follow(shell, Step([], "", gets_arguments=True), set()))

    def package(self, folder: str) -> dict[str, Any]:
        """Return the contents of a folder's package.json, which are empty if it has none."""
        return json_objects.parse(read_project_file(self.root, join_path(folder, "package.json")))

    def manager(self, folder: str) -> str:
        """Return the package manager that the nearest lockfile or declaration names."""
        for lockfile, tool in _LOCKFILES.items():
            if (self.root / folder / lockfile).exists():
                return tool
        declared = re.match(r"(p?npm|yarn|bun)@", str(self.package(folder).get("packageManager")))
        if declared:
            return declared[1]
        parent = posixpath.dirname(folder)
        return "npm" if parent == folder else self.manager(parent)

    def manager_in(self, folder: str) -> str:
        """Return the command prefix that makes the package manager work in `folder`."""
        tool = self.manager(folder)
        if not folder:
            return tool
        name = self.package(folder).get("name")
        if tool == "pnpm" and name and (self.root / "pnpm-workspace.yaml").exists():
            return f"pnpm --filter {shlex.quote(str(name))}"
        option = {"npm": "--prefix ", "pnpm": "--dir "}.get(tool, "--cwd=")
        return f"{tool} {option}{shlex.quote(folder)}"

    def _follow(self, shell: str, caller: Step, seen: set[Script | str]) -> Iterator[Step]:
        """Yield the steps of `shell`. `seen` has the scripts and texts that were followed."""
        folder = caller.folder
        simple_commands = Lexer(shell.strip("; \t\n")).found
        for simple in simple_commands:
            if not simple.words:
                continue
            if simple.words[0] == "cd":
                folder = _folder_after_cd(folder, simple.words)
                continue
            step = self._step(simple, folder, caller, is_last=simple is simple_commands[-1])
            called = self._called_scripts(step, seen)
            seen.update(called)
            for script in called:
                yield from self._follow_script(script, step, seen)
            if not called:
                yield step
                if self._deep:
                    yield from self._follow_program(step, seen)

    def _step(self, simple: SimpleCommand, folder: str, caller: Step, is_last: bool) -> Step:
        words = simple.words
        asks_for_arguments = any(ARGUMENTS.fullmatch(word) for word in words)
        gets_arguments = caller.gets_arguments and (is_last or asks_for_arguments)
        dashes = caller.dashes
        if _NEED_DASHES.intersection(words) and "--" not in words and not asks_for_arguments:
            dashes += ("--",)
        inputs = [shlex.quote(path) for path in simple.inputs]
        return Step(
            words=words,
            folder=self._working_folder(folder, words),
            gets_arguments=gets_arguments and "make" not in words,
            dashes=dashes,
            script=caller.script,
            text=" < ".join([join_words(words), *inputs]),
            call_chain=(*caller.call_chain, *words),
        )

    def _follow_script(self, script: Script, call: Step, seen: set[Script | str]) -> Iterator[Step]:
        after_name = call.words[call.words.index(script.name) + 1 :]
        arguments = [word for word in after_name if word != "--"]
        for part in script.parts:
            is_body = part == script.body
            reached = call.gets_arguments and is_body
            caller = replace(call, folder=script.folder, gets_arguments=reached, script=script)
            passed_on = join_words(arguments) if is_body else ""
            yield from self._follow(f"{part} {passed_on}", caller, seen)

    def _follow_program(self, step: Step, seen: set[Script | str]) -> Iterator[Step]:
        """Yield the steps of the shell script, or of the tox or nox session, that a step starts."""
        shell = self._shell_script(step) or self._session_shell(step)
        if shell and shell not in seen:
            seen.add(shell)
            # End with the no-op `:`, so that arguments are not appended to the script's last
            # command.
            yield from self._follow(f"{shell}\n:", step, seen)

    def _shell_script(self, step: Step) -> str:
        """Return the shell script that a step starts, unless its arguments decide what it does."""
        path = first_program(step.words, _LAUNCHERS)
        if not re.search(SCRIPT_PATH, path):
            return ""
        text = read_project_file(self.root, join_path(step.folder, path))
        if not is_shell_script(path, text):
            return ""
        script_folder = posixpath.dirname(path) or "."
        text = re.sub(_DIRNAME_CALL, lambda _: script_folder, text)
        return "" if re.search(_NUMBERED_ARGUMENT_USE, text) else text

    def _session_shell(self, step: Step) -> str:
        if "tox" in step.words:
            return tox_shell(
                read_project_file(self.root, join_path(step.folder, "tox.ini")), step.text
            )
        if "nox" in step.words:
            return nox_shell(
                read_project_file(self.root, join_path(step.folder, "noxfile.py")), step.text
            )
        return ""

    def _called_scripts(self, step: Step, seen: set[Script | str]) -> list[Script]:
        """Return the scripts that a step calls and that have not been followed yet."""
        words = step.words
        tool = next((word for word in words if word in _SCRIPT_RUNNERS), None)
        if not tool or words[0] == "echo":
            return []
        arguments = words[words.index(tool) + 1 :]
        if _NON_SCRIPT_VERBS.intersection(arguments):
            return []

        def called_in(folder: str) -> list[Script]:
            named = self._named_scripts(folder, tool, arguments)
            return [script for script in named if script not in seen]

        scripts = [] if _runs_in_every_workspace(step) else called_in(step.folder)
        if not scripts:
            for folder in self.packages:
                scripts += called_in(folder)
        return scripts

    def _named_scripts(self, folder: str, tool: str, arguments: list[str]) -> list[Script]:
        family = _family(tool)
        known = {
            script.name: script for script in self.at(folder) if _family(script.tool) == family
        }
        named = [known[word] for word in arguments if word in known]
        if tool in PACKAGE_MANAGERS:
            del named[1:]  # A package manager runs one script, and the rest are its arguments.
        return named

    def _working_folder(self, folder: str, words: list[str]) -> str:
        """Return where a command runs, once options such as `-C` or `--filter` have moved it."""
        parts = []
        for word in words:
            parts += word.split("=", 1)
        for option, value in zip(parts, parts[1:]):
            if option in FOLDER_OPTIONS.split():
                return join_path(folder, value)
            names_a_workspace = option == "-w" or option in WORKSPACE_OPTIONS.split()
            if names_a_workspace and _SCRIPT_RUNNERS.intersection(words):
                workspace = self._find_workspace(value)
                if workspace is not None:
                    return workspace
        return folder

    def _find_workspace(self, selector: str) -> str | None:
        """Return the folder of the workspace that is selected by its folder or its name."""
        wanted = join_path(selector.removesuffix("..."))  # pnpm's `web...` adds its dependencies.
        for folder, name in self._workspace_names.items():
            unscoped_name = name.split("/")[-1]
            if wanted in (folder, name, unscoped_name):
                return folder
        return None

    @cached_property
    def _workspace_names(self) -> dict[str, str]:
        """Return the name of the package in each folder that has one."""
        folders = list(self.packages)
        for pattern in _WORKSPACE_MANIFESTS:
            for manifest in self.root.glob(pattern):
                folder = manifest.parent.relative_to(self.root).as_posix()
                if "node_modules" not in folder:
                    folders.append(folder)
        return {folder: str(self.package(folder).get("name")) for folder in folders}

    def _recipes(self, folder: str) -> Iterator[Script]:
        for tool, files in _RECIPE_FILES.items():
            lines_by_name: dict[str, list[str]] = {}
            for file in files:
                for name, lines in recipes(
                    read_project_file(self.root, join_path(folder, file)), tool
                ):
                    lines_by_name.setdefault(name, []).extend(lines)
            for name, lines in lines_by_name.items():
                yield Script(name, folder, tool, in_folder(folder, f"{tool} {name}"), tuple(lines))

    def _package_scripts(self, folder: str) -> Iterator[Script]:
        bodies = self.package(folder).get("scripts")
        if not isinstance(bodies, dict):
            return
        tool = self.manager(folder)
        manager_call = self.manager_in(folder)
        for name, body in bodies.items():
            # `pretest` runs with `test`, and is where a database is often reset.
            stages = [str(bodies.get(prefix + name, "")) for prefix in ("pre", "", "post")]
            parts = tuple(stage for stage in stages if stage)
            verb = name if ":" in name and tool == "pnpm" else f"run {name}"
            yield Script(name, folder, tool, f"{manager_call} {verb}", parts, str(body))


def _folder_after_cd(folder: str, cd_words: list[str]) -> str:
    if any("$" in word for word in cd_words):
        return folder  # We cannot know the variable's value.
    destination = cd_words[1] if len(cd_words) > 1 else ""
    return join_path(folder, destination)


def _runs_in_every_workspace(step: Step) -> bool:
    has_filter = any(word.partition("=")[0] in ("-F", "--filter") for word in step.words)
    if has_filter and step.folder:
        return False
    return not _EVERY_WORKSPACE.isdisjoint(step.words)


def _family(tool: str) -> str:
    """Return "make" or "just", or "npm" for every tool that runs the scripts in a package.json."""
    return tool if tool in _RECIPE_FILES else "npm"


def first_program(words: Sequence[str], launchers: set[str]) -> str:
    """Return the first word that is neither an assignment nor a launcher, or "" if none is."""
    for word in words:
        if "=" not in word and word not in launchers:
            return word
    return ""


def is_shell_script(path: str, text: str) -> bool:
    """Say whether a file is a shell script, by its suffix or its `#!` line."""
    return path.endswith(".sh") or bool(re.match(r"#!.*sh\b", text))


def join_words(words: Sequence[str]) -> str:
    """Join words into a command line, leaving assignments, variables and wildcards unquoted."""
    return " ".join(_quoted(word) for word in words)


def _quoted(word: str) -> str:
    value = re.sub(r"\A\w+=", "", word)
    if re.fullmatch(_NEEDS_NO_QUOTES, value):
        return word
    assignment_prefix = word.removesuffix(value)
    if "$" in value and '"' not in value:
        return f'{assignment_prefix}"{value}"'
    return assignment_prefix + shlex.quote(value)


def in_folder(folder: str, shell: str) -> str:
    """Return a command line that runs `shell` in a folder. The empty folder is the root."""
    return f"cd {shlex.quote(folder)} && {shell}" if folder else shell


def read_project_file(root: Path, path: str) -> str:
    """Return a file's text, or "" if it is absent or is a link that leads out of the project."""
    # This is called for every test file, and `pathlib` would take several times as long.
    file = os.path.join(root, path)
    inside_root = os.path.join(os.path.realpath(root), "")
    if not os.path.isfile(file) or not os.path.realpath(file).startswith(inside_root):
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        return opened.read()
