"""Reads the recipes in a makefile or a justfile, and the commands that tox and nox run."""

from __future__ import annotations

import re

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")

# A rule, such as `test lint: build # comment`, with the indented lines under it.
_RULE = r"""(?mx)
    ^(\w[^:=\n]*) :(?![:=])  # its targets, and a colon that starts no assignment
    ([^\n\#=]*) .*           # its prerequisites, and the rest of the line
    ((?:\n+[ \t].*)*)        # its recipe
"""
_RECIPE_LINE = r"\n[ \t]+[@+-]*(.*)"  # `@`, `+` and `-` only tell make how to run the line.
_ASSIGNMENT = r"(?m)^(\w+)[ \t]*[:?]*=[ \t]*(.*)"  # `NAME = value`, or with `:=` or `?=`.
_VARIABLE_USE = r"\$[({](\w+)[)}]"  # `$(NAME)` or `${NAME}`.
_FUNCTION_CALL = r"\$\(([a-z-]+) ((?:[^()]|\([^()]*\))*)\)"  # `$(wildcard *.py)` or `$(shell ls)`.
# The targets after the first, which a recipe passes on as arguments. `make test` has none.
_OTHER_GOALS = (
    r"\$\((filter-out \$@|wordlist 2, *(\d+|\$\(words \$\(\w+\)\))), *\$\(MAKECMDGOALS\)\)"
)

_CHOSEN_SESSION = r" (?:-e|-s|--sessions?)[ =]?([\w.]+)"  # `tox -e py312` or `nox -s tests`.
# The rest of a section of tox.ini after its name, down to the value of its `commands`.
_TOX_COMMANDS = r"\]\n(?:(?!\[).*\n)*?commands *=(.*(?:\n[ \t].*)*)"
_TOX_POSARGS = r"\{posargs:?((?:\{.*?\}|[^{}])*)\}"  # `{posargs}` or `{posargs:tests}`.
# The rest of a Python function after its name: its parameters and its indented lines.
_FUNCTION_REST = r"\(.*(?:\n(?:[ \t)].*)?)*"
_NOX_POSARGS = r"posargs(?: or [\[(](.*?)[\])])?"  # `posargs` or `posargs or ["tests"]`.
_NOX_RUN = r"\.run\(((?:[^()]|\([^()]*\))*)\)"  # `.run("pytest", *args())`, for its arguments.
_STRING_LITERAL = r"\"[^\"]*\"|'[^']*'"


def recipes(text: str, tool: str) -> list[tuple[str, list[str]]]:
    """Return each target with its lines of shell, the first of which call its prerequisites.

    `tool` is "make" or "just". A target that has several rules is listed for each.
    """
    targets = []
    joined = text.replace("\\\n", " ")
    for heading, prerequisites, recipe in re.findall(_RULE, _with_variables_filled(joined)):
        calls = re.findall(_FUNCTION_CALL, prerequisites)
        lines = [arguments for function, arguments in calls if function == "shell"]
        named = re.sub(_FUNCTION_CALL, "", prerequisites).split()
        lines += [f"{tool} {prerequisite}" for prerequisite in named]
        lines += re.findall(_RECIPE_LINE, recipe)
        names = heading.split()
        if tool == "just":
            del names[1:]  # The words after a recipe's name are its parameters.
        targets += [(name, lines) for name in names]
    return targets


def _with_variables_filled(makefile: str) -> str:
    values = {"MAKE": "make"}
    values.update(re.findall(_ASSIGNMENT, makefile))

    def value_of(use: re.Match[str]) -> str:
        return values.get(use[1], use[0])

    for _ in range(2):  # One variable is often built from another.
        makefile = re.sub(_VARIABLE_USE, value_of, makefile)
    return re.sub(_OTHER_GOALS, "", makefile)


def tox_shell(tox_ini: str, call: str) -> str:
    """Return, as shell, the commands that this call of tox runs."""
    section = None
    chosen = re.search(_CHOSEN_SESSION, call)
    if chosen:
        section = re.search(rf"\[testenv:{re.escape(chosen[1])}{_TOX_COMMANDS}", tox_ini)
    if not section:
        section = re.search(rf"\[testenv{_TOX_COMMANDS}", tox_ini)
    if not section:
        return ""
    return re.sub(_TOX_POSARGS, _tox_posargs_as_shell, section[1])


def nox_shell(noxfile: str, call: str) -> str:
    """Return, as shell, the commands of the session that this call names, or else of all."""
    source = noxfile
    chosen = re.search(_CHOSEN_SESSION, call)
    if chosen:
        functions = re.findall(rf"(?m)^def {re.escape(chosen[1])}{_FUNCTION_REST}", noxfile)
        source = "".join(functions) or noxfile
    source = re.sub(_NOX_POSARGS, _nox_posargs_as_shell, source)
    lines = []
    for arguments in re.findall(_NOX_RUN, source):
        lines.append(" ".join(re.findall(_STRING_LITERAL, arguments)))
    return "\n".join(lines)


def _tox_posargs_as_shell(posargs: re.Match[str]) -> str:
    return _arguments_or(default=posargs[1])


def _nox_posargs_as_shell(posargs: re.Match[str]) -> str:
    python_list = posargs[1] or ""
    return _arguments_or(default=re.sub("[\"',]", "", python_list))


def _arguments_or(default: str) -> str:
    """Return the shell word for a script's arguments, with a default for when it has none."""
    return '"${@:-' + default + '}"'
