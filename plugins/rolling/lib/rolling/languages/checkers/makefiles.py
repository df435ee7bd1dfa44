"""Reads a makefile strictly, so that all that a target may run is known, or else why it is not.

`shell/recipes.py` passes over what it does not understand, which would be unsafe here.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from rolling.languages.checkers.tools import HARMLESS_SETTING
from rolling.languages.project import Project
from rolling.paths import join_path
from rolling.shell.recipes import MAKEFILES

# make may run or write these while it reads the file, whatever the target.
_SIDE_EFFECT = re.compile(r"\$[({](shell|eval|file|guile)\s|^[\w .-]+!=")
_ASSIGNMENT = re.compile(
    r"(?P<export>export +)?(override +)?(?P<name>[\w.-]+)\s*(?P<operator>[:?+]*=)\s*(?P<value>.*)"
)
_RULE = re.compile(r"(?P<targets>[^:=]+)::?(?P<prerequisites>[^;]*)(;(?P<recipe>.*))?")
_INCLUDE = re.compile(r"[-s]?include\s+(.*)")
_CONDITIONAL = re.compile(r"(ifn?eq|ifn?def|else|endif)\b.*")
_DEFINITION = re.compile(r"(?ms)^define +([\w.-]+).*?^endef\b")
_VARIABLE_USE = re.compile(r"\$[({]([\w.-]+)[)}]")
# Variables that change how make runs every recipe, or that a recipe's tools are likely to inherit.
_SPECIAL_VARIABLE = re.compile(r"\.?SHELL\w*|\.RECIPEPREFIX|\.EXTRA_PREREQS|MAKE\w*|PATH")
_USUAL_SETTING = re.compile(
    r"SHELL=(/usr)?(/bin/)?(env )?(ba)?sh|\.SHELLFLAGS=(-[euoc]+ |pipefail )*-[eu]*c"
    r"|MAKEFLAGS=(--(no-builtin-\w+|no-print-directory|silent|warn-undefined-variables) ?)+"
)
_SPECIAL_TARGETS = (".ONESHELL", ".EXPORT_ALL_VARIABLES", ".SECONDEXPANSION", ".IGNORE")
_MOST_NESTED_VARIABLES = 5
_UNKNOWN = "$"  # No step can be followed through a variable with this value.


class Makefile:
    """The makefile of one folder, with those that it includes."""

    def __init__(self, project: Project, folder: str) -> None:
        self._project = project
        self._folder = folder
        self._names: list[str] = []  # of the files that have been read
        self._values: dict[str, list[str]] = {"MAKE": ["make"]}
        self._rules: list[tuple[str, list[str]]] = []  # targets, and their lines of shell
        self._objections: list[str] = []
        self._open_conditionals = 0
        self._is_in_rule = False  # Outside a rule, a tab only indents a statement.
        present = [name for name in MAKEFILES if join_path(folder, name) in project.files]
        self._read(present[0] if present else "Makefile")

    def lines(self, target: str) -> list[str]:
        """Return a target's lines of shell, in which its prerequisites are calls of make."""
        lines = []
        for targets, recipe in self._rules:
            patterns = self._filled(targets).replace("%", "*").split()
            if any(fnmatchcase(target, pattern) for pattern in patterns):
                lines += [self._filled(line).lstrip("@+ \t") for line in recipe]
        return lines

    def objection(self) -> str:
        """Return why no target here is known to only read, or nothing."""
        if self._objections:
            return self._objections[0]
        for targets, _ in self._rules:
            if "$" in self._filled(targets) or targets.strip() in _SPECIAL_TARGETS:
                return _cannot_follow(targets)
        if any(self.lines(name) for name in self._names):
            return "make may first rewrite the makefile"
        return ""

    def _read(self, name: str) -> None:
        if name in self._names:
            return
        self._names.append(name)
        text = self._project.text(join_path(self._folder, name))
        if not text:
            self._objections.append(f"make reads `{name}`, which cannot be read here")
        text = re.sub(r"[ \t]*\\\n[ \t]*", " ", text)
        for line in text.splitlines():
            if _SIDE_EFFECT.search(line) and not line.startswith("#"):
                self._objections.append("the makefile runs commands of its own, as by `$(shell …)`")
        for line in _DEFINITION.sub(rf"\1 = {_UNKNOWN}", text).splitlines():
            if line.startswith("\t") and self._is_in_rule:
                self._rules[-1][1].append(line)
            else:
                self._read_statement(line.partition("#")[0].strip())

    def _read_statement(self, line: str) -> None:
        if not line:
            return
        # Both branches of a conditional are read, so that either may be taken.
        if _CONDITIONAL.fullmatch(line):
            if line.startswith("if"):
                self._open_conditionals += 1
            elif line.startswith("endif"):
                self._open_conditionals -= 1
            return
        include = _INCLUDE.fullmatch(line)
        assignment = _ASSIGNMENT.fullmatch(line)
        rule = _RULE.fullmatch(line)
        if include:
            for name in self._filled(include[1]).split():
                self._read(name)
        elif assignment:
            self._assign(assignment)
        elif rule:
            prerequisites = rule["prerequisites"].replace("|", " ").strip()
            # A variable for one target, as in `lint: FLAGS = --fix`, is a call that is refused.
            recipe = [f"make {prerequisites}"] if prerequisites else []
            self._rules.append((rule["targets"], [*recipe, rule["recipe"] or ""]))
        else:
            self._objections.append(_cannot_follow(line))
        self._is_in_rule = bool(rule) and not (include or assignment)

    def _assign(self, assignment: re.Match[str]) -> None:
        name = assignment["name"]
        value = assignment["value"]
        if assignment["operator"].startswith(":"):
            # make fills this in at once, so a variable that is set further down does not count.
            value = _VARIABLE_USE.sub(_UNKNOWN, self._filled(value))
        if self._open_conditionals:
            value = _UNKNOWN
        self._values.setdefault(name, []).append(value)
        setting = f"{name}={assignment['value']}"
        is_harmless = HARMLESS_SETTING.fullmatch(setting) or _USUAL_SETTING.fullmatch(setting)
        if (assignment["export"] or _SPECIAL_VARIABLE.fullmatch(name)) and not is_harmless:
            self._objections.append(f"the makefile sets `{name}` for every step")

    def _filled(self, text: str) -> str:
        """Fill in the variables that have just one value. The others stay, and are refused."""

        def value_of(use: re.Match[str]) -> str:
            values = self._values.get(use[1], [])
            return values[0] if len(values) == 1 else use[0]

        for _ in range(_MOST_NESTED_VARIABLES):
            text = _VARIABLE_USE.sub(value_of, text)
        return text


def _cannot_follow(line: str) -> str:
    return f"the makefile has a line with `{line.split()[0]}` that cannot be followed"
