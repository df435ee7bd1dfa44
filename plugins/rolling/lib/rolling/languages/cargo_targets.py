"""Finding which of a Cargo package's targets a file is compiled into, and as which module."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from rolling.paths import join_path
from rolling.shell.scripts import read_project_file

# A manifest's `[lib]`, `[[bin]]` or `[[test]]` table. The groups are its kind and its text.
_TABLE = re.compile(r"(?ms)^[ \t]*\[\[?(lib|bin|test)\]\]?[^\n]*(.*?)(?=^[ \t]*\[|\Z)")
# `pub mod cart;`. The groups are the file that a `#[path = "..."]` above gives, and the name.
_MODULE = re.compile(
    r"""(?m)(?:^|(?<=;))[ \t]*(?:#\[path *= *"([^"]+)"\]\s*)?(?:#\[.*?\]\s*)*"""
    r"(?:pub(?:\([^)]*\))? +)?mod +(?:r#)?(\w+) *;"
)
# Where cargo looks for the first file of a target that no table declares.
_USUAL_ROOTS = ("src/*.rs", "src/bin/*.rs", "src/bin/*/main.rs", "tests/*.rs", "tests/*/main.rs")
_TEST_OR_PROGRAM = re.compile(r"(?P<folder>tests|src/bin)/(?P<name>[^/]+?)(/main)?\.rs")
_USUAL_PATH = re.compile(r"(?:.*?/)??(?P<folder>tests|src)/(?P<module>.*?)(/mod|/main)?\.rs")


class CargoTarget(NamedTuple):
    """A library, a program or an integration test, which cargo compiles as one crate."""

    flags: tuple[str, ...]  # the flags that make `cargo test` run it alone
    root: str  # its crate root file, relative to the package's folder
    tested: bool = True  # whether a plain `cargo test` runs it


def package_of(folder: Path, path: str) -> str:
    """Return the folder of the package that has a file. Both are relative to `folder`."""
    usual = re.match(r"(.*?)/(?:src|tests)/", path)
    if usual and not (folder / usual[1]).exists():
        return usual[1]  # the file is not in the working tree, so guess
    while path:
        path = posixpath.dirname(path)
        if "[package]" in read_project_file(folder, join_path(path, "Cargo.toml")):
            break
    return path


def usual_prefix(path: str) -> str:
    """Return the usual prefix of a file's test names: `cart::` for `src/cart.rs`."""
    match = _USUAL_PATH.fullmatch(path)
    if not match or match["folder"] == "tests":
        return ""
    module = match["module"]
    if module in ("lib", "main") or module.startswith("bin/"):
        return ""  # the root of a crate adds nothing to a name
    return module.replace("/", "::") + "::"


def targets_with(package: Path, path: str) -> list[tuple[CargoTarget, str]]:
    """Return each target that includes this file, with the prefix of its test names there."""
    found = []
    for target in _targets(package, path):
        prefixes = _module_prefixes(package, target.root)
        if path in prefixes:
            found.append((target, prefixes[path]))
    return found


def _targets(package: Path, wanted: str) -> list[CargoTarget]:
    """Return a package's targets. `wanted` is counted as a file even if this tree lacks it."""
    manifest = read_project_file(package, "Cargo.toml")
    usual_roots = _usual_roots(package, manifest, wanted)

    declared = {}
    for kind, table in _TABLE.findall(manifest):
        name = "" if kind == "lib" else _value(table, "name")
        root = _value(table, "path") or usual_roots.get((kind, name), "src/main.rs")
        tested = _value(table, "test") != "false" and "required-features" not in table
        declared[kind, name] = CargoTarget(_flags(kind, name), join_path(root), tested)

    targets = list(declared.values())
    declared_roots = {target.root for target in targets}
    for (kind, name), root in usual_roots.items():
        is_discovered = _value(manifest, f"auto{kind}s?") != "false"  # as in `autotests = false`
        if is_discovered and (kind, name) not in declared and root not in declared_roots:
            targets.append(CargoTarget(_flags(kind, name), root))
    return targets


def _usual_roots(package: Path, manifest: str, wanted: str) -> dict[tuple[str, str], str]:
    """Return the first file of each target that cargo finds by itself, by its kind and name."""
    files = {wanted}
    for pattern in _USUAL_ROOTS:
        files.update(file.relative_to(package).as_posix() for file in package.glob(pattern))

    roots = {}
    for file in sorted(files):
        match = _TEST_OR_PROGRAM.fullmatch(file)
        if match:
            kind = "test" if match["folder"] == "tests" else "bin"
            roots[kind, match["name"]] = file
    if "src/main.rs" in files:
        _, _, package_table = manifest.partition("[package]")
        roots["bin", _value(package_table, "name")] = "src/main.rs"
    if "src/lib.rs" in files:
        roots["lib", ""] = "src/lib.rs"
    return roots


def _flags(kind: str, name: str) -> tuple[str, ...]:
    return ("--lib",) if kind == "lib" else (f"--{kind}", name)


def _value(table: str, key: str) -> str:
    """Return the first value in some TOML whose key matches the pattern `key`, without quotes."""
    match = re.search(rf"""(?m)^[ \t]*{key} *= *["']?([^"'\s#]*)""", table)
    return match[1] if match else ""


def _module_prefixes(package: Path, root: str) -> dict[str, str]:
    """Return each file that `mod` lines lead to from `root`, with a prefix such as `cart::`."""
    prefixes = {root: ""}
    unread = [(root, posixpath.dirname(root))]  # a file, and the folder of its modules
    while unread:
        file, folder = unread.pop()
        for explicit_path, name in _MODULE.findall(read_project_file(package, file)):
            child_folder = join_path(folder, name)
            if explicit_path:
                child = join_path(posixpath.dirname(file), explicit_path)
                child_folder = posixpath.dirname(child)
            elif (package / child_folder / "mod.rs").is_file():
                child = f"{child_folder}/mod.rs"
            else:
                child = f"{child_folder}.rs"
            if child not in prefixes:
                prefixes[child] = f"{prefixes[file]}{name}::"
                unread.append((child, child_folder))
    return prefixes
