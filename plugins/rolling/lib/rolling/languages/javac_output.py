"""Reading the errors of Java's compiler from the output of Maven or Gradle."""

import re
from pathlib import Path

from rolling.languages import source
from rolling.languages.source import Syntax
from rolling.shell.scripts import read_project_file

_DIAGNOSTIC = re.compile(
    # Maven marks the line, and an old Gradle leaves the task's name at its start.
    r"(?m)^(?:\[ERROR\] |:[\w:.-]+)?"
    r"(?P<message>(?P<file>/.*\.java):"
    r"(?:\[(?P<maven_line>\d+),(?P<column>\d+)\]|(?P<line>\d+): error:) .*"
    r"(?:\n.*\n(?P<caret_indent>[ \t]*)\^)?"  # the line of source, and a caret under the place
    r"(?:\n(?:\[ERROR\] )?  +\w+ *:.*)*)"  # details, such as `symbol: method total()`
)
_CALL = re.compile(r"([\w$]+)(?:<[^()]*>)?\(")  # `add(` or `Box<Item>(`


def errors(output: str, syntax: Syntax) -> list[str]:
    """Return each of the compiler's errors once, though Maven prints each twice."""
    by_first_line: dict[str, str] = {}
    for diagnostic in _DIAGNOSTIC.finditer(output):
        message = diagnostic["message"].replace("[ERROR] ", "")
        # Where a method has no overloads yet, javac blames the argument and names no method.
        if "incompatible types" in message:
            method = _method_being_called(_text_before(diagnostic), syntax)
            if method:
                message += f"\n  in the call of: {method}"
        first_line, _, _ = message.partition("\n")
        by_first_line.setdefault(first_line, message)
    return list(by_first_line.values())


def _text_before(diagnostic: re.Match[str]) -> str:
    """Return the text of the file that an error is in, up to the place that it points at."""
    file = Path(diagnostic["file"])
    line_number = int(diagnostic["maven_line"] or diagnostic["line"])
    if diagnostic["column"]:
        column = int(diagnostic["column"]) - 1
    else:
        column = len(diagnostic["caret_indent"] or "")
    text = read_project_file(file.parent, file.name).expandtabs()
    lines = text.split("\n")[:line_number]
    lines[-1] = lines[-1][:column]
    return "\n".join(lines)


def _method_being_called(text: str, syntax: Syntax) -> str:
    """Return the name of the innermost call that is still open where the text ends, or nothing."""
    _, _, statement = source.blanked(text, syntax).rpartition(";")
    calls = list(_CALL.finditer(statement))
    for call in reversed(calls):
        if not source.bracket_end(statement, call.end() - 1):
            return call[1]
    return ""
