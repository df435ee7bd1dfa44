"""Parses the small subset of YAML that CI files and pre-commit's settings commonly use."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_ENTRY = re.compile(r"""["']?(?P<key>[\w.-]+)["']?:(?:\s+(?P<value>.*))?""")  # key: value
_JOB_NAME = re.compile(r"(?P<key>\S.*):(?P<value>)(\s+[&#].*)?")  # as in GitLab's `docs:lint all:`
_ITEM_MARK = "- "
_BLOCK_SCALAR = re.compile(r"[|>][+-]?")  # the value is in the indented lines below
_QUOTED_SCALAR = re.compile(r"""(["'])(?P<text>(?:(?!\1).)*)\1(\s+#.*)?""")  # "text" # comment
_COMMENT = re.compile(r"(^|\s+)#.*")


@dataclass
class YamlNode:
    """A key of a YAML mapping, or an item of a list, which has no key."""

    key: str
    value: str = ""
    children: list[YamlNode] = field(default_factory=list)

    def child(self, *keys: str) -> YamlNode:
        """Return the first child with one of these keys, or else an empty node."""
        for node in self.children:
            if node.key in keys:
                return node
        return YamlNode("")

    def lines(self) -> list[str]:
        """Return the lines of its value, and of every value below it."""
        lines = self.value.split("\n") if self.value else []
        for node in self.children:
            lines += node.lines()
        return lines

    def items(self) -> list[str]:
        """Return the values of a list, whether it has a line for each or is written `[a, b]`."""
        if self.children:
            return [node.value for node in self.children]
        items = [item.strip(" \"'") for item in self.value.strip("[]").split(",")]
        return [item for item in items if item]


class _OpenNode(NamedTuple):
    """A node that later lines may still add children to."""

    indent: int
    node: YamlNode


def parse(text: str) -> YamlNode:
    """Build the tree from indentation alone, which is all that CI files commonly use."""
    root = YamlNode("")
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
            _attach(open_nodes, indent + 1, YamlNode(""))
            content = content.removeprefix(_ITEM_MARK).strip()

        entry = _ENTRY.fullmatch(content)
        if not entry and not indent and not is_item:
            entry = _JOB_NAME.fullmatch(content)
        if entry:
            if is_item:
                indent += len(_ITEM_MARK)
            _attach(open_nodes, indent, YamlNode(entry["key"]))
            content = entry["value"] or ""

        node = open_nodes[-1].node
        if not entry and not is_item:  # a value that goes on from the line above
            content = f"{node.value} {content}".strip()
        node.value = _scalar(content, lines, indent)
    return root


def _attach(open_nodes: list[_OpenNode], indent: int, node: YamlNode) -> None:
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
