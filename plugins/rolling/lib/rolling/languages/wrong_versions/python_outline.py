"""Finding the statements and conditions of a Python function, from its syntax tree."""

from __future__ import annotations

import ast
import re
import warnings

from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import QUIET_CALL
from rolling.languages.wrong_versions.model import Outline, Statement, Worth
from rolling.languages.wrong_versions.original import Original

_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_QUIET_STATEMENT = re.compile(rf"(?:await )?{QUIET_CALL}|raise AssertionError|(?:time\.)?sleep\(")
_NARROWING = re.compile(r"(\w+) = (?:typing\.)?cast\(.*, \1\)")


def read(original: Original) -> Outline | None:
    """Return a function's outline, or None if its syntax is newer than this Python's."""
    # Only the function is parsed, since the rest of the file may have newer syntax.
    start = original.line_start(original.function.definition.start)
    source = original.text[start : original.function.body[1]]
    opening = "if True:\n" if source[0].isspace() else ""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as for an unknown escape in a string
            tree = ast.parse(opening + source)
    except (SyntaxError, ValueError):
        return None
    reader = _Reader(original, opening + source, start - len(opening))
    reader.visit(tree.body[0].body[0] if isinstance(tree.body[0], ast.If) else tree.body[0])
    return reader.outline


class _Reader(ast.NodeVisitor):
    """Fills in an outline. `source` is what was parsed, and `offset` is where it is in the file."""

    def __init__(self, original: Original, source: str, offset: int) -> None:
        self.outline = Outline()
        self._original = original
        self._lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", source)
        self._line_starts = []
        for line in self._lines:
            self._line_starts.append(offset)
            offset += len(line)
        self._bound_names: set[str] = set()  # those that surely have a value by now
        self._open_while_loops = 0

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.JoinedStr):
            return  # before Python 3.12, the positions inside an f-string are wrong
        if isinstance(node, ast.stmt):
            if self._is_quiet(node):
                self.outline.quiet.append(self._span(node))
                return
            worth = self._worth_of_dropping(node)
            is_elif = self._code(node).startswith("elif")
            if worth and not is_elif:
                self.outline.statements.append(Statement(self._span(node), worth))
        super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        self.outline.quiet.append((self._span(node)[0], self._span(node.body[0])[0]))
        self._visit_block(node.body, parameters)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> None:
        self.visit_FunctionDef(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.outline.quiet.append(self._span(node))

    def visit_If(self, node: ast.If) -> None:
        self._add_condition(node.test)
        self._visit_block(node.body)
        self._visit_block(node.orelse)

    def visit_While(self, node: ast.While) -> None:
        # Its condition is left alone, since the opposite would most likely loop for ever.
        self._open_while_loops += 1
        self._visit_block(node.body)
        self._open_while_loops -= 1

    def visit_Try(self, node: ast.Try) -> None:
        self._visit_block(node.body)
        for handler in node.handlers:
            self._visit_block(handler.body)
        self._visit_block(node.orelse)
        self._visit_block(node.finalbody)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._bound_names.update(each.id for each in node.targets if isinstance(each, ast.Name))
        self.visit(node.value)

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self._add_condition(node.test)
        self.visit(node.body)
        self.visit(node.orelse)

    def visit_comprehension(self, node: ast.comprehension) -> None:
        self.visit(node.iter)
        for condition in node.ifs:
            self._add_condition(condition)

    def visit_Compare(self, node: ast.Compare) -> None:
        self._add_condition(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> None:
        if isinstance(node.op, ast.Not):
            self._add_condition(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        # Otherwise it may choose a value, as `name or "nobody"` does.
        if isinstance(node.values[-1], (ast.Compare, ast.UnaryOp)):
            self._add_condition(node)
        else:
            self.generic_visit(node)

    def _visit_block(self, block: list[ast.stmt], parameters: set[str] | None = None) -> None:
        bound_outside = self._bound_names
        self._bound_names = bound_outside | (parameters or set())
        for statement in block:
            self.visit(statement)
        self._bound_names = bound_outside

    def _add_condition(self, node: ast.expr) -> None:
        if not isinstance(node, (ast.NamedExpr, ast.IfExp, ast.Lambda)):
            self.outline.conditions.append(self._span(node))
        if isinstance(node, ast.Call):
            self.generic_visit(node)  # for the conditions inside `any(...)`

    def _is_quiet(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            branches = [*node.body, *node.orelse]
            return "TYPE_CHECKING" in self._code(node.test) or all(map(self._is_quiet, branches))
        if isinstance(node, (ast.Expr, ast.Raise)):
            return bool(_QUIET_STATEMENT.match(self._code(node)))
        if isinstance(node, ast.Assign):
            return bool(_NARROWING.fullmatch(self._code(node)))
        return isinstance(node, ast.Assert)

    def _worth_of_dropping(self, node: ast.stmt) -> Worth | None:
        if isinstance(node, ast.Expr):
            return Worth.MOST if isinstance(node.value, (ast.Call, ast.Await)) else None
        if isinstance(node, ast.Assign):
            return self._worth_of_assignment(node.targets[0])
        if isinstance(node, ast.AugAssign):
            return self._worth_of_assignment(node.target)
        if isinstance(node, ast.If):
            return self._worth_of_branch(node)
        return Worth.MUCH if isinstance(node, (ast.Raise, ast.Delete)) else None

    def _worth_of_assignment(self, target: ast.expr) -> Worth | None:
        if isinstance(target, (ast.Attribute, ast.Subscript)):
            return Worth.MOST
        # Without its first assignment a name only raises an error, and a loop may never end.
        is_bound = isinstance(target, ast.Name) and target.id in self._bound_names
        return Worth.SOME if is_bound and not self._open_while_loops else None

    def _worth_of_branch(self, node: ast.If) -> Worth | None:
        """Return the worth of leaving out a guard clause, or an `if` that has one statement."""
        binds_a_name = any(isinstance(each, ast.NamedExpr) for each in ast.walk(node.test))
        if node.orelse or binds_a_name:
            return None
        statements = [each for each in node.body if not self._is_quiet(each)]
        if len(statements) != 1:
            return None
        if isinstance(statements[0], _JUMPS):
            return None if self._open_while_loops else Worth.MUCH
        return self._worth_of_dropping(statements[0]) if len(node.body) == 1 else None

    def _code(self, node: ast.stmt | ast.expr) -> str:
        start, end = self._span(node)
        return self._original.code[start:end]

    def _span(self, node: ast.stmt | ast.expr) -> Span:
        start = self._position(node.lineno, node.col_offset)
        return start, self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def _position(self, line: int, column_in_bytes: int) -> int:
        before = self._lines[line - 1].encode()[:column_in_bytes].decode()
        return self._line_starts[line - 1] + len(before)
