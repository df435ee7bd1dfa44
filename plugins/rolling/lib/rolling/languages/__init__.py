"""All that the toolkit knows of programming languages: a file for each, and this list of them.

To add a language:

1. Write a file for it here, with `go.py` as the model. It subclasses `Language`, and `Runner` for
   each test runner. `protocols.py` says what those have to provide.
2. Add a line to `LANGUAGES`. Maps then accept the names of its runners.
3. Take out of `generic.py` whatever that knows of it: suffixes, paths, a guessed command.
4. Hooks have no time to import this package, so they have lists of their own. Unless they are
   there already, add its formatter to `hooks/writes.py`, its runner to `hooks/check_result.py`
   (which has a separate list for programs that do more than test), and a wrapper like
   `bundle exec` to `shell/invocation.py`.
5. Put its tests in `tests/languages/`, as subclasses of those in `conformance.py` there, with a
   small project for each runner in `tests/projects.py`.
6. List it in the README and in `docs/exercises.md`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from rolling.languages import c, generic, go, java, javascript, php, python, ruby, rust
from rolling.languages.protocols import Kind as Kind
from rolling.languages.protocols import Language, Runner, Toolchain
from rolling.text import joined

# A file belongs to the first language that lists its suffix.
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


def any_of(patterns: Iterable[str]) -> str:
    """Return a pattern that matches whatever one of these does. Empty ones are left out."""
    return "|".join(pattern for pattern in patterns if pattern)


def _runners_by_name() -> dict[str, Runner]:
    runners = {}
    for language in LANGUAGES:
        for runner in language.runners:
            runners[runner.name] = runner
    runners[generic.JUNIT.name] = generic.JUNIT
    return runners


def _runner_names_by_alias() -> dict[str, str]:
    names = {}
    for runner in RUNNERS.values():
        for alias in runner.aliases:
            names[alias] = runner.name
    return names


def _merged_toolchain() -> Toolchain:
    """Return the toolchains of all languages as one, since a command may start any of them."""
    toolchains = [language.toolchain for language in LANGUAGES]
    version_files: list[str] = []
    unattended: dict[str, str] = {}
    offline: dict[str, str] = {}
    for toolchain in toolchains:
        version_files += toolchain.version_files
        unattended.update(toolchain.unattended)
        offline.update(toolchain.offline)
    return Toolchain(
        version_files=tuple(version_files),
        launchers=any_of(toolchain.launchers for toolchain in toolchains),
        installers=any_of(toolchain.installers for toolchain in toolchains),
        unattended=unattended,
        offline=offline,
    )


def _all_suffixes() -> tuple[str, ...]:
    suffixes: list[str] = []
    for language in LANGUAGES:
        suffixes += language.suffixes
    return tuple(suffixes)


RUNNERS = _runners_by_name()
RUNNER_ALIASES = _runner_names_by_alias()
TOOLCHAIN = _merged_toolchain()
SUFFIXES = _all_suffixes()
MANIFESTS = any_of(language.paths.manifest for language in LANGUAGES)
INDEXES = [language.index for language in LANGUAGES if language.index]


def of(path: str) -> Language:
    """Return the language of a file, judging by its suffix."""
    for language in LANGUAGES:
        if path.endswith(language.suffixes):
            return language
    return generic.GENERIC


def is_code(path: str) -> bool:
    """Say whether a file is in a programming language, even one with no module in this package."""
    return path.endswith(SUFFIXES)


def source_of(path: str, text: str, tests: Sequence[str]) -> str:
    """Return the source lines of these tests, or "" if they cannot be located."""
    without_tests = of(path).without(path, text, tests)
    if without_tests == text:
        return ""
    lines = text.splitlines(keepends=True)
    matcher = SequenceMatcher(None, without_tests.splitlines(keepends=True), lines)
    pieces = []
    for operation, _, _, start, end in matcher.get_opcodes():
        if operation != "equal":
            pieces.append("".join(lines[start:end]).strip("\r\n"))
    return joined(*pieces)


def is_migration(path: str) -> bool:
    """Say whether a file is in a folder of database migrations."""
    return bool(re.search(generic.MIGRATIONS, path))
