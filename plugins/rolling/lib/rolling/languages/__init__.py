"""All that the toolkit knows of programming languages: a file for each, and this list of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path

from rolling.languages import c, generic, go, java, javascript, php, python, ruby, rust
from rolling.languages.protocols import Kind as Kind
from rolling.languages.protocols import Language, Toolchain
from rolling.shell.globs import covers
from rolling.shell.scripts import text_in
from rolling.text import joined

# The first that has a file's suffix gets the file.
LANGUAGES: tuple[Language, ...] = (
    python.Python(),
    javascript.JavaScript(),
    go.Go(),
    rust.Rust(),
    ruby.Ruby(),
    php.Php(),
    java.Java(),
    java.OnTheJvm(),
    c.C(),
    generic.GENERIC,
)
RUNNERS = {
    runner.name: runner
    for runner in (*(runner for one in LANGUAGES for runner in one.runners), generic.JUNIT)
}
RUNNER_ALIASES = {alias: name for name, runner in RUNNERS.items() for alias in runner.aliases}


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(filter(None, patterns))


_TOOLCHAINS = [language.toolchain for language in LANGUAGES]
TOOLCHAIN = Toolchain(
    tuple(name for one in _TOOLCHAINS for name in one.version_files),
    _any_of(one.launchers for one in _TOOLCHAINS),
    _any_of(one.installers for one in _TOOLCHAINS),
    dict(pair for one in _TOOLCHAINS for pair in one.unattended.items()),
    dict(pair for one in _TOOLCHAINS for pair in one.offline.items()),
)
MANIFESTS = _any_of(language.paths.manifest for language in LANGUAGES)
INDEXES = [language.index for language in LANGUAGES if language.index]
SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)
# The first that matches decides. A manifest has no suffix of its language, so all are asked.
_KINDS = [
    (kind, re.compile(_any_of(patterns)))
    for kind, patterns in (
        (Kind.CONFIG, [generic.TOOL_FOLDERS]),
        (Kind.SUPPORT, [language.paths.support for language in LANGUAGES]),
        (Kind.TEST, [language.paths.test for language in LANGUAGES]),
        (Kind.SOURCE, [language.paths.source for language in LANGUAGES]),
        (Kind.SUPPORT, [generic.TEST_FOLDERS]),
        (Kind.DEPENDENCIES, [language.paths.dependencies for language in LANGUAGES]),
        (Kind.SCHEMA, [generic.MIGRATIONS, generic.SCHEMAS]),
        (Kind.DOC, [generic.DOCS]),
        (Kind.CONFIG, [language.paths.config for language in LANGUAGES]),
    )
]
_ASIDE = re.compile(
    r"(^|/)_?(examples?|samples?|demos?|docs?|bench\w*|fuzz|scripts|generated)/|^testing/"
    r"|\.(json|ya?ml|(d|test-d|min|config|workspace|stories)\.\w+)$|(^|/)(Docker|Make)file$"
)


def of(path: str) -> Language:
    return next((one for one in LANGUAGES if path.endswith(one.suffixes)), generic.GENERIC)


def is_code(path: str) -> bool:
    """Whether it is in a programming language, even one that has no file here."""
    return path.endswith(SUFFIXES)


_declared: Callable[[], Sequence[str]] = tuple
_root: Path | None = None


def declare_tests(root: Path, patterns: Callable[[], Sequence[str]]) -> None:
    """From now on only files that match are tests, if there is a pattern. Asked once, if at all."""
    global _declared, _root
    _declared, _root = cache(patterns), root
    kind.cache_clear()


@cache
def kind(path: str) -> Kind:
    """What a file is for, judged by its path, unless its language has to look inside."""
    if covers(_declared(), path):
        return Kind.TEST
    for guess, pattern in _KINDS:
        if pattern.search(path) and (guess is not Kind.TEST or _is_test(path)):
            return guess
    return Kind.SOURCE


def _is_test(path: str) -> bool:
    return not _declared() and (not _root or of(path).is_test(path, partial(text_in, _root)))


def is_product(path: str) -> bool:
    """Source that is the project itself, not its examples, settings or tools."""
    return kind(path) is Kind.SOURCE and not _is_aside(path)


@cache
def _is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))


def may_have_tests(path: str) -> bool:
    """Whether it is source, in a language that keeps tests there."""
    return bool(of(path).inline_marks) and kind(path) is Kind.SOURCE


def split(path: str, text: str) -> tuple[str, str]:
    """A file's code, and its inline tests."""
    return of(path).split(text) if may_have_tests(path) else (text, "")


def source_of(path: str, text: str, tests: Sequence[str]) -> str:
    """The lines of these tests, or nothing where they cannot be picked out."""
    rest = of(path).without(path, text, tests)
    lines, others = (each.splitlines(keepends=True) for each in (text, rest))
    edits = SequenceMatcher(None, others, lines).get_opcodes() if rest != text else []
    return joined(
        *("".join(lines[a:b]).strip("\r\n") for how, _, _, a, b in edits if how != "equal")
    )


def is_migration(path: str) -> bool:
    return bool(re.search(generic.MIGRATIONS, path))
