"""The commands that may be checks: CI's lines, the project's scripts, and pre-commit's hooks."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from rolling.languages.checkers.tools import HARMLESS_SETTING
from rolling.languages.project import Project
from rolling.languages.suites import ci, typed_lines, yaml_tree
from rolling.languages.suites.yaml_tree import YamlNode
from rolling.paths import join_path
from rolling.shell.lexer import Lexer
from rolling.shell.scripts import in_folder, join_words

_PRE_COMMIT = ".pre-commit-config.yaml"
_GITLAB_INCLUDES = r"\.gitlab/(ci|pipelines?)/.*\.ya?ml|.+\.gitlab-ci\.yml"
# The events on which a GitHub workflow judges a change.
_ON_A_CHANGE = {"pull_request", "pull_request_target", "merge_group", "workflow_call", "push"}
_LEADING_CD = re.compile(r"(?:cd|pushd) +([^-\s]\S*) *(?:&&|;) *(.+)")
# For a published hook, the command that passes when it does, and its arguments if it is given none.
_HOOKS = {
    "ruff": ("ruff check", ""),
    "ruff-check": ("ruff check", ""),
    "ruff-format": ("ruff format --check", ""),
    "black": ("black --check", ""),
    "isort": ("isort --check", ""),
    "flake8": ("flake8", ""),
    "mypy": ("mypy", "--ignore-missing-imports --scripts-are-modules"),
}
# An item in `[--count, "--ignore=E203,W503"]`, where a comma in quotes does not end one.
_LIST_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,][^,]*)""")
_CHOOSES_FILES = ("files", "exclude", "exclude_types")


class MentionedCommand(NamedTuple):
    """A command, as it would be typed at the root, and the file that has it."""

    shell: str
    origin: str
    in_ci: bool = False
    name: str = ""  # of the script or the target


def in_ci(project: Project) -> Iterator[MentionedCommand]:
    """Yield each line that must pass for CI to accept a change."""
    for path in project.matching(f"{ci.FILES}|{_GITLAB_INCLUDES}"):
        text = project.text(path)
        if path.startswith(".github/") and not _judges_changes(yaml_tree.parse(text).child("on")):
            continue
        for block in ci.blocks(text):
            if not block.is_optional:
                yield from (MentionedCommand(shell, path, in_ci=True) for shell in _lines(block))


def _judges_changes(events: YamlNode) -> bool:
    names = set(re.findall(r"\w+", events.value))
    for event in events.children:
        is_for_releases = event.child("tags").key and not event.child("branches").key
        if not is_for_releases:
            names.add(event.key or event.value)
    return not names or bool(names & _ON_A_CHANGE)


def _lines(block: ci.Block) -> Iterator[str]:
    """Yield a block's lines, each in its folder and with the variables that a checker reads."""
    settings = [f"{name}={value}" for name, value in block.variables.items()]
    prefix = join_words([word for word in settings if HARMLESS_SETTING.fullmatch(word)])
    folders = [join_path(block.folder)]
    for typed in typed_lines.logical_lines(block):
        # A step that installs may be a check too, as `uvx ruff check` is.
        line = typed_lines.without_installs(typed) or typed
        folder = folders[-1]
        _follow_cds(line, folders)
        cd = _LEADING_CD.fullmatch(line)
        if cd:
            folder = join_path(folder, cd[1].strip("\"'"))
            line = cd[2]
        if not line:
            continue
        line = typed_lines.for_this_machine(line)
        if prefix and re.search("[&;(]", line):
            line = f"export {prefix} && {line}"
        elif prefix:
            line = f"{prefix} {line}"
        yield in_folder(folder, line)


def _follow_cds(line: str, folders: list[str]) -> None:
    """Update the stack of folders that the shell has been in, for the lines that come after."""
    for simple in Lexer(line).found:
        if simple.depth > 1:
            continue  # A subshell's folder ends with it.
        if simple.words in (["popd"], ["cd", "-"]):
            if len(folders) > 1:
                folders.pop()
        elif simple.words[:1] in (["cd"], ["pushd"]):
            folders.append(join_path(folders[-1], " ".join(simple.words[1:])))


def in_scripts(project: Project) -> Iterator[MentionedCommand]:
    """Yield the call of every make target and package script, whatever its name."""
    for script in project.all_scripts():
        if script.tool != "just":
            file = "Makefile" if script.tool == "make" else "package.json"
            yield MentionedCommand(script.call, join_path(script.folder, file), name=script.name)


def in_pre_commit(project: Project) -> Iterator[MentionedCommand]:
    """Yield a command for each hook that has one, and then pre-commit's own."""
    settings = yaml_tree.parse(project.text(_PRE_COMMIT))
    repos = settings.child("repos").children
    for repo in repos:
        for hook in repo.child("hooks").children:
            # No command line stands for a hook that is given only some of the files.
            is_narrowed = hook.child(*_CHOOSES_FILES).key or settings.child(*_CHOOSES_FILES).key
            takes_files = hook.child("pass_filenames").value != "false"
            is_manual = hook.child("stages").items() == ["manual"]
            command = _hook_command(hook)
            if command and not is_manual and not (takes_files and is_narrowed):
                yield MentionedCommand(f"{command} ." if takes_files else command, _PRE_COMMIT)
    if repos:
        yield MentionedCommand("pre-commit run --all-files", _PRE_COMMIT)


def _hook_command(hook: YamlNode) -> str:
    command, default_arguments = _HOOKS.get(hook.child("id").value, ("", ""))
    if hook.child("entry").value:
        command, default_arguments = hook.child("entry").value, ""
    if not command:
        return ""
    arguments = shlex.join(_hook_arguments(hook)) or default_arguments
    return f"{command} {arguments}".strip()


def _hook_arguments(hook: YamlNode) -> list[str]:
    arguments = hook.child("args")
    if arguments.children:
        return arguments.items()
    items = _LIST_ITEM.findall(arguments.value.removeprefix("[").removesuffix("]"))
    return ["".join(alternatives).strip() for alternatives in items]
