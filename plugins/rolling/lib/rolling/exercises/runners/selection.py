"""Choosing the command and the words that run a given test file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from rolling.exercises.model import Command
from rolling.exercises.runners.wrappers import Launch, trace

Words = tuple[str, ...]

_HEAVY = re.compile(r"integration|e2e|end-to-end|acceptance|playwright|cypress", re.I)
_TAKES_NO_PATHS = (".java", ".kt", ".scala", ".cs", ".swift", ".c", ".cc", ".cpp", ".go", ".rs")


def select(
    root: Path, commands: Mapping[str, Command], tests: Mapping[str, str]
) -> list[tuple[str, Words]]:
    """The calls that run `tests`, a text for each path. A file that nothing runs is left out."""
    launches = {key: trace(root, command) for key, command in commands.items()}
    chosen: dict[str, dict[str, str]] = {}
    for path, text in tests.items():
        ranks = {
            key: _rank(f"{key} {commands[key].shell}", launch, path)
            for key, launch in launches.items()
            if _fits(key, launch, path, text)
        }
        if ranks:
            key = max(ranks, key=ranks.__getitem__)
            chosen.setdefault(key, {})[posixpath.relpath(path, launches[key].folder or ".")] = text
    calls = ((key, words) for key in chosen for words in _words(root, launches[key], chosen[key]))
    return list(dict.fromkeys(calls))


def _fits(key: str, launch: Launch, path: str, text: str) -> bool:
    if not PurePosixPath(path).is_relative_to(launch.folder):
        return False
    if launch.runner is None:
        # A guess, so never at a suite that may need, or change, a real service.
        guess = re.search("test|spec", key) and not _HEAVY.search(" ".join([key, *launch.words]))
        return bool(guess) and not re.search(r"['\"]@playwright/test['\"]", text)
    return launch.runner == "junit" or launch.runner in _runners_of(path, text)


def _runners_of(path: str, text: str) -> list[str]:
    if not re.search(r"\.[cm]?[jt]sx?$", path):
        python = ["pytest", "unittest"] if re.search(r"(?m)^class |doctest", text) else ["pytest"]
        return {".py": python, ".go": ["go"], ".rs": ["cargo"]}.get(PurePosixPath(path).suffix, [])
    imported = re.findall(r"(?:from |require\()['\"]@?(node:test|vitest|jest|playwright)\b", text)
    return imported[:1] or ["vitest", "jest", "node:test"]


def _rank(name: str, launch: Launch, path: str) -> tuple[int, ...]:
    named = [posixpath.join(launch.folder, folder, "") for folder in _folders_named(launch)]
    return (
        launch.runner is not None,
        not _HEAVY.search(name),
        launch.runner != "junit",
        len(launch.folder),
        not named or path.startswith(tuple(named)),
        launch.reached,
        -len(launch.words),  # the plainest: not the one with coverage or a filter
    )


def _folders_named(launch: Launch) -> list[str]:
    """The test folders that the command itself passes to its runner."""
    pairs = zip(launch.words, launch.words[1:])
    words = (word for before, word in pairs if not re.match(r"--(ignore|cov|root\w*)$", before))
    paths = (posixpath.normpath(word) for word in words) if launch.seen else ()
    return [path for path in paths if re.fullmatch(r"([\w-]+/)*tests(/[\w-]+)*|test/[\w/-]+", path)]


def _words(root: Path, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
    if not launch.reached:
        return [()]
    if launch.runner == "unittest":
        return [_unittest(root / launch.folder, launch, PurePosixPath(path)) for path in tests]
    if launch.runner == "go":
        return _go(launch, tests)
    if launch.runner == "cargo":
        return [_cargo(launch, path) for path in tests]
    if launch.runner == "pytest" and _folders_named(launch) and "-k" not in launch.words:
        # More paths would only add to the folder that it runs.
        return [(*tests, "-k", " or ".join(map(posixpath.basename, tests)))]
    return [() if any(path.endswith(_TAKES_NO_PATHS) for path in tests) else tuple(tests)]


def _unittest(folder: Path, launch: Launch, path: PurePosixPath) -> Words:
    if "discover" in launch.words:
        return ("-p", path.name)
    if launch.words[-1:] == ["unittest"] and not (folder / path.parent / "__init__.py").exists():
        return ("discover", "-s", str(path.parent), "-p", path.name)
    return (".".join(path.with_suffix("").parts),)


def _go(launch: Launch, tests: Mapping[str, str]) -> list[Words]:
    found = re.findall(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(", "\n".join(tests.values()))
    names = [name for name in dict.fromkeys(found) if name != "TestMain"]
    # A file of helpers, or of a suite's methods, needs its whole package.
    whole = not names or any(re.search(r"(?m)^func \(.*\) Test", text) for text in tests.values())
    only = () if whole else ("-run", f"^({'|'.join(names)})$")
    if any(word == "." or word.endswith("...") or "go list" in word for word in launch.words):
        return [only]  # go takes one list of packages, and the command has given it
    packages = {posixpath.dirname(f"./{path}") for path in tests}
    return [(*sorted(packages), *only)]


def _cargo(launch: Launch, path: str) -> Words:
    found = re.fullmatch(r"(.*?/)??(tests|src)/(.*?)(/mod|/main)?\.rs", path)
    if not found or "--" in launch.words:
        return ()
    crate, folder, module = found[1], found[2], found[3]
    placed = any(re.match(r"-p$|--package|--manifest-path", word) for word in launch.words)
    where = ("--manifest-path", f"{crate}Cargo.toml") if crate and not placed else ()
    if folder == "tests":
        return (*where, "--test", module.split("/")[0])
    whole = module in ("lib", "main") or module.startswith("bin/")
    return where if whole else (*where, module.replace("/", "::") + "::")
