"""Extracts the shell blocks from a CI file, each with its variables and working folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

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

# Patterns for the small subset of YAML that we parse.
_ENTRY = re.compile(r"""["']?(?P<key>[\w.-]+)["']?:(?:\s+(?P<value>.*))?""")  # key: value
_INLINE_ENTRY = re.compile(r"(\w+): *[\"']?([^,}\"']*[^,}\"' ])")  # each pair in `{A: b, C: "d"}`
_ITEM_MARK = "- "
_BLOCK_SCALAR = re.compile(r"[|>][+-]?")  # the value is in the indented lines below
_QUOTED_SCALAR = re.compile(r"""(["'])(?P<text>(?:(?!\1).)*)\1(\s+#.*)?""")  # "text" # comment
_COMMENT = re.compile(r"(^|\s+)#.*")


@dataclass
class Block:
    """Lines of shell that run one after another."""

    lines: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    folder: str = ""
    has_services: bool = False
    replaces_settings: bool = False  # its job first puts test settings in place of the usual ones


@dataclass
class _Node:
    """A key of a YAML mapping, or an item of a list, which has no key."""

    key: str
    value: str = ""
    children: list[_Node] = field(default_factory=list)

    def child(self, *keys: str) -> _Node:
        """Return the first child with one of these keys, or else an empty node."""
        for node in self.children:
            if node.key in keys:
                return node
        return _Node("")

    def lines(self) -> list[str]:
        """Return the lines of its value, and of every value below it."""
        lines = self.value.split("\n") if self.value else []
        for node in self.children:
            lines += node.lines()
        return lines


class _OpenNode(NamedTuple):
    """A node that later lines may still add children to."""

    indent: int
    node: _Node


def blocks(text: str) -> Iterator[Block]:
    """Read a GitHub, GitLab, CircleCI or Travis file. What is not understood is ignored."""
    return _blocks(_parse(text), Block())


def _blocks(node: _Node, inherited: Block) -> Iterator[Block]:
    """Yield the blocks below a node, which inherit the settings of every node above them."""
    settings = _settings_at(node, inherited)
    for child in node.children:
        # CircleCI's `run` may be a mapping, which has the shell under `command`.
        if child.key in _COMMAND_KEYS and not child.child("command").key:
            yield replace(settings, lines=node.child("before_script").lines() + child.lines())
        elif child.key not in _NOT_STEPS:
            yield from _blocks(child, settings)


def _settings_at(node: _Node, inherited: Block) -> Block:
    """Return a block with no lines, which has the inherited settings and those of the node."""
    block = replace(inherited, variables={**inherited.variables, **_variables(node)})
    for holder in (node.child("defaults").child("run"), node):
        block.folder = holder.child("working-directory").value or block.folder
    # In CircleCI, every image after the first is a service.
    if node.child("services").key or len(node.child("docker").children) > 1:
        block.has_services = True
    for line in node.child("steps", "before_script").lines():
        block.variables.update(_EXPORTED.findall(line))
        if _REPLACES_SETTINGS.search(line):
            block.replaces_settings = True
    return block


def _variables(node: _Node) -> dict[str, str]:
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


def _parse(text: str) -> _Node:
    """Build the tree from indentation alone, which is all that CI files commonly use."""
    root = _Node("")
    open_nodes = [_OpenNode(-1, root)]
    lines = text.splitlines()
    while lines:
        line = lines.pop(0)
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if not content or content.startswith("#"):
            continue

        is_item = content.startswith(_ITEM_MARK)
        if is_item:
            # A list may stand level with its key, so an item counts as a little deeper.
            _attach(open_nodes, indent + 1, _Node(""))
            content = content.removeprefix(_ITEM_MARK).strip()

        entry = _ENTRY.fullmatch(content)
        if entry:
            if is_item:
                indent += len(_ITEM_MARK)
            _attach(open_nodes, indent, _Node(entry["key"]))
            content = entry["value"] or ""

        node = open_nodes[-1].node
        if not entry and not is_item:  # a value that goes on from the line above
            content = f"{node.value} {content}".strip()
        node.value = _scalar(content, lines, indent)
    return root


def _attach(open_nodes: list[_OpenNode], indent: int, node: _Node) -> None:
    """Make the node a child of the nearest that is indented less, and close those between."""
    while open_nodes[-1].indent >= indent:
        open_nodes.pop()
    open_nodes[-1].node.children.append(node)
    open_nodes.append(_OpenNode(indent, node))


def _scalar(text: str, lines: list[str], indent: int) -> str:
    """Return a scalar's value. The lines of a block scalar are taken off the front of `lines`."""
    if _BLOCK_SCALAR.fullmatch(text):
        block = []
        while lines and _is_blank_or_deeper(lines[0], indent):
            block.append(lines.pop(0).strip())
        separator = "\n" if text.startswith("|") else " "
        return separator.join(block).strip()
    quoted = _QUOTED_SCALAR.fullmatch(text)
    return quoted["text"] if quoted else _COMMENT.sub("", text)


def _is_blank_or_deeper(line: str, indent: int) -> bool:
    return not line[: indent + 1].strip()
