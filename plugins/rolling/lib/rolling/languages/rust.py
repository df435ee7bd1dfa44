"""Rust, with cargo test."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rolling.languages import cargo_targets, reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Launch, Paths, Request, Runner, Toolchain, Words
from rolling.languages.results import FailureKind, Run, Signs
from rolling.languages.source import SLASH_COMMENTS, WORD, Syntax, blanked, closed, cut

_CASE = r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b"
_FOR_TESTS = re.compile(rf"{_CASE}|#\[cfg\((?:all\((?:[^()]*, *)?)?test *[,)]")
_NARROWS = r"--|--(lib|doc|bins?|test|examples?|bench(es)?)(=.*)?"  # a word that chooses tests
_MARK = re.compile(r"#\[|\bmod\s+(\w+)\s*\{|[{(\[;]")


class Cargo(Runner):
    name = "cargo"
    aliases = ("cargo-test",)
    starts = r"cargo (\+\S+ )?test"

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        calls: dict[Words, list[str]] = {}
        for path in tests:
            words, module = _place(launch, path)
            calls.setdefault(words, []).append(module)
        return [
            (*words, "--", *modules) if words and all(modules) else words
            for words, modules in calls.items()
        ]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """A filter matches any part of a name, so it does no harm to drop what may be a target."""
        if any(" " in test for test in tests):  # a doctest, which no filter picks out
            return words
        if "--" not in (*launch.words, *words):
            words = (*words, "--")
        while words and words[-1].endswith("::") and words[-2:-1] != ("--skip",):
            words = words[:-1]
        return (*words, *dict.fromkeys(test.split("::", 1)[-1] for test in tests))

    def prepare(self, request: Request) -> None:
        if "UPDATE_EXPECT" in os.environ:  # with any value, expect-test rewrites its tests
            request.shell = f"unset UPDATE_EXPECT; {request.shell}"

    def ask(self, request: Request) -> None:
        given = request.given
        request.env["CARGO_TERM_QUIET"] = "false"  # or a setting could hide the tests' names
        if "--" not in request.launch.words and "--no-fail-fast" not in given:
            request.add("--no-fail-fast", first=True)
        if {"-q", "--quiet"} & set(given):
            request.add(*["--"] * ("--" not in given), "--format=pretty")

    def read(self, run: Run, report: str, output: str) -> None:
        heading = r"^(?: +(?:Running .*[/\\]([\w-]+)-[0-9a-f]{16}\)?|Doc-tests (\S+))\n+)"
        if not re.search(heading, output, re.M):
            heading += "?"  # it was quiet. Otherwise a test printed any count that has none
        for start, rest in reports.sections(heading + r"running \d+ tests?$", output):
            run.named = True
            _target(run, start[1] or start[2], rest)
        if run.code and re.search(r"(?m)^error: could not compile", output):
            run.named = True
            for error in re.findall(r"(?m)^error(?!: could not comp|: abort)\b.*(?:\n.+)*", output):
                run.error(error, FailureKind.SYNTAX)


def _place(launch: Launch, path: str) -> tuple[Words, str]:
    """The flags that run a file's tests, and how their names begin if that is known.

    The flags never add a target that the command leaves out. They leave out the doctests, which
    are a part of the solution's text.
    """
    home = launch.root / launch.folder
    if any(re.fullmatch(_NARROWS, word) for word in launch.words):
        return (), ""
    package = cargo_targets.package_of(home, path)
    flags: list[str] = []
    placed = any(re.match(r"-p|--package|--manifest-path", word) for word in launch.words)
    if package and not placed:
        flags += ["--manifest-path", f"{package}/Cargo.toml"]
    holders = cargo_targets.holding(home / package, posixpath.relpath(path, package or "."))
    if not holders or not all(target.tested for target, _ in holders):
        if "--tests" not in launch.words:
            flags.append("--tests")
        # Of a file that only another tree has, the path is all that tells.
        return tuple(flags), "" if (home / path).exists() else _module(path)
    for target, _ in holders:
        flags += target.flags
    modules = {module for _, module in holders}
    return tuple(flags), modules.pop() if len(modules) == 1 else ""


def _target(run: Run, target: str | None, text: str) -> None:
    """The closing count and list of failures decide, since a test can print before them."""
    counts = re.findall(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed", text)
    passes, fails = map(int, counts[-1]) if counts else (None, 0)
    results, _, details = text.partition("\nfailures:\n\n---- ") if fails else (text, "", "")
    said = {s[1]: t for s, t in reports.sections(r"^---- (.+) stdout ----$", f"---- {details}")}
    failed = re.findall(r"(?m)^    (\S.*)", text.rpartition("\nfailures:\n")[2])[:fails]
    for opening in (r"^test (.+?)", r"test (\S+)"):  # the second, after a print with no newline
        lines = re.findall(
            rf"(?m){opening}(?: - should panic| - compile.*?)? \.\.\. (\w*)", results
        )
        skipped = [name for name, word in lines if word == "ignored"]
        passed = list(dict.fromkeys(name for name, _ in lines if name not in (*failed, *skipped)))
        if passes in (None, len(passed)):
            break
    else:
        passed = []
        run.unreadable("what its tests printed is mixed with their results")
    if passes is None:  # it died, and only what it had said by then is known
        failed = re.findall(r"thread '(\S+)'.* has overflowed its stack", text)
        failed += [name for name, word in lines if word == "FAILED"]
        passed = [name for name, word in lines if word == "ok" and run.code]

    def test(name: str) -> str:
        """A doctest is named by its line, which moves."""
        return "::".join(filter(None, [target, re.sub(r" \(line \d+\)", "", name)]))

    run.passed += map(test, passed)
    run.skipped += map(test, skipped)
    for name in failed:
        run.fail(test(name), said.get(name, text).split("\nfailures:\n")[0])


def _module(path: str) -> str:
    """How the names of a source file's tests begin."""
    found = re.fullmatch(r"(?:.*?/)??(tests|src)/(.*?)(/mod|/main)?\.rs", path)
    if not found or found[1] == "tests" or re.fullmatch("lib|main|bin/.*", found[2]):
        return ""
    return found[2].replace("/", "::") + "::"


class _Item(NamedTuple):
    """Something in a module that is compiled only for tests."""

    owners: Words
    heading: str
    start: int  # with the gap and the doc comment above it
    end: int


def _items(text: str) -> tuple[list[_Item], dict[Words, int]]:
    """The items, and where the text of each module ends."""
    code, at, items = blanked(text, Rust.syntax), 0, list[_Item]()
    owners: Words = ()
    ends = {owners: len(text)}
    while mark := _MARK.search(code, at):
        while owners and mark.start() > ends[owners]:
            owners = owners[:-1]
        start, at = mark.span()
        if mark[1]:
            owners += (mark[1],)
            ends[owners] = (closed(code, at - 1) or len(code) + 1) - 1
        elif mark[0] != ";":
            at = closed(code, at - 1) or len(code)
        if mark[0] == "#[":
            while more := re.compile(r"\s*#\[").match(code, at):
                at = closed(code, more.end() - 1) or len(code)
            if _FOR_TESTS.search(code, start, at):
                heading = re.split(r"[{(;=]", code[at : at + 200])[0]
                at = _item_end(code, at)
                items.append(_Item(owners, " ".join(heading.split()), _above(text, start), at))
    return items, {owners: len(text[:end].rstrip()) for owners, end in ends.items()}


def _item_end(code: str, at: int) -> int:
    while mark := re.compile(r"[{(\[;]").search(code, at):
        at = mark.end() if mark[0] == ";" else closed(code, mark.start()) or len(code)
        if mark[0] in "{;":
            return at + code.startswith(";", at)
    return len(code)


def _above(text: str, at: int) -> int:
    while True:
        at = len(text[:at].rstrip())
        line = text.rfind("\n", 0, at) + 1
        if not text[line:at].lstrip().startswith("///"):
            return at
        at = line


def _apart(text: str, items: list[_Item]) -> tuple[str, str]:
    cuts = [0, *(at for item in items for at in (item.start, item.end)), len(text)]
    parts = [text[start:end] for start, end in zip(cuts, cuts[1:])]
    return "".join(parts[::2]), "".join(parts[1::2])


def _names(text: str) -> list[str]:
    """A raw identifier keeps its `r#`, and a macro has its `!` even where it is defined."""
    text = re.sub(rf"\bmacro_rules! *({WORD})", r"\1!(", text)
    return re.findall(rf"(?:r#)?{WORD}(?:!(?=\s*[(\[{{]))?", text.replace("$", " "))


class Rust(Language):
    suffixes = compiled = (".rs",)
    runners = (Cargo(),)
    inline_marks = ("cfg(test)", "#[test]", "::test]")
    paths = Paths(
        test=r"(^|/)(tests/[^/]+(/main)?|tests|[^/]*_tests?)\.rs$",
        dependencies=r"(^|/)Cargo\.toml$",
        manifest=r"Cargo\.toml",
    )
    toolchain = Toolchain(
        version_files=("rust-toolchain", "rust-toolchain.toml"),
        # No snapshot is rewritten to match, or left beside its test.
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
    stub, private = "todo!()", r"^(?:(?:async|const|unsafe) )*fn "
    syntax = Syntax(
        imports=r"(?<!\]\n)^use (?:\w+::)+(\w+(?: as \w+)?|\{[^{}]*\});.*\n",
        comments=SLASH_COMMENTS,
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
            r"error\[E0(?:4(?:05|12|22|25|32|33)|5(?:31|59|60|99)|60[39]|616)\]:"
            r"(?:.*? named|.*?) `(?:\w+::)*((?:r#)?\w+)`",
            r"error\[E0061\](?s:.*?)\bfn ((?:r#)?\w+)|error: cannot find macro `(\w+)`",
        ),
    )

    def module(self, path: str) -> str:
        return re.sub(r"(/mod)?\.rs$", "", path)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        used = r"\buse (?:crate|super)::([a-z_]\w*(?:::[a-z_]\w*)*)"
        return [name.replace("::", "/") for name in re.findall(used, project.text(path))]

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        tests, code = [f"::{test}::" for test in test_ids], blanked(text, self.syntax)
        spans = [
            one.span
            for one in self.definitions(text)
            if re.search(_CASE, code[one.start : one.end].partition("{")[0])
            if any(f"::{_module(path)}{'::'.join((*one.owners, one.name))}::" in t for t in tests)
        ]
        return cut(text, spans, "//(?!!)")

    def split(self, text: str) -> tuple[str, str]:
        code, tests = _apart(text, _items(text)[0])
        # Imports and helpers alone are nothing to run.
        return (code, tests) if re.search(rf"{_CASE}|\bmod\s", tests) else (text, "")

    def join(self, code: str, tests: str) -> str:
        """Each item takes the place of its namesake, so that the code keeps its lines."""
        (old, ends), (new, _) = _items(code), _items(tests)
        if _apart(code, old)[0] == _apart(tests, new)[0]:
            return tests
        places = {(item.owners, item.heading): item for item in old}
        edits = {item.start: (item.end, "") for item in old}
        following: dict[Words, int] = {}  # a new item stays above the next, as a macro must
        for item in reversed(new):
            owners, text = item.owners, tests[item.start : item.end]
            if place := places.get((owners, item.heading)):
                following[owners] = place.start
            while owners not in ends:
                owners, text = owners[:-1], f"\n#[cfg(test)]\nmod {owners[-1]} {{{text}\n}}"
            at = following.get(owners, ends[owners])
            end, below = edits.get(at, (at, ""))
            edits[at] = end, "\n" * bool(at and not re.match(r"\s*\n", text)) + text + below
        for start, (end, text) in sorted(edits.items(), reverse=True):
            code = code[:start] + text + code[end:]
        return code

    def guesses(self, project: Project) -> Iterator[Guess]:
        workspace = "[workspace]" in project.text("Cargo.toml")  # which speaks for its members
        usual = project.usual("Cargo.toml", "cargo test", "cargo fetch", "cargo")
        yield from (guess for guess in usual if not (workspace and guess.root))
        if "Cargo.toml" in project.files:
            yield Guess(Purpose.CHECK, "clippy", "cargo clippy --all-targets", "Cargo.toml")

    def project_name(self, project: Project) -> str:
        return project.name_in("Cargo.toml", "package")
