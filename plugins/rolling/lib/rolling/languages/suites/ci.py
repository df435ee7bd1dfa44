"""The shell that a CI file runs, each block with the variables and the folder that it is given."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

_ENTRY = re.compile(r"""["']?([\w.-]+)["']?:(?:\s+(.*))?""")
_COMMAND_KEYS = ("run", "script", "command")
_VARIABLE_KEYS = ("env", "variables", "environment")
_NOT_STEPS = ("services", "container", "docker", "strategy", "with", "defaults", *_VARIABLE_KEYS)
_EXPORTED = re.compile(r"""echo ["']?(\w+)=(.*?)["']? *>> *"?\$GITHUB_ENV""")
_REPLACES_SETTINGS = re.compile(
    r"\b(cp|mv|ln) .*[./_-](test|testing|ci)\b\S* +\S*(\.env|database\.yml|settings\w*\.py)\s*$"
)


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
        return next((node for node in self.children if node.key in keys), _Node(""))

    def lines(self) -> list[str]:
        found = self.value.split("\n") if self.value else []
        for node in self.children:
            found += node.lines()
        return found


def blocks(text: str) -> Iterator[Block]:
    """Read a GitHub, GitLab, CircleCI or Travis file. What is not understood is passed over."""
    return _blocks(_parse(text), Block())


def _blocks(node: _Node, around: Block) -> Iterator[Block]:
    here = replace(around, variables={**around.variables, **_variables(node)})
    for holder in (node.child("defaults").child("run"), node):
        here.folder = holder.child("working-directory").value or here.folder
    if node.child("services").key or len(node.child("docker").children) > 1:
        here.has_services = True
    for line in node.child("steps", "before_script").lines():
        here.variables.update(_EXPORTED.findall(line))
        if _REPLACES_SETTINGS.search(line):
            here.replaces_settings = True

    for child in node.children:
        if child.key in _COMMAND_KEYS and not child.child("command").key:
            yield replace(here, lines=node.child("before_script").lines() + child.lines())
        elif child.key not in _NOT_STEPS:
            yield from _blocks(child, here)


def _variables(node: _Node) -> dict[str, str]:
    holder = node.child(*_VARIABLE_KEYS)
    found = {}
    for child in holder.child("global").children or holder.children:
        if child.key and not child.children:
            found[child.key] = child.value
        elif not child.key:
            found.update(re.findall(r"(\w+)=(\S*)", child.value))
    found.update(re.findall(r"(\w+): *[\"']?([^,}\"']*[^,}\"' ])", holder.value))  # as `{A: b}`
    return found


def _parse(text: str) -> _Node:
    """Build the tree from indentation alone, which is all that CI files commonly use."""
    root = _Node("")
    open_nodes = [(-1, root)]
    lines = text.splitlines()
    while lines:
        line = lines.pop(0)
        rest = line.strip()
        indent = len(line) - len(line.lstrip())
        if not rest or rest.startswith("#"):
            continue
        node = _Node("")
        is_item = rest.startswith("- ")
        if is_item:
            _attach(open_nodes, indent + 1, node)  # a list may stand level with its key
            indent, rest = indent + 2, rest[2:].strip()
        entry = _ENTRY.fullmatch(rest)
        if entry:
            node, rest = _Node(entry[1]), entry[2] or ""
            _attach(open_nodes, indent, node)
        elif is_item:
            indent -= 2
        else:
            node = open_nodes[-1][1]  # a value that goes on from the line above
            rest = f"{node.value} {rest}".strip()
        node.value = _value(rest, lines, indent)
    return root


def _attach(open_nodes: list[tuple[int, _Node]], indent: int, node: _Node) -> None:
    while open_nodes[-1][0] >= indent:
        open_nodes.pop()
    open_nodes[-1][1].children.append(node)
    open_nodes.append((indent, node))


def _value(text: str, lines: list[str], indent: int) -> str:
    """Return a scalar. The lines of a block scalar are taken off the front of `lines`."""
    if re.fullmatch(r"[|>][+-]?", text):
        block = []
        while lines and not lines[0][: indent + 1].strip():
            block.append(lines.pop(0).strip())
        return ("\n" if text[0] == "|" else " ").join(block).strip()
    quoted = re.fullmatch(r"""(["'])((?:(?!\1).)*)\1(\s+#.*)?""", text)
    return quoted[2] if quoted else re.sub(r"(^|\s+)#.*", "", text)
