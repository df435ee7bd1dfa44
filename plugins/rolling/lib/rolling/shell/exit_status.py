"""Works out which commands of a line must have succeeded, given that the line did."""

from rolling.shell.invocation import SHELLS, ShellCommand, inline_script
from rolling.shell.lexer import PIPES, Lexer, SimpleCommand


class _Node:
    """A simple command, with the subshells and substitutions that are part of it."""

    def __init__(self, simple: SimpleCommand, children: "list[_Node]") -> None:
        self.simple = simple
        self.children = children
        self.command = ShellCommand(simple, "", {})


def must_have_succeeded(text: str, pipefail: bool = False) -> list[ShellCommand]:
    """Return the commands that must have run and succeeded if the line exits with 0.

    That is `a` and `b` in `a && b`, only `b` in `a | b` or `a; b`, and neither in `a || b`.
    """
    return _succeeded_in_list(_as_tree(Lexer(text).found), pipefail)


def _as_tree(simple_commands: list[SimpleCommand]) -> list[_Node]:
    """Build a tree from the lexer's flat list, in which nested commands precede their parent."""
    nodes: list[_Node] = []
    for simple in simple_commands:
        children = []
        while nodes and nodes[-1].simple.depth > simple.depth:
            children.append(nodes.pop())
        children.reverse()
        if simple.words or simple.outputs or children:
            nodes.append(_Node(simple, children))
    return nodes


def _succeeded_in_list(nodes: list[_Node], pipefail: bool) -> list[ShellCommand]:
    if not nodes or nodes[-1].simple.ending == "&":
        return []
    if any(_can_force_success(node.command) for node in nodes):
        return []
    pipefail = _pipefail_after(nodes, pipefail)
    pipelines = _pipelines(nodes)
    succeeded: list[ShellCommand] = []
    # Go back from the last pipeline for as long as `&&` joins each to the one before.
    while pipelines:
        pipeline = pipelines.pop()
        joined_by = _operator_after(pipelines[-1]) if pipelines else ""
        if joined_by == "||":
            break
        succeeded = _succeeded_in_pipeline(pipeline, pipefail) + succeeded
        if joined_by != "&&":
            break
    return succeeded


def _can_force_success(command: ShellCommand) -> bool:
    return command.name == "trap" or command.words == ["exit", "0"]


def _pipefail_after(nodes: list[_Node], pipefail: bool) -> bool:
    """Say whether `pipefail` is on once these commands have run, given whether it was before."""
    for node in nodes:
        command = node.command
        if command.name == "set" and "pipefail" in command.words:
            pipefail = not command.words[1].startswith("+")  # `set +o` turns an option off.
    return pipefail


def _pipelines(nodes: list[_Node]) -> list[list[_Node]]:
    pipelines: list[list[_Node]] = []
    for node in nodes:
        if pipelines and _operator_after(pipelines[-1]) in PIPES:
            pipelines[-1].append(node)
        else:
            pipelines.append([node])
    return pipelines


def _operator_after(pipeline: list[_Node]) -> str:
    return pipeline[-1].simple.ending


def _succeeded_in_pipeline(pipeline: list[_Node], pipefail: bool) -> list[ShellCommand]:
    first_words = pipeline[0].simple.words
    if first_words and first_words[0] == "!":
        return []
    deciding = pipeline if pipefail else [pipeline[-1]]
    succeeded = []
    for node in deciding:
        succeeded += _succeeded_in_node(node, pipefail)
    return succeeded


def _succeeded_in_node(node: _Node, pipefail: bool) -> list[ShellCommand]:
    if not node.simple.words:  # It is a subshell.
        return _succeeded_in_list(node.children, pipefail)
    command = node.command
    if "xargs" in command.wrappers:  # It may have been given nothing to run.
        return []
    script = inline_script(command.words) if command.name in SHELLS else None
    if script is not None:
        return must_have_succeeded(script, pipefail="pipefail" in command.words)
    return [command]
