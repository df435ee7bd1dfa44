"""Follows a command to every step that it may take, through scripts, make and Turborepo.

`shell/scripts.py` does its best with what it cannot follow. Here that is a step with an objection.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rolling import json_objects
from rolling.languages.checkers import launchers
from rolling.languages.checkers.launchers import CheckStep
from rolling.languages.checkers.makefiles import Makefile
from rolling.languages.checkers.tools import HARMLESS_SETTING
from rolling.languages.project import Project
from rolling.paths import folders_above, join_path
from rolling.shell.lexer import Lexer, SimpleCommand
from rolling.shell.scripts import is_shell_script

_COMMENT_LINE = re.compile(r"(?m)^\s*#.*")
_SUBSTITUTION = re.compile(r"[$`]|\(\(")
_ASSIGNMENT = re.compile(r"\w+=")
_SETS_VARIABLES = ("env", "cross-env", "export")
_DOES_NOTHING = re.compile(r"(echo|printf)( .*)?|true|:|set( -[euxo]+| pipefail)+")
_PACKAGE_CALL = re.compile(
    r"(?P<manager>npm|pnpm|yarn|bun)( -s| --silent)?"
    r"( (-C|--dir|--prefix|--cwd)[ =](?P<folder>\S+)| (-F|--filter)[ =](?P<package>\S+)"
    r"| (?P<everywhere>-r|--recursive))?"
    r"(?P<run> run)?( -s| --silent)? (?P<name>\w\S*)(?P<arguments>( .*)?)"
)
# With no `run`, a manager's own verb comes before a script's name. None of its verbs is like this.
_NOT_A_VERB = re.compile(r".*(:|lint|check|type|format|fmt|prettier|style|tsc|test.).*")
_HARMLESS_NPM_FLAGS = ("-s", "--silent", "--quiet", "--if-present")
_MAKE_CALL = re.compile(
    r"make( -s| --silent| -k| --no-print-directory)*( -C (?P<folder>\S+))?"
    r"(?P<targets>( \w[\w./:-]*)+)"
)
_TURBO_CALL = re.compile(
    r"(npx |pnpm (exec )?|yarn )?turbo(?P<run> run)?(?P<tasks>( \w[\w:-]*)+)"
    r"( --continue| --filter=\S+)*"
)
_SCRIPT_CALL = re.compile(r"(?:(?:ba)?sh |(?=\S*/))(\S+)")


@dataclass(frozen=True)
class _Place:
    """Where a line of shell runs."""

    folder: str = ""
    in_package: bool = False  # it is part of a package's script
    callers: tuple[str, ...] = ()  # the scripts and targets that led here

    def refusal(self, text: str, objection: str = "") -> CheckStep:
        """Return a step that is not known to only read."""
        objection = objection or f"`{' '.join(text.split()[:3])}` cannot be followed"
        return CheckStep(self.folder, text, objection=objection)


class Follower:
    """Expands the commands of one project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._makefiles: dict[str, Makefile] = {}
        self._packages: dict[str, dict[str, Any]] = {}
        for path in project.matching(r"(.*/)?package\.json"):
            self._packages[posixpath.dirname(path)] = json_objects.parse(project.text(path))

    def steps(self, shell: str) -> list[CheckStep]:
        """Return the steps of a command that is run from the root, but those that only print."""
        return list(self._follow(shell, _Place()))

    def _follow(self, shell: str, place: _Place) -> Iterator[CheckStep]:
        shell = _COMMENT_LINE.sub("", shell)
        if _SUBSTITUTION.search(shell):
            yield place.refusal("", "it has a variable or a substitution")
        folders = {0: place.folder}  # by the depth of the subshell, with which a `cd` ends
        for simple in Lexer(shell).found:
            folders = {depth: path for depth, path in folders.items() if depth <= simple.depth}
            here = replace(place, folder=folders[max(folders)])
            objection = _shell_objection(simple)
            if objection:
                yield here.refusal("", objection)
            words = _without_variables(simple.words)
            if words[:1] == ["cd"]:
                folders[simple.depth] = join_path(here.folder, " ".join(words[1:]) or "~")
                if not self._is_folder(folders[simple.depth]):
                    yield here.refusal("", f"`{' '.join(words)}` leaves the project's folders")
            elif words and not _DOES_NOTHING.fullmatch(" ".join(words)):
                yield from self._call(words, here)

    def _call(self, words: list[str], place: _Place) -> list[CheckStep]:
        text = shlex.join(words)
        caller = f"{place.folder} {text}"
        if caller in place.callers:
            return [place.refusal(text)]
        place = replace(place, callers=(*place.callers, caller))
        for follow in (self._package_script, self._turbo, self._make, self._shell_script):
            steps = follow(text, place)
            if steps is None:
                continue
            if not launchers.is_installed(self._project, place.folder, words[0]):
                steps = [replace(step, missing=words[0]) for step in steps]
            return steps
        return [launchers.judge(self._project, words, place.folder, in_package=place.in_package)]

    def _package_script(self, text: str, place: _Place) -> list[CheckStep] | None:
        call = _PACKAGE_CALL.fullmatch(text)
        if not call:
            return None
        name = call["name"]
        folders = [folder for folder in self._chosen(call, place) if name in self._scripts(folder)]
        if not folders:
            return None
        may_omit_run = call["manager"] == "pnpm" or (call["manager"] == "yarn" and name != "check")
        steps = []
        if not call["run"] and not (may_omit_run and _NOT_A_VERB.fullmatch(name)):
            steps.append(place.refusal(text))
        arguments = call["arguments"]
        if call["manager"] == "npm":
            # npm keeps the flags before `--` for itself. Other managers may pass on even the `--`.
            own, _, passed_on = f"{arguments} ".partition(" -- ")
            words = [word for word in own.split() if word not in _HARMLESS_NPM_FLAGS]
            for flag in (word for word in words if word.startswith("-")):
                steps.append(place.refusal("", f"npm does not pass `{flag}` on to the script"))
            arguments = " ".join(["", *words, passed_on])
        for folder in folders:
            steps += self._script_steps(name, arguments, replace(place, folder=folder))
        return steps

    def _chosen(self, call: re.Match[str], place: _Place) -> list[str]:
        """Return the folders of the packages in which a manager looks for the script."""
        if call["everywhere"]:
            return [folder for folder in self._packages if folder]
        if call["package"]:
            packages = self._packages.items()
            return [path for path, package in packages if package.get("name") == call["package"]]
        folder = join_path(place.folder, call["folder"] or "")
        # A manager goes up from there to the nearest package.
        around = [each for each in ("", *folders_above(folder), folder) if each in self._packages]
        return around[-1:]

    def _scripts(self, folder: str) -> dict[str, Any]:
        scripts = self._packages.get(folder, {}).get("scripts")
        return scripts if isinstance(scripts, dict) else {}

    def _script_steps(self, name: str, arguments: str, place: _Place) -> Iterator[CheckStep]:
        scripts = self._scripts(place.folder)
        for other in (f"pre{name}", f"post{name}"):
            if other in scripts:
                yield place.refusal("", f"the script `{other}` runs with it")
        yield from self._follow(f"{scripts[name]}{arguments}", replace(place, in_package=True))

    def _turbo(self, text: str, place: _Place) -> list[CheckStep] | None:
        """Follow each task, and those that it depends on, in every package that has it."""
        call = _TURBO_CALL.fullmatch(text)
        if not call:
            return None
        needs = self._turbo_tasks()
        pending = call["tasks"].split()
        if not needs or not (call["run"] or _NOT_A_VERB.fullmatch(pending[0])):
            return [place.refusal(text)]
        steps: list[CheckStep] = []
        done = set()
        while pending:
            task = pending.pop().lstrip("^").rpartition("#")[2]
            if task in done:
                continue
            done.add(task)
            for key, others in needs:
                if key.rpartition("#")[2] == task:
                    pending += others
            runs_at_root = not self._has_workspaces() or f"//#{task}" in dict(needs)
            for folder in self._packages:
                if task in self._scripts(folder) and (folder or runs_at_root):
                    steps += self._script_steps(task, "", replace(place, folder=folder))
        if not launchers.is_installed(self._project, place.folder, "turbo"):
            return [replace(step, missing="turbo") for step in steps]
        return steps

    def _has_workspaces(self) -> bool:
        in_pnpm = "packages:" in self._project.text("pnpm-workspace.yaml")
        return in_pnpm or "workspaces" in self._packages.get("", {})

    def _turbo_tasks(self) -> list[tuple[str, list[str]]]:
        """Return each task with those that it starts, or none if a file cannot be read."""
        tasks = []
        for path in self._project.matching(r"(.*/)?turbo\.jsonc?"):
            settings = json_objects.parse(self._project.text(path))
            try:
                for key, task in (settings.get("tasks") or settings["pipeline"]).items():
                    others = [*task.get("dependsOn", []), *task.get("with", [])]
                    tasks.append((key, [str(other) for other in others]))
            except (KeyError, AttributeError, TypeError):
                return []
        return tasks

    def _make(self, text: str, place: _Place) -> list[CheckStep] | None:
        call = _MAKE_CALL.fullmatch(text)
        if not call:
            return None
        place = replace(place, folder=join_path(place.folder, call["folder"] or ""))
        if place.folder not in self._makefiles:
            self._makefiles[place.folder] = Makefile(self._project, place.folder)
        makefile = self._makefiles[place.folder]
        objection = makefile.objection()
        steps = [place.refusal("", objection)] if objection else []
        for target in call["targets"].split():
            lines = makefile.lines(target)
            if not lines and join_path(place.folder, target) not in self._project.files:
                steps.append(place.refusal(f"make {target}"))
            for line in lines:
                steps += self._follow(line, place)
        return steps

    def _shell_script(self, text: str, place: _Place) -> list[CheckStep] | None:
        call = _SCRIPT_CALL.fullmatch(text)
        if not call:
            return None
        script = self._project.text(join_path(place.folder, call[1]))
        if not script or not is_shell_script(call[1], script):
            return None
        return list(self._follow(script, place))

    def _is_folder(self, path: str) -> bool:
        return not path or any(file.startswith(f"{path}/") for file in self._project.files)


def _shell_objection(simple: SimpleCommand) -> str:
    """Return what the shell does around a program that a check must not do, or nothing."""
    if any(path != "/dev/null" for path in simple.outputs):
        return "it sends its output to a file"
    if simple.ending in ("||", "&", "|", "|&"):
        return f"`{simple.ending}` may hide its failure"
    count = len(simple.words) - len(_without_variables(simple.words))
    for word in simple.words[:count]:
        if word not in _SETS_VARIABLES and not HARMLESS_SETTING.fullmatch(word):
            return f"it sets `{word.partition('=')[0]}`"
    return ""


def _without_variables(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        if word not in _SETS_VARIABLES and not _ASSIGNMENT.match(word):
            return words[index:]
    return []


def objection_to(steps: list[CheckStep]) -> str:
    """Return why these steps are not known to only read, or nothing if they are."""
    objections = [step.objection for step in steps if step.objection]
    return objections[0] if objections else ""
