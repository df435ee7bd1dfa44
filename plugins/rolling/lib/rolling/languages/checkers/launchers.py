"""Judges the call of one program: which checker it starts, by what launcher, and if it is here."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
from dataclasses import dataclass

from rolling.languages.checkers import tools
from rolling.languages.project import Project
from rolling.languages.python_commands import package_manager
from rolling.paths import join_path

_NODE = "node_modules/.bin"
_VIRTUAL = ".venv/bin"
# Launchers that start an installed program, each with the folder in which it looks for that.
# With no `--`, `npm exec`, `yarn exec` and `npx --no` keep the program's flags for themselves.
_LAUNCHERS = {
    r"npx( --no-install| --no --)?|(npm|pnpm|yarn) exec --|pnpm( exec)?|yarn( run)?": _NODE,
    r"uv run( --(frozen|locked|no-sync|offline|all-extras|all-groups|dev|(extra|group)[ =]\S+))*"
    r"( python3? -m)?|poetry run( python3? -m)?": _VIRTUAL,
    r"python3? -m|bundle exec|": "",
}
_INSTALLING = re.compile(r"(uvx|uv|pipx|p?npx|bunx|(pnpm|yarn) dlx|go run|docker)\b")
# Any launcher, known or not. It tells `uvx ruff` from `pip install ruff`.
_ANY_LAUNCHER = re.compile(
    r"|(uvx|p?npx|bunx|pnpm|yarn|xargs|python[\d.]*|.*\b(run|exec|dlx|xargs))( -\S+( [^-]\S*)?)*"
    r"( python[\d.]*( -m)?)?"
)
_INSTALLED_PATH = re.compile(r"(\./)?(node_modules/\.bin|\.?venv/bin)/[\w-]+")
_BARE_CALL = re.compile(r"(?P<variables>(\w+=\S* )*)(python3? -m )?(?P<call>(?P<program>[\w-]+).*)")
_RUN_BY_MANAGER = {"uv": "uv run --frozen ", "poetry": "poetry run "}


@dataclass(frozen=True)
class CheckStep:
    """One step of a command, once its scripts have been followed."""

    folder: str
    text: str
    tool: str = ""  # the check that it makes, if it is known to make one
    objection: str = ""  # why it is not known to only read
    missing: str = ""  # a program that is not installed here, and that a launcher might fetch
    writing_setting: str = ""  # the objection, if it is to a setting and not to the command


def judge(project: Project, words: list[str], folder: str, *, in_package: bool) -> CheckStep:
    """Judge a call that is of no script. A package's script finds that package's programs."""
    text = " ".join(words)
    for index, word in enumerate(words):
        launcher = " ".join(words[:index])
        if not _ANY_LAUNCHER.fullmatch(launcher):
            continue
        program = posixpath.basename(word).partition("@")[0]
        call = [program, *words[index + 1 :]]
        reason = tools.why_by_hand(call)
        if reason:
            return CheckStep(folder, text, program, reason)
        found = tools.checker_in(call)
        if not found:
            continue
        checker, arguments = found
        tool = checker.name if checker.is_checking(arguments) else ""
        objection = checker.objection(project, arguments) or _launch_objection(launcher, word)
        place = _place_of(launcher) or (_NODE if in_package else "")
        # npx and uv would install what the project lacks, even if the program is on `PATH`.
        may_be_on_path = _place_of(launcher) != _NODE and words[0] != "uv"
        is_here = is_installed(project, folder, word, place, may_be_on_path=may_be_on_path)
        # A launcher may fetch what is missing. A bare call only fails, and `verify` says so.
        missing = program if place and not is_here else ""
        if launcher and not shutil.which(words[0]):
            missing = words[0]
        setting = checker.setting_that_writes(project, arguments) if objection else ""
        return CheckStep(folder, text, tool, objection, missing, setting)
    return CheckStep(folder, text, objection=f"`{' '.join(words[:2])}` is not known to only read")


def in_environment(project: Project, shell: str) -> str:
    """Return a command with a launcher for each program that only the project has installed.

    CI and pre-commit put their tools on `PATH`, and so call them by their bare names.
    """
    folder = ""
    parts = []
    for part in shell.split(" && "):
        if part.startswith("cd "):
            folder = join_path(folder, part.removeprefix("cd "))
        bare = _BARE_CALL.fullmatch(part)
        prefix = _prefix_for(project, folder, bare["program"]) if bare else ""
        parts.append(bare["variables"] + prefix + bare["call"] if bare and prefix else part)
    return " && ".join(parts)


def _prefix_for(project: Project, folder: str, program: str) -> str:
    """Return what must go before a program's name for it to be found, or nothing."""
    if shutil.which(program):
        return ""
    launcher = _RUN_BY_MANAGER.get(package_manager(project, folder) or "")
    if launcher and is_installed(project, folder, program, _VIRTUAL):
        return launcher
    for place in (_VIRTUAL, "venv/bin", _NODE):
        if is_installed(project, folder, f"{place}/{program}"):
            return f"{place}/"
    return ""


def is_installed(
    project: Project, folder: str, program: str, place: str = _NODE, *, may_be_on_path: bool = True
) -> bool:
    """Say whether a program is in `place`, under the folder or one above it, or else on `PATH`."""
    if "/" in program:
        return os.access(project.root / folder / program, os.X_OK)
    parts = folder.split("/")
    for depth in range(len(parts) + 1):
        if place and project.root.joinpath(*parts[:depth], place, program).exists():
            return True
    return may_be_on_path and bool(shutil.which(program))


def _place_of(launcher: str) -> str | None:
    """Return the folder in which a launcher looks for programs, or None if it is not known."""
    for pattern, place in _LAUNCHERS.items():
        if re.fullmatch(pattern, launcher):
            return place
    return None


def _launch_objection(launcher: str, word: str) -> str:
    is_known = _place_of(launcher) is not None
    if _INSTALLING.match(launcher) and (not is_known or "@" in word):
        return f"`{' '.join(launcher.split()[:3])}` may install what it runs"
    if not is_known:
        return f"`{launcher}` is not known to only read"
    if re.search("[/@]", word) and not _INSTALLED_PATH.fullmatch(word):
        return f"`{word}` is not known to only read"
    return ""
