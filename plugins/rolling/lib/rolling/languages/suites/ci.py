"""Extracts the shell blocks from a CI file, each with its variables and working folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rolling.languages.suites.yaml_tree import YamlNode, parse

# The paths of CI files.
FILES = r"\.github/workflows/[^/]*\.ya?ml|\.(gitlab-ci|travis)\.yml|\.circleci/config\.yml"
_COMMAND_KEYS = ("run", "script", "command")
_VARIABLE_KEYS = ("env", "variables", "environment")
_NOT_STEPS = ("services", "container", "docker", "strategy", "with", "defaults", *_VARIABLE_KEYS)
# `echo "NAME=value" >> $GITHUB_ENV`, which sets a variable for the later steps.
_EXPORTED = re.compile(r"""echo ["']?(\w+)=(.*?)["']? *>> *"?\$GITHUB_ENV""")
# As in `cp .env.test .env`.
_REPLACES_SETTINGS = re.compile(
    r"\b(cp|mv|ln) .*[./_-](test|testing|ci)\b\S* +"  # from a file for tests
    r"\S*(\.env|database\.yml|settings\w*\.py)\s*$"  # to the one that the project reads
)
_ASSIGNMENT = re.compile(r"(\w+)=(\S*)")
_INLINE_ENTRY = re.compile(r"(\w+): *[\"']?([^,}\"']*[^,}\"' ])")  # each pair in `{A: b, C: "d"}`
_OPTIONAL_KEYS = ("continue-on-error", "allow_failure")
# GitHub actions that run one checker: its command, the input that has its arguments, and their
# default.
_ACTIONS = {
    "golangci/golangci-lint-action": ("golangci-lint run", "args", ""),
    "astral-sh/ruff-action": ("ruff", "args", "check"),
    "chartboost/ruff-action": ("ruff", "args", "check"),
    "psf/black": ("black .", "options", "--check --diff"),
    "pre-commit/action": ("pre-commit run", "extra_args", "--all-files"),
}


@dataclass
class Block:
    """Lines of shell that run one after another."""

    lines: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    folder: str = ""
    has_services: bool = False
    replaces_settings: bool = False  # its job first puts test settings in place of the usual ones
    is_optional: bool = False  # CI passes even if it fails


def blocks(text: str) -> Iterator[Block]:
    """Read a GitHub, GitLab, CircleCI or Travis file. What is not understood is ignored."""
    return _blocks(parse(text), Block())


def _blocks(node: YamlNode, inherited: Block) -> Iterator[Block]:
    """Yield the blocks below a node, which inherit the settings of every node above them."""
    settings = _settings_at(node, inherited)
    for child in node.children:
        # CircleCI's `run` may be a mapping, which has the shell under `command`.
        if child.key in _COMMAND_KEYS and not child.child("command").key:
            yield replace(settings, lines=node.child("before_script").lines() + child.lines())
        elif child.key == "uses":
            yield from _action_blocks(node, settings)
        elif child.key not in _NOT_STEPS:
            yield from _blocks(child, settings)


def _action_blocks(step: YamlNode, settings: Block) -> Iterator[Block]:
    """Yield the command that a step's GitHub action runs, if the action is a known one."""
    action = step.child("uses").value.partition("@")[0]
    if action in _ACTIONS:
        command, key, default = _ACTIONS[action]
        inputs = step.child("with")
        line = f"{command} {inputs.child(key).value or default}".strip()
        # An action does not run in the job's default folder.
        yield replace(settings, lines=[line], folder=inputs.child("working-directory").value)


def _settings_at(node: YamlNode, inherited: Block) -> Block:
    """Return a block with no lines, which has the inherited settings and those of the node."""
    block = replace(inherited, variables={**inherited.variables, **_variables(node)})
    for holder in (node.child("defaults").child("run"), node):
        block.folder = holder.child("working-directory").value or block.folder
    if node.child(*_OPTIONAL_KEYS).value == "true":
        block.is_optional = True
    # In CircleCI, every image after the first is a service.
    if node.child("services").key or len(node.child("docker").children) > 1:
        block.has_services = True
    for line in node.child("steps", "before_script").lines():
        block.variables.update(_EXPORTED.findall(line))
        if _REPLACES_SETTINGS.search(line):
            block.replaces_settings = True
    return block


def _variables(node: YamlNode) -> dict[str, str]:
    """Return the variables that a node sets, in a mapping or in a list of `NAME=value`."""
    holder = node.child(*_VARIABLE_KEYS)
    entries = holder.child("global").children or holder.children  # Travis has a `global`
    variables: dict[str, str] = {}
    for entry in entries:
        if not entry.key:
            variables.update(_ASSIGNMENT.findall(entry.value))
        elif not entry.children:
            variables[entry.key] = entry.value
    variables.update(_INLINE_ENTRY.findall(holder.value))
    return variables
