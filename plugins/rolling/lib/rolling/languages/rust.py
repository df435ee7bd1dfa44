"""Rust, with cargo test."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from rolling.languages import reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Launch, Paths, Request, Runner, Words
from rolling.languages.results import FailureKind, Run, Signs
from rolling.languages.source import SLASH_COMMENTS, Syntax, cut


class Cargo(Runner):
    name = "cargo"
    aliases = ("cargo-test",)
    starts = r"cargo (\+\S+ )?test"

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        return [self._words(launch, path) for path in tests]

    def _words(self, launch: Launch, path: str) -> Words:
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

    def ask(self, request: Request) -> None:
        given = request.given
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


class Rust(Language):
    suffixes = compiled = (".rs",)
    runners = (Cargo(),)
    paths = Paths(
        test=r"(^|/)(tests/[^/]+(/main)?|tests|[^/]*_tests?)\.rs$",
        dependencies=r"(^|/)Cargo\.toml$",
    )
    syntax = Syntax(
        comments=SLASH_COMMENTS,
        strings=r"""\br(#*)"(?s:.*?)"\1|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""",
        heading=r"\b(?:pub(?:\(\w+\))? +)?(?:(?:async|const|unsafe) +)*"
        r"(?:fn|struct|enum|trait|mod) (\w+)|^(?:pub\S* +)?(?:const|static|type) (\w+)",
    )
    signs = Signs(
        environment=(r"no such command|failed to download|linker \S+ not found",),
        imports=(r"file not found for module `(\w+)`",),
        names=(
            r"error\[E0(?:4(?:05|12|22|25|32|33)|5(?:31|59|60|99)|60[39]|616)\]:"
            r"(?:.*? named|.*?) `(?:\w+::)*(\w+)`",
            r"error\[E0061\](?s:.*?)\bfn (\w+)",
        ),
    )

    def module(self, path: str) -> str:
        return re.sub(r"(/mod)?\.rs$", "", path)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        used = r"\buse (?:crate|super)::([a-z_]\w*(?:::[a-z_]\w*)*)"
        return [name.replace("::", "/") for name in re.findall(used, project.text(path))]

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        names = {test.rpartition("::")[2] for test in test_ids}
        return cut(text, [d.span for d in self.definitions(text) if d.name in names], "//(?!!)")

    def guesses(self, project: Project) -> Iterator[Guess]:
        workspace = "[workspace]" in project.text("Cargo.toml")  # which speaks for its members
        usual = project.usual("Cargo.toml", "cargo test", "cargo fetch", "cargo")
        yield from (guess for guess in usual if not (workspace and guess.root))
        if "Cargo.toml" in project.files:
            yield Guess(Purpose.CHECK, "clippy", "cargo clippy --all-targets", "Cargo.toml")

    def project_name(self, project: Project) -> str:
        return project.name_in("Cargo.toml", "package")
