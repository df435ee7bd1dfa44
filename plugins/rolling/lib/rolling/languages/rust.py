"""Rust, with cargo test."""

import re
from collections.abc import Iterable, Iterator

from rolling.languages import cargo_targets, rust_inline_tests
from rolling.languages.cargo import Cargo
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import SLASH_COMMENTS, WORD, Syntax, blanked, cut

_NAME = re.compile(rf"(?:r#)?{WORD}(?:!(?=\s*[(\[{{]))?")  # `total`, `r#type`, or `vec!` in a call
_MACRO_DEFINITION = re.compile(rf"\bmacro_rules! *({WORD})")
# `use crate::shop::cart::Cart`. The group is `shop::cart`.
_OWN_IMPORT = re.compile(r"\buse (?:crate|super)::([a-z_]\w*(?:::[a-z_]\w*)*)")


def _names(text: str) -> list[str]:
    """Return the names in a text. A macro has its `!` even where it is defined."""
    with_macros_as_calls = _MACRO_DEFINITION.sub(r"\1!(", text)
    return _NAME.findall(with_macros_as_calls.replace("$", " "))


class Rust(Language):
    suffixes = (".rs",)
    compiled = suffixes
    runners = (Cargo(),)
    inline_marks = ("cfg(test)", "#[test]", "::test]")
    paths = Paths(
        test=r"(^|/)(tests/[^/]+(/main)?|tests|[^/]*_tests?)\.rs$",
        dependencies=r"(^|/)Cargo\.toml$",
        manifest=r"Cargo\.toml",
    )
    toolchain = Toolchain(
        version_files=("rust-toolchain", "rust-toolchain.toml"),
        # Stop snapshot tools from updating snapshots, or writing new ones beside the tests.
        unattended={
            "INSTA_UPDATE": "no",
            "INSTA_FORCE_PASS": "0",
            "SNAPSHOTS": "verify",
            "TRYBUILD": "wip",
            "TRYCMD": "fail",
            "UPDATE_GOLDENFILES": "0",
        },
        offline={"CARGO_NET_OFFLINE": "true", "RUSTUP_AUTO_INSTALL": "0"},
    )
    index = "mod"
    own_names = r"fmt|drop|default|clone|eq|cmp|hash"
    stub = "todo!()"
    private = r"^(?:(?:async|const|unsafe) )*fn "
    syntax = Syntax(
        # An import that has an attribute above it is left alone.
        imports=r"(?<!\]\n)^use (?:\w+::)+(\w+(?: as \w+)?|\{[^{}]*\});.*\n",
        comments=SLASH_COMMENTS,
        # A raw string such as `r#"..."#`, a plain string, or a character.
        strings=r"""\b[bc]?r(#*)"(?s:.*?)"\1|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""",
        heading=r"\b(?:pub(?:\(\w+\))? +)?(?:(?:async|const|unsafe) +)*"
        r"(?:fn|struct|enum|trait|mod) ((?:r#)?\w+)|^(?:pub\S* +)?(?:const|static|type) (\w+)"
        r"|\bmacro_rules! *(\w+)",
        names=_names,
    )
    signs = Signs(
        environment=(
            r"no such command|failed to download|linker \S+ not found",
            r"offline mode|--offline was specified|toolchain \S+ is not installed",
        ),
        imports=(
            r"(?:file not found for module|can't find crate for|no matching package named) `(\S+)`",
            r"unresolved import `(\w+)`(?=(?s:.*?)(?:unlinked|undeclared|missing a?) ?crate)",
        ),
        names=(
            # error[E0425]: cannot find function `total` in this scope
            r"error\[E0(?:4(?:05|12|22|25|32|33)|5(?:31|59|60|99)|60[39]|616)\]:"
            r"(?:.*? named|.*?) `(?:\w+::)*((?:r#)?\w+)`",
            # E0061 is a call with the wrong number of arguments.
            r"error\[E0061\](?s:.*?)\bfn ((?:r#)?\w+)|error: cannot find macro `(\w+)`",
        ),
    )

    def module(self, path: str) -> str:
        return re.sub(r"(/mod)?\.rs$", "", path)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        return [name.replace("::", "/") for name in _OWN_IMPORT.findall(project.text(path))]

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        # With a separator at each end, a search finds only whole parts of an id.
        ids = [f"::{test_id}::" for test_id in test_ids]
        prefix = cargo_targets.usual_prefix(path)
        code = blanked(text, self.syntax)
        spans = []
        for definition in self.definitions(text):
            heading, _, _ = code[definition.start : definition.end].partition("{")
            if not re.search(rust_inline_tests.TEST_ATTRIBUTE, heading):
                continue
            full_name = prefix + "::".join((*definition.owners, definition.name))
            if any(f"::{full_name}::" in test_id for test_id in ids):
                spans.append(definition.span)
        return cut(text, spans, "//(?!!)")  # a `//!` comment is about the module, and stays

    def split(self, text: str) -> tuple[str, str]:
        return rust_inline_tests.split(text, self.syntax)

    def join(self, code: str, tests: str) -> str:
        return rust_inline_tests.join(code, tests, self.syntax)

    def guesses(self, project: Project) -> Iterator[Guess]:
        is_workspace = "[workspace]" in project.text("Cargo.toml")
        for guess in project.usual("Cargo.toml", "cargo test", "cargo fetch", "cargo"):
            if is_workspace and guess.root:
                continue  # the command at the workspace's root serves its members too
            yield guess
        if "Cargo.toml" in project.files:
            yield Guess(Purpose.CHECK, "clippy", "cargo clippy --all-targets", "Cargo.toml")

    def project_name(self, project: Project) -> str:
        return project.name_in("Cargo.toml", "package")
