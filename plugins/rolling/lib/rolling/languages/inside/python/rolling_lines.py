"""Records which of the watched lines are executed.

From Python 3.12, `sys.monitoring` reports each line once. Before that, a call is compiled in ahead
of each watched statement. A trace function would slow every call of the run, and a thread has only
one, which the project's coverage needs.
"""

# mypy: ignore-errors
import ast
import builtins
import os
import sys
import warnings

from rolling_events import WANTED, WantedPaths, emit, is_generated

_MONITORING = getattr(sys, "monitoring", None)
_MONITORING_TOOL = 3  # The recorder of functions has the next one.
_PROBE = "__rolling_executed__"
_BLOCKS = ("body", "orelse", "finalbody")
# These do no work of their own.
_DECLARATIONS = ("Global", "Nonlocal", "TypeAlias", "Try", "TryStar")


def _is_executable(statement):
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant)  # a docstring, or `...`
    if isinstance(statement, ast.AnnAssign):
        return statement.value is not None
    if isinstance(statement, ast.ImportFrom):
        return statement.module != "__future__"
    return type(statement).__name__ not in _DECLARATIONS


def _is_for_type_checker(node):
    if not isinstance(node, ast.If):
        return False
    return "TYPE_CHECKING" in (getattr(node.test, "id", ""), getattr(node.test, "attr", ""))


def _blocks(node):
    """Yield each list of statements that can run, with the outer ones first."""
    children = [*getattr(node, "handlers", []), *getattr(node, "cases", [])]
    for name in _BLOCKS:
        block = getattr(node, name, None)
        if block and not (name == "body" and _is_for_type_checker(node)):
            children += block
            yield block
    for child in children:
        yield from _blocks(child)


def _statement_starts(path):
    """Map each line of a file's statements to the first line of the innermost one."""
    with open(os.path.join(WANTED["root"], path), "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The import will give them.
        tree = ast.parse(WANTED["overlay"].get(path) or file.read())
    starts = {}
    for block in _blocks(tree):
        for statement in filter(_is_executable, block):
            for line in range(statement.lineno, statement.end_lineno + 1):
                starts[line] = statement.lineno
    return starts


def _read_files():
    starts_by_path = {}
    for path in WANTED["lines"]:
        if path.endswith(".py"):
            try:
                starts_by_path[path] = _statement_starts(path)
            except (OSError, SyntaxError, ValueError):
                continue  # The file is not watched, and the toolkit says so.
    return starts_by_path


_starts = _read_files()
_paths = WantedPaths(_starts)
# The watched statements that this process has not executed yet.
_waiting = {path: set(_starts[path].values()) & set(WANTED["lines"][path]) for path in _starts}
PROBED = [] if _MONITORING else list(_starts)
compiled_with_probes = []


def announce():
    """Say which files are watched, and which of their lines begin statements."""
    for path, starts in _starts.items():
        emit({"statements": path, "lines": sorted(set(starts.values()))})
        emit({"executed": path, "lines": []})


def _note(path, line):
    if line in _waiting[path]:
        _waiting[path].discard(line)
        emit({"executed": path, "lines": [line]})


def add_probes(tree, path):
    """Put a call of `_note` ahead of each watched statement of a module's syntax tree."""
    for block in list(_blocks(tree)):
        statements = []
        for statement in block:
            if statement.lineno in _waiting[path] and _is_executable(statement):
                statements.append(_probe(path, statement))
            statements.append(statement)
        block[:] = statements


def _probe(path, statement):
    """Return a probe on the line where its statement starts, so that coverage sees no new line."""
    [probe] = ast.parse(f"{_PROBE}({path!r}, {statement.lineno})").body
    first = [*getattr(statement, "decorator_list", []), statement][0]
    return ast.increment_lineno(probe, first.lineno - 1)


def _on_audit(event, arguments):
    """Notice a watched file that runs with no probes, as a script does."""
    if event == "exec":
        [code] = arguments
        path = _paths[getattr(code, "co_filename", "")]
        if path and code not in compiled_with_probes:
            emit({"executed": path, "lines": None})


def _on_start(code, _offset):
    if _paths[code.co_filename] and not is_generated(code):
        _MONITORING.set_local_events(_MONITORING_TOOL, code, _MONITORING.events.LINE)
    return _MONITORING.DISABLE


def _on_line(code, line):
    path = _paths[code.co_filename]
    _note(path, _starts[path].get(line))
    return _MONITORING.DISABLE


if PROBED:
    setattr(builtins, _PROBE, _note)
    sys.addaudithook(_on_audit)
elif _starts:
    _MONITORING.use_tool_id(_MONITORING_TOOL, "rolling-lines")
    _MONITORING.register_callback(_MONITORING_TOOL, _MONITORING.events.PY_START, _on_start)
    _MONITORING.register_callback(_MONITORING_TOOL, _MONITORING.events.LINE, _on_line)
    _MONITORING.set_events(_MONITORING_TOOL, _MONITORING.events.PY_START)
