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
from rolling.shell.scripts import in_folder, join_words

_PRE_COMMIT = ".pre-commit-config.yaml"
_GITLAB_INCLUDES = r"\.gitlab/(ci|pipelines?)/.*\.ya?ml|.+\.gitlab-ci\.yml"
# The events on which a GitHub workflow judges a change.
_ON_A_CHANGE = {"pull_request", "pull_request_target", "merge_group", "workflow_call", "push"}
_CHANGES_FOLDER = re.compile(r"(?:cd|pushd) +(\S+)(?: *(?:&&|;) *(.*))?")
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
        cd = _CHANGES_FOLDER.fullmatch(line)
        if cd:
            folders.append(join_path(folders[-1], cd[1].strip("\"'")))
            line = cd[2] or ""
        if line in ("popd", "cd -") and len(folders) > 1:
            folders.pop()
        elif line:
            line = typed_lines.for_this_machine(line)
            if prefix and re.search("[&;(]", line):
                line = f"export {prefix} && {line}"
            elif prefix:
                line = f"{prefix} {line}"
            yield in_folder(folders[-1], line)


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
    arguments = shlex.join(hook.child("args").items()) or default_arguments
    return f"{command} {arguments}".strip()
