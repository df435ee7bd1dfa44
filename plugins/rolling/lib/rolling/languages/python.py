"""Python, with pytest and unittest."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath

from rolling.languages import bodies, python_commands
from rolling.languages.project import Guess, Project
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.python_runners import SUFFIXES, Pytest, Unittest
from rolling.languages.results import Signs, without_case
from rolling.languages.source import QUOTED, WORD, Definition, Function, Syntax, blanked, cut
from rolling.paths import join_path

_END_OF_LINE = r"\s*?(?:#.*)?\n"
_FROM_IMPORT = r"^from \S+ import (\([^()]*\)|[\w, ]+)" + _END_OF_LINE  # from shop import a, b
_PLAIN_IMPORT = r"^import (\w+|[\w.]+ as \w+)" + _END_OF_LINE  # import os.path as paths
_TRIPLE_QUOTED = r"""("{3}|'{3})(?s:\\.|[^\\])*?\1"""
_DEF_OR_CLASS = rf"\b(?:async +)?(?:def|class) +({WORD})"  # async def total
_GLOBAL = rf"^({WORD}) *(?::[^=\n]+)?=(?!=)"  # LIMIT: int =
# The groups are the leading dots and the name: `..` and `shop.cart` in `from ..shop.cart import`.
_IMPORTED_MODULE = re.compile(r"(?m)^ *(?:from|import) (\.*)([\w.]*)")
# What lies between a function's parameters and its body, in code whose strings are blanked.
_BEFORE_BODY = re.compile(
    r"[^:]*:"  # any return type, and the colon
    r'(?:\s*[rRu]?" *" *(?=\r?\n|$)'  # then a docstring
    r"| *(?=\r?\n))?"  # or the spaces that end the line
)
_SIGN_OF_TESTS = re.compile(r"assert|TestCase|\b(py|unit|doc)test\b")

# A missing attribute on a built-in type means a wrong value, and not a name yet to be written.
_BUILT_IN = "NoneType|str|bytes|int|float|bool|list|tuple|dict|set|function"
_MISSING_ATTRIBUTE = (
    rf"(?:'(?!(?:{_BUILT_IN})')[^'\s]+' object"  # 'Cart' object
    r"|(?:module|type object) '[^'\s]+'"  # module 'shop'
    r"|>)"  # <module 'shop'>, as `mock.patch` puts it
    rf" (?:has no|does not have the) attribute '({WORD})'"
)
_CALLED = rf"(?:__init__|({WORD}))\(\) "  # `total() `, where a constructor's name is not captured


class Python(Language):
    suffixes = SUFFIXES
    runners = (Pytest(), Unittest())
    paths = Paths(
        test=r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$",  # test_cart.py, cart_test.py, tests.py
        support=r"(^|/)conftest\.py$",
        dependencies=(
            r"(^|/)(pyproject\.toml|setup\.cfg|Pipfile"
            r"|(requirements/?|constraints)[^/]*\.(txt|in))$"  # requirements/dev.txt
            r"|^((packages|libs)/[^/]+/)?setup\.py$"  # only at the top of a package
        ),
        # Test utilities that a package ships to its users, such as django/test/client.py.
        source=(
            r"^(?!src/|tests?/)\w+/test/"
            r"(?!_|\w*(base|common|fixture|help|mock|util))"  # no helper of its own tests
            r"\w+\.py$"
        ),
        config=r"(^|/)(tox\.ini|pytest\.ini|mypy\.ini|ruff\.toml)$",
        manifest=r"pyproject\.toml",
    )
    toolchain = Toolchain(
        version_files=(".python-version",),
        launchers=r"python[\d.]*",
        installers="tox|nox|hatch|uvx|pipx",
        # uv would first install what the tree's lockfile says, and the tree may be years old.
        unattended={"PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"},
        offline={"UV_OFFLINE": "1", "PIP_NO_INDEX": "1"},
    )
    index = "__init__"
    call_method = "__call__"
    constructor = "__init__"
    unbound = "is not defined|cannot import name"
    stub = "raise NotImplementedError"
    private = r"\bdef _(?!_)"
    syntax = Syntax(
        imports=f"{_FROM_IMPORT}|{_PLAIN_IMPORT}",
        comments="#.*",
        strings=f"{_TRIPLE_QUOTED}|{QUOTED}",
        heading=f"{_DEF_OR_CLASS}|{_GLOBAL}",
    )
    signs = Signs(
        environment=(r"No module named '?_?pytest\b", ": unrecognized arg", "Failed to spawn: "),
        imports=(rf"No module named '?({WORD}(?:\.{WORD})*)", "file or directory not found"),
        names=(
            rf"cannot import name '({WORD})'",
            rf"name '({WORD})' is not defined",
            rf"fixture '({WORD})' not found",
            _MISSING_ATTRIBUTE,
            rf"AttributeError: ({WORD})$",  # from a module's or a class's own __getattr__
            _CALLED + rf"got an unexpected keyword argument '({WORD})'",
            _CALLED + r"(?:takes .* given|takes no arguments|missing \d+ required)",
        ),
        syntax=(r"\b(?:Syntax|Indentation|Tab)Error\b",),
    )

    def functions(self, text: str) -> Iterator[Function]:
        """Yield each function that has a statement after its docstring."""
        code = blanked(text, self.syntax)
        for definition in self.definitions(text):
            start = _body_start(code, definition)
            if start is not None and code[start : definition.end].strip():
                yield from bodies.trimmed(text, definition, start, _body_end(text, definition))

    def module(self, path: str) -> str:
        return re.sub(r"(/__init__)?\.pyi?$", "", path)

    def imports(self, project: Project, path: str) -> Iterator[str]:
        for dots, name in _IMPORTED_MODULE.findall(project.text(path)):
            if dots:
                upwards = [".." for _ in dots]
                yield join_path(path, *upwards, *name.split("."))
            elif "." in name:  # a bare name is usually a library's
                yield join_path(*name.split("."))

    def is_test(self, path: str, read: Callable[[str], str]) -> bool:
        """Look inside a `tests.py`, since it may be source, like a template engine's `is` tests."""
        if posixpath.basename(path) != "tests.py":
            return True
        text = read(path)
        return not text or bool(_SIGN_OF_TESTS.search(text))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        unwanted = {_class_and_function(path, test) for test in test_ids}
        spans = []
        for definition in self.definitions(text):
            if (*definition.owners, definition.name) in unwanted:
                spans.append(definition.span)
        while spans:
            text = cut(text, spans, "#(?!!)")  # with the comments above, but not a `#!` line
            # Then remove any class that is left with no body.
            spans = [
                definition.span
                for definition in self.definitions(text)
                if text[definition.end - 1] == ":"
            ]
        return text

    def guesses(self, project: Project) -> Iterator[Guess]:
        return python_commands.guesses(project)

    def project_name(self, project: Project) -> str:
        return project.name_in("pyproject.toml", r"project|tool\.poetry")


def _body_start(code: str, definition: Definition) -> int | None:
    """Return where a function's body starts, after any docstring. Other definitions have none."""
    name = rf"{re.escape(definition.name)}(?!{WORD})"
    if re.search(rf"\bclass +{name}", code[definition.start : definition.end]):
        return None
    after_parameters = bodies.after_heading(code, definition, rf"\bdef +{name}[^(]*")
    if not after_parameters:
        return None
    before_body = _BEFORE_BODY.match(code, after_parameters, definition.end)
    return before_body.end() if before_body else None


def _body_end(text: str, definition: Definition) -> int:
    """Return where a function's body ends. Comments after its last statement are part of it."""
    body_indent = definition.start - text.rfind("\n", 0, definition.start)  # one more than `def`
    indented_comment = rf"\n[\r\n]*[ \t]{{{body_indent},}}#.*"
    comments = re.compile(rf".*({indented_comment})*").match(text, definition.end)
    return comments.end() if comments else definition.end


def _class_and_function(path: str, test_id: str) -> tuple[str, ...] | None:
    """Return the names that lead to a test in this file, or None if the id is another file's."""
    module, _, names = without_case(test_id).partition(".py::")
    if names:  # pytest's path.py::Class::test
        return tuple(names.split("::")) if path.endswith(f"{module}.py") else None
    if "::" not in module:  # unittest's module.Class.test
        return tuple(module.split(".")[-2:])
    # A command's own JUnit report has module.Class::test.
    _, _, after_module = module.rpartition(PurePosixPath(path).stem)
    if not after_module:  # the test has the name of its file
        return (path.removesuffix(".py"),)
    return tuple(after_module.replace(".", "::").removeprefix("::").split("::"))
