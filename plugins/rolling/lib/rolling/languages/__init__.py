"""All that the toolkit knows of programming languages: a file for each, and this list of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from rolling.languages import c, generic, go, java, javascript, php, python, ruby, rust
from rolling.languages.protocols import Kind as Kind
from rolling.languages.protocols import Language, Toolchain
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


def any_of(patterns: Iterable[str]) -> str:
    return "|".join(filter(None, patterns))


_TOOLCHAINS = [language.toolchain for language in LANGUAGES]
TOOLCHAIN = Toolchain(
    tuple(name for one in _TOOLCHAINS for name in one.version_files),
    any_of(one.launchers for one in _TOOLCHAINS),
    any_of(one.installers for one in _TOOLCHAINS),
    dict(pair for one in _TOOLCHAINS for pair in one.unattended.items()),
    dict(pair for one in _TOOLCHAINS for pair in one.offline.items()),
)
MANIFESTS = any_of(language.paths.manifest for language in LANGUAGES)
INDEXES = [language.index for language in LANGUAGES if language.index]
SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)


def of(path: str) -> Language:
    return next((one for one in LANGUAGES if path.endswith(one.suffixes)), generic.GENERIC)


def is_code(path: str) -> bool:
    """Whether it is in a programming language, even one that has no file here."""
    return path.endswith(SUFFIXES)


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
