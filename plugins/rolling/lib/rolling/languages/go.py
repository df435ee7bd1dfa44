"""Go, with go test."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rolling.languages import reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import (
    Language,
    Launch,
    Paths,
    Request,
    Route,
    Runner,
    Toolchain,
    Words,
)
from rolling.languages.results import FailureKind, Run, Signs
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Function, Syntax, blanked, cut
from rolling.paths import folders_above, join_path
from rolling.system import process

_MARK = "\x16"  # Go puts this before each line of its own, so that no test can print one
_COMPILER = r"\.go:\d+:\d+: .*?"  # a test's own messages have no column


class GoTest(Runner):
    name = "go"
    aliases = ("go-test",)
    starts = r"go (-C[ =]\S+ )?test"
    program = "go"
    shim_drops = r"--?update(?:-\w+)?"  # by custom, the flag that rewrites golden files

    def leaves_out(self, launch: Launch, path: str) -> bool:
        patterns = [word for word in launch.operands if "/" in word or "$" in word or word == "."]
        if not patterns or not all(word.startswith(".") for word in patterns):
            return False  # only `go list` can tell, and the shim asks it
        package = f"{posixpath.dirname(path)}/".lstrip("/")
        for pattern in map(join_path, patterns):
            start, dots, _ = pattern.partition("...")
            if package.startswith(start) if dots else package == f"{pattern}/".lstrip("/"):
                return False
        return True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        text = "\n".join(tests.values())
        names = re.findall(r"(?m)^func (?!TestMain\()((?:Test|Example|Fuzz)\w*)\(", text)
        # A file of helpers, or of a suite's methods, needs its whole package.
        whole = not names or re.search(r"(?m)^func \(.*\) Test", text)
        only = () if whole or _has_filter(launch) else _running(names)
        listed = any(word in (".", "$()") or word.endswith("...") for word in launch.words)
        if listed and launch.route is not Route.SHIM:
            return [only]  # go takes one list of packages, and the command has given it
        return [(*sorted({posixpath.dirname(f"./{path}") for path in tests}), *only)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if _has_filter(launch):
            return words
        packages = words[: words.index("-run")] if "-run" in words else words
        return (*packages, *_running(map(_function, tests)))

    def prepare(self, request: Request) -> None:
        launch = request.launch
        if launch.runner is not self and (launch.root / launch.folder / "go.mod").exists():
            self._set_flags(request, named=False)

    def ask(self, request: Request) -> None:
        verbose = self._set_flags(request, named=True)
        if "-failfast" in request.given:
            request.add("-failfast=false")
        if request.launch.apart:
            request.add("-json", "-count=1")
            return
        # The command may have its own -v, or set GOFLAGS afresh.
        if "-json" not in request.given:
            request.add(verbose)
        if not any(word.startswith("-count") for word in request.given):
            request.add("-count=1")

    def _set_flags(self, request: Request, *, named: bool) -> str:
        """Turn the test cache off, and return the flag that names each result."""
        version, _, own = process.ask("GOTOOLCHAIN=local go env GOVERSION GOFLAGS").partition("\n")
        # Marks came in 1.20. -json would also change what a `go list` in the command prints.
        verbose = "-test.v=test2json" if re.match(r"go1\.[2-9]\d", version) else "-v"
        flags = [own.strip(), verbose if named else "", "-count=1"]
        request.env["GOFLAGS"] = " ".join(filter(None, flags))
        return verbose

    def read(self, run: Run, report: str, output: str) -> None:
        run.named = bool(report)  # the shim's word that the command tests none of these packages
        text = re.sub(r'(?m)^\{"(?:Time|ImportPath)".*\n', _as_printed, output)
        mark, at = _MARK if _MARK in text else "", 0
        for end in re.finditer(r"(?m)^\x16?(ok  |FAIL|\?   )\t(\S+)[\t ].*", text):
            # A test printed this line if it comes while the package is still running.
            said = text[at : end.start()]
            over = _MARK not in said or said.rpartition(_MARK)[2].startswith(("PASS\n", "FAIL"))
            if over or end[0].startswith(_MARK):
                run.named, at = True, end.end()
                _package(run, end[2], said, end[1] == "FAIL", mark)
        if re.search(r"(?m)^\x16?FAIL\t\S+ \[(build|setup) failed\]", text):
            lines = re.findall(r"(?m)^\S+\.go:\d+:\d+: .*(?:\n\t.*)*", text) or [text]
            for line in dict.fromkeys(lines):
                if not line.endswith("too many errors"):
                    run.error(line, FailureKind.SYNTAX)


def _has_filter(launch: Launch) -> bool:
    """Return whether the command has a -run of its own, which a second one would undo."""
    return any(re.match(r"--?(test\.)?run(=|$)", word) for word in launch.words)


def _running(functions: Iterable[str]) -> Words:
    return ("-run", f"^({'|'.join(dict.fromkeys(functions))})$")


def _function(test: str) -> str:
    return test.partition("::")[2].split("/")[0]


def _as_printed(line: re.Match[str]) -> str:
    """A line of `go test -json`, as Go would have printed it."""
    try:
        event = json.loads(line[0])
    except ValueError:
        return line[0]
    action, test, output = event.get("Action"), event.get("Test"), str(event.get("Output", ""))
    if not test:
        return _MARK + output if re.match(r"(PASS|FAIL)\s", output) else output
    if action in ("pass", "fail", "skip"):
        return f"{_MARK}--- {action.upper()}: {test}\n"
    if action in ("run", "pause"):
        return f"{_MARK}=== {action.upper()} {test}\n"
    return "" if re.match(r" *(===|---) ", output) else f"{_MARK}=== NAME {test}\n{output}\n"


def _package(run: Run, package: str, text: str, failed: bool, mark: str) -> None:
    said: dict[str, list[str]] = {}
    verdicts: dict[str, str] = {}
    heading = mark + r" *(?:=== (?:RUN|NAME|CONT) +|--- (PASS|FAIL|SKIP): )(\S+).*"
    for found, rest in reports.sections(heading, text):
        name = f"{package}::{found[2]}"
        rest = re.sub(f"{_MARK}(=== NAME *|PASS|FAIL)\n|{_MARK}", "", rest + "\n")
        said.setdefault(name, []).append(rest.strip())
        if found[1] and verdicts.get(name) != "FAIL":
            verdicts[name] = found[1]
    failures = {}
    for name, lines in said.items():
        message, verdict = "\n".join(filter(None, lines)), verdicts.get(name)
        # With no verdict, it was running when the process died, or waiting for its turn.
        if verdict == "FAIL" or (not verdict and failed and not message.startswith("=== PAUSE")):
            failures[name] = message
        elif verdict:
            (run.passed if verdict == "PASS" else run.skipped).append(name)
    # A subtest's failure is not its parent's as well.
    parents = {parent for name in failures for parent in folders_above(name)}
    for name in (name for name in failures if name not in parents):
        run.fail(name, failures[name])
    if failed and not said and re.search(r"(?m)^(panic: |exit status )", text):
        run.error(text)


class Go(Language):
    suffixes = compiled = (".go",)
    runners = (GoTest(),)
    paths = Paths(test=r"_test\.go$", dependencies=r"(^|/)go\.(mod|sum|work)$", manifest=r"go\.mod")
    toolchain = Toolchain(offline={"GOPROXY": "off", "GONOPROXY": "none"})
    own_names = r"String|Error|Unwrap|init|(Unm|M)arshal(JSON|Text|Binary)"
    stub = 'panic("not implemented")'
    syntax = Syntax(
        comments=SLASH_COMMENTS,
        strings=rf"{QUOTED}|`[^`]*`",
        heading=r"^(?:func(?: \([^)]*\))?|type|var|const) (\w+)",
    )
    signs = Signs(
        environment=(r"missing go\.sum entry|lookup disabled by GOPROXY|failed to download",),
        imports=(
            r"no required module provides package ([^\s;]+)|package (\S+) is not in (?:std|GOROOT)",
            r"no non-test Go files in",
        ),
        names=(
            _COMPILER + r"(?:undefined: (?:\w+\.)?|has no field or method |unknown field '?)(\w+)",
            _COMPILER + r"(?:too many|not enough) arguments in call to (?:\S+\.)?(\w+)",
            _COMPILER + r"(?:in argument to|assignment mismatch: .* but) (?:\S+\.)?(\w+)",
        ),
    )

    def is_private(self, text: str, function: Function) -> bool:
        return not function.name[0].isupper()

    def module(self, path: str) -> str:
        return posixpath.dirname(path)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        own = re.escape("".join(re.findall(r"(?m)^module (\S+)", project.text("go.mod"))))
        return re.findall(rf'(?m)^(?:import |\t)(?:\w+ )?"{own}/([\w./-]+)"', project.text(path))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        names = set(map(_function, test_ids))
        spans = [one.span for one in self.definitions(text) if one.name in names]
        return self.without_imports(text, cut(text, spans, "//(?!go:)"))

    def functions(self, text: str) -> Iterator[Function]:
        """A method belongs to its receiver's type."""
        for one in super().functions(text):
            method = re.compile(r"func \((?:\w+ )?\*?(\w+)").match(text, one.definition.start)
            owners = method.groups() if method else ()
            yield one._replace(definition=one.definition._replace(owners=owners))

    def without_imports(self, before: str, after: str) -> str:
        """Go does not compile with one that is unused, so a word in a string must not count."""
        was, now = blanked(before, self.syntax), blanked(after, self.syntax)

        def if_used(line: re.Match[str]) -> str:
            name = line[1] or re.sub(r"[/.]v\d+$", "", line[2]).split("/")[-1].removeprefix("go-")
            use = re.compile(rf"(?<![\w.]){re.escape(name)}\.")
            return "" if use.search(was) and not use.search(now) else line[0]

        imported = r'(?m)^(?:import |\t)(?:(\w+) )?"([^"\n]+)"[ \t]*(?://.*)?\r?\n'
        return re.sub(imported, if_used, after)

    def guesses(self, project: Project) -> Iterator[Guess]:
        yield from project.usual("go.mod", "go test ./...", "go mod download", "go")
        if "go.mod" in project.files:
            yield Guess(Purpose.CHECK, "vet", "go vet ./...", "go.mod")

    def project_name(self, project: Project) -> str:
        return "".join(re.findall(r"(?m)^module (\S+?)(?:/v\d+)?$", project.text("go.mod")))
