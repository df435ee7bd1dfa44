"""A project's files: which are its own code, what each imports, and what it depends on."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.authoring.draft.source import Definition, definitions
from rolling.exercises.kinds import kind
from rolling.exercises.mining import is_product

_LANGUAGES = {
    "py": "python", "go": "go", "rs": "rust", "ts": "typescript", "tsx": "typescript",
    "mts": "typescript", "js": "javascript", "jsx": "javascript", "mjs": "javascript",
    "cjs": "javascript", "vue": "vue", "svelte": "svelte", "rb": "ruby", "java": "java",
    "kt": "kotlin", "scala": "scala", "cs": "csharp", "php": "php", "swift": "swift", "c": "c",
    "cc": "cpp", "cpp": "cpp", "ex": "elixir", "dart": "dart", "lua": "lua", "sh": "shell",
}  # fmt: skip
_LARGEST = 1_000_000  # bytes; nobody wrote a larger file by hand
_BORROWED = re.compile(r"(^|/)(\.[^/]+|node_modules|_?vendor(ed)?|third_party|dist|fixtures)/")
_TOOLING = re.compile(r"\.sh$|(^|/)(noxfile|manage)\.py$")
_GENERATED = re.compile(r"@generated|DO NOT EDIT|[Aa]uto-?generated")
_IMPORT = re.compile(
    r"""(?:\bfrom |\bimport |require\()["']([^"'\n]+)["']|^[ \t]*(?:from|import|use) ([\w.:]+)"""
    r"""|^\t(?:\w+ )?"([\w./-]+)"$""",
    re.M,
)
_REQUIREMENTS = {
    "pyproject.toml": r"""(?:^\s*|[\[,]\s*)["']([A-Za-z][\w.-]+)""",
    "requirements.txt": r"^([A-Za-z][\w.-]+)",
    "go.mod": r"^(?:\t|require )(\S+) v",
    "Cargo.toml": r"^([\w-]+)[ .=]",
}


class Tree:
    def __init__(self, root: Path, tracked: Iterable[str]) -> None:
        self.root = root
        self.files = {path for path in tracked if (root / path).is_file()}
        self.own = sorted(path for path in self.files if not _BORROWED.search(path))
        self.tests = [path for path in self.own if kind(path) == "test"]
        self._texts: dict[str, str] = {}
        self._definitions: dict[str, list[Definition]] = {}

    def text(self, path: str) -> str:
        """Empty for a file that is absent or huge, and for a link, which could lead anywhere."""
        if path not in self._texts:
            file = self.root / path
            fit = path in self.files and not file.is_symlink() and file.stat().st_size < _LARGEST
            self._texts[path] = file.read_text("utf-8-sig", "replace") if fit else ""
        return self._texts[path]

    def length(self, path: str) -> int:
        return self.text(path).count("\n")

    def named(self, *names: str) -> list[str]:
        """The project's own files with one of these names, shallowest first."""
        found = [path for path in self.own if posixpath.basename(path) in names]
        ours = [path for path in found if is_product(posixpath.join(posixpath.dirname(path), "x"))]
        return sorted(ours, key=lambda path: path.count("/"))

    def folders_with(self, *names: str) -> list[str]:
        return [posixpath.dirname(path) for path in self.named(*names)]

    def matching(self, pattern: str) -> list[str]:
        return sorted(filter(re.compile(pattern, re.I).fullmatch, self.files))

    def package(self, folder: str = "") -> dict[str, Any]:
        return json_objects.parse(self.text(posixpath.join(folder, "package.json")))

    def package_table(self, folder: str, key: str) -> dict[str, Any]:
        found = self.package(folder).get(key)
        return found if isinstance(found, dict) else {}

    def table(self, path: str, name: str) -> str:
        """The text of the TOML tables whose names match."""
        return "".join(re.findall(rf"(?ms)^\[(?:{name})\]\s*$(.*?)(?=^\[|\Z)", self.text(path)))

    @cached_property
    def code(self) -> list[str]:
        """The source worth teaching. Scripts and examples count only where there is no other."""
        source = [
            path
            for path in self.own
            if language(path) and kind(path) == "source" and re.fullmatch(r"[^\s`#:*?]+", path)
            if self.text(path).strip() and not _GENERATED.search(self.text(path)[:400])
        ]
        return [path for path in source if is_product(path) and not _TOOLING.search(path)] or source

    @cached_property
    def dependencies(self) -> set[str]:
        """What the project declares that it takes from outside, spelt as imports spell it."""
        names: set[str] = set()
        local = set()
        for folder in self.folders_with("package.json"):
            names.update(self.package_table(folder, "dependencies"))
            names.update(self.package_table(folder, "peerDependencies"))
            local.add(str(self.package(folder).get("name")))
        for path in self.named(*_REQUIREMENTS):
            names.update(self._requirements(path))
        return names - local

    def libraries(self, path: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._library, self._specifiers(path)))))

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """The project's files that each of its source files imports, sorted so that ties repeat."""
        endings: dict[str, list[str]] = {}
        for path in self.code:
            module = posixpath.dirname(path) if path.endswith(".go") else path
            steps = _steps(module)
            for start in range(len(steps)):
                endings.setdefault("/".join(steps[start:]), []).append(path)
        return {path: sorted(set(self._imported(path, endings)) - {path}) for path in self.code}

    def definitions(self, path: str) -> list[Definition]:
        if path not in self._definitions:
            self._definitions[path] = definitions(self.text(path).split("\n"))
        return self._definitions[path]

    def _requirements(self, path: str) -> list[str]:
        name, text = posixpath.basename(path), self.text(path)
        if name == "Cargo.toml":
            table = self.table(path, r"(?:workspace\.)?dependencies")
            text = re.sub(r".*\bpath *=.*", "", table)
        elif name == "pyproject.toml":
            text = "".join(re.findall(r"(?ms)^dependencies\s*=\s*(\[.*?\])\s*$", text))
            poetry = self.table(path, r"tool\.poetry\.dependencies")
            text += re.sub(r"(?m)^(?=\w)", '"', poetry)  # its keys, opened like the list's strings
        found = re.findall(_REQUIREMENTS[name], text, re.M)
        return found if name == "go.mod" else [one.lower().replace("-", "_") for one in found]

    def _specifiers(self, path: str) -> list[str]:
        return ["".join(groups) for groups in _IMPORT.findall(self.text(path))]

    def _library(self, specifier: str) -> str | None:
        ends = (match.start() for match in re.finditer(r"[/.:]|$", specifier))
        return next((specifier[:end] for end in ends if specifier[:end] in self.dependencies), None)

    def _imported(self, path: str, endings: dict[str, list[str]]) -> Iterator[str]:
        for specifier in self._specifiers(path):
            if self._library(specifier):
                continue
            specifier = _with_slashes(specifier)
            if specifier.startswith("."):
                specifier = posixpath.normpath(posixpath.join(posixpath.dirname(path), specifier))
            elif "/" not in specifier:
                continue
            steps = _steps(specifier)
            for start in range(len(steps)):
                matches = endings.get("/".join(steps[start:]))
                if matches:
                    yield max(matches, key=lambda m: len(posixpath.commonprefix([m, path])))
                    break


def language(path: str) -> str | None:
    return _LANGUAGES.get(path.rpartition(".")[2])


def _with_slashes(specifier: str) -> str:
    """An import in Python, Rust or Java, spelt as one in JavaScript would be."""
    if "/" in specifier:
        return specifier
    rest, relative = re.subn(r"^(\.|crate::|super::)", "", specifier)
    return ("./" if relative else "") + re.sub(r"\.|::", "/", rest)


def _steps(module: str) -> list[str]:
    if language(module):
        module = module.rpartition(".")[0]
    return [step for step in module.split("/") if step not in ("src", "index", "__init__", "mod")]
