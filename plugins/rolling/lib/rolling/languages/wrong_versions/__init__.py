"""Small wrong versions of one function, which show what its tests would catch.

This package only makes text. It runs nothing and writes no file. A version is meant to compile,
but no compiler is asked, so whoever runs one must allow for a few that do not.

To add a language, subclass `Dialect` in a file of its own, and add that to `_DIALECTS`.
"""

from __future__ import annotations

from rolling.languages.wrong_versions import (
    bounds,
    c,
    danger,
    dropping,
    entries,
    go,
    javascript,
    jvm,
    lazy_bodies,
    ordering,
    php,
    python,
    ruby,
    rust,
    turning,
)
from rolling.languages.wrong_versions.dialect import Dialect
from rolling.languages.wrong_versions.model import Alteration
from rolling.languages.wrong_versions.model import Defect as Defect
from rolling.languages.wrong_versions.model import WrongVersion as WrongVersion
from rolling.languages.wrong_versions.original import Original, find_original

_DIALECTS = (
    python.PythonDialect(),
    javascript.JavaScriptDialect(),
    go.GoDialect(),
    ruby.RubyDialect(),
    rust.RustDialect(),
    php.PhpDialect(),
    jvm.JavaDialect(),
    jvm.KotlinDialect(),
    c.CDialect(),
    c.CppDialect(),
)


def of_function(path: str, text: str, symbol: str) -> list[WrongVersion]:
    """Return the wrong versions of a function, or none if the file has no such function.

    The empty body is first, then up to three constants, and then the rest with the most telling
    first. A dangerous function has only the empty body and the constants.
    """
    original = find_original(path, text, symbol)
    if original is None:
        return []
    dialect = _dialect_of(path)
    alterations = lazy_bodies.alterations(original, dialect)
    if not is_dangerous(path, text, symbol):
        alterations += _small_alterations(original, dialect)

    versions: dict[str, WrongVersion] = {}
    for alteration in alterations:
        version = _version(original, alteration)
        if version.text != text:
            versions.setdefault(version.text, version)
    return list(versions.values())


def is_dangerous(path: str, text: str, symbol: str) -> bool:
    """Say whether a function seems to delete something, start a process or use the network.

    Its callees are not read. If the file does not define the symbol, the whole file is judged.
    """
    return danger.is_in(path, text, symbol, _dialect_of(path))


def _dialect_of(path: str) -> Dialect:
    for dialect in _DIALECTS:
        if path.endswith(dialect.suffixes):
            return dialect
    return Dialect()


def _small_alterations(original: Original, dialect: Dialect) -> list[Alteration]:
    outline = dialect.outline(original)
    if outline is None:
        return []
    found = [
        *dropping.alterations(original, dialect, outline.statements),
        *entries.alterations(original),
        *turning.alterations(original, dialect, outline.conditions),
        *bounds.alterations(original, dialect),
    ]
    about_behaviour = [each for each in found if not outline.is_quiet(each.position)]
    return ordering.most_telling_first(original, about_behaviour)


def _version(original: Original, alteration: Alteration) -> WrongVersion:
    start, end = alteration.span
    return WrongVersion(
        path=original.path,
        symbol=original.function.symbol,
        line=original.line_at(alteration.position),
        defect=alteration.defect,
        description=alteration.description,
        text=original.text[:start] + alteration.replacement + original.text[end:],
        is_natural=alteration.is_natural,
    )
