"""Finding which of a Cargo package's targets a file is compiled into, and as which module."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from rolling.paths import join_path
from rolling.shell.scripts import read_project_file

_TABLE = re.compile(r"(?ms)^[ \t]*\[\[?(lib|bin|test)\]\]?[^\n]*(.*?)(?=^[ \t]*\[|\Z)")
_MODULE = re.compile(
    r"""(?m)(?:^|(?<=;))[ \t]*(?:#\[path *= *"([^"]+)"\]\s*)?(?:#\[.*?\]\s*)*"""
    r"(?:pub(?:\([^)]*\))? +)?mod +(?:r#)?(\w+) *;"
)


class CargoTarget(NamedTuple):
    flags: tuple[str, ...]  # that make `cargo test` run it alone
    root: str  # its first file, from the package's folder
    tested: bool = True  # a plain `cargo test` runs it


def package_of(folder: Path, path: str) -> str:
    """The folder of the package that has a file. Both are relative to `folder`."""
    usual = re.match(r"(.*?)/(?:src|tests)/", path)
    if usual and not (folder / usual[1]).exists():
        return usual[1]  # only another tree has it
    while path:
        path = posixpath.dirname(path)
        if "[package]" in read_project_file(folder, join_path(path, "Cargo.toml")):
            break
    return path


def holding(package: Path, path: str) -> list[tuple[CargoTarget, str]]:
    """Each target that has this file, with how the names of the file's tests begin there."""
    found = []
    for target in _targets(package, path):
        modules = _modules(package, target.root)
        if path in modules:
            found.append((target, modules[path]))
    return found


def _targets(package: Path, wanted: str) -> list[CargoTarget]:
    """`wanted` may be a test that only another tree has."""
    manifest = read_project_file(package, "Cargo.toml")
    files = {wanted}
    for pattern in (
        "src/*.rs",
        "src/bin/*.rs",
        "src/bin/*/main.rs",
        "tests/*.rs",
        "tests/*/main.rs",
    ):
        files.update(file.relative_to(package).as_posix() for file in package.glob(pattern))
    usual = {}  # the files that cargo finds by itself, by kind and name
    for file in sorted(files):
        found = re.fullmatch(r"(tests|src/bin)/([^/]+?)(/main)?\.rs", file)
        if found:
            usual["test" if found[1] == "tests" else "bin", found[2]] = file
    if "src/main.rs" in files:
        usual["bin", _value(manifest.partition("[package]")[2], "name")] = "src/main.rs"
    if "src/lib.rs" in files:
        usual["lib", ""] = "src/lib.rs"

    declared = {}
    for kind, table in _TABLE.findall(manifest):
        name = "" if kind == "lib" else _value(table, "name")
        root = _value(table, "path") or usual.get((kind, name), "src/main.rs")
        tested = _value(table, "test") != "false" and "required-features" not in table
        declared[kind, name] = CargoTarget(_flags(kind, name), join_path(root), tested)
    targets = list(declared.values())
    roots = {target.root for target in targets}
    for (kind, name), root in usual.items():
        automatic = _value(manifest, f"auto{kind}s?") != "false"
        if automatic and (kind, name) not in declared and root not in roots:
            targets.append(CargoTarget(_flags(kind, name), root))
    return targets


def _flags(kind: str, name: str) -> tuple[str, ...]:
    return ("--lib",) if kind == "lib" else (f"--{kind}", name)


def _value(table: str, key: str) -> str:
    found = re.search(rf"""(?m)^[ \t]*{key} *= *["']?([^"'\s#]*)""", table)
    return found[1] if found else ""


def _modules(package: Path, root: str) -> dict[str, str]:
    """Each file that `mod` lines lead to from `root`, with its module's path."""
    modules = {root: ""}
    waiting = [(root, posixpath.dirname(root))]  # a file, and the folder of its modules
    while waiting:
        file, folder = waiting.pop()
        for placed, name in _MODULE.findall(read_project_file(package, file)):
            below = join_path(folder, name)
            child = f"{below}.rs"
            if placed:
                child = join_path(posixpath.dirname(file), placed)
                below = posixpath.dirname(child)
            elif (package / below / "mod.rs").is_file():
                child = f"{below}/mod.rs"
            if child not in modules:
                modules[child] = f"{modules[file]}{name}::"
                waiting.append((child, below))
    return modules
