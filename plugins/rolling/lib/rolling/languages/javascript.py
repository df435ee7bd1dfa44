"""JavaScript and TypeScript, with Vitest, Jest, Mocha and node:test."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rolling.languages import bodies, npm, reports, source
from rolling.languages.project import Guess, Project
from rolling.languages.protocols import (
    INSIDE,
    Language,
    Launch,
    Paths,
    Request,
    Route,
    Runner,
    Toolchain,
    Words,
)
from rolling.languages.results import Run, Signs
from rolling.languages.source import (
    QUOTED,
    SLASH_COMMENTS,
    WORD,
    Function,
    Span,
    Syntax,
    blanked,
    closed,
    cut,
)
from rolling.paths import join_path
from rolling.shell.scripts import text_in
from rolling.system import process

_BEFORE_A_VALUE = r"(?<=[(,=:[!])|(?<=[(,=:&|?] )|(?<==> )|(?<=return )"
_REGEX = rf"(?:{_BEFORE_A_VALUE})/(?![/*])(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n[])+/"
_SUITES = ("describe", "suite", "context")
_CALL = r"(?:await +)?(?<![\w$.])(describe|suite|context|it|test|t\.test)(?:\.\w+)*(?=\()"


class _Runner(Runner):
    filters: Words = ("--testNamePattern", "-t")  # flags that choose tests by title
    hook, interpreter = "NODE_OPTIONS", "node"

    def prepare(self, request: Request) -> None:
        # Turborepo hides most variables from a task, but not this one. So the hook is loaded
        # from the run's own folder, where it finds the request.
        preload = request.scratch / "preload.cjs"
        preload.write_text(f"require({json.dumps(str(INSIDE / 'preload.cjs'))})(__dirname);\n")
        request.extend("NODE_OPTIONS", f"--require {json.dumps(str(preload), ensure_ascii=False)}")
        # A forced task still stores what it built, which may be of a tree that is not theirs.
        request.env["TURBO_CACHE_DIR"] = str(request.scratch / "turbo")

    def takes(self, text: str) -> bool:
        imported = r"(?:from |require\()['\"]@?(node:test|vitest|jest|playwright)\b"
        return re.findall(imported, text)[:1] in ([], [self.name])

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        titles = [test.partition(" > ")[2] for test in tests]
        filtered = any(word.split("=")[0] in self.filters for word in launch.words)
        if filtered or not all(title and "<temp>" not in title for title in titles):
            return words
        return (*words, f"{self.filters[0]}={'|'.join(dict.fromkeys(map(self._pattern, titles)))}")

    def _pattern(self, titles: str) -> str:
        """Any sign becomes a dot, which no shell or wrapper on the way can misread."""
        dotted = re.sub(r"(?!\w)[ -~]", ".", titles.replace(" > ", "\n"))
        return re.sub(r"[^ -~]+", ".+", dotted) + "$"

    def read(self, run: Run, report: str, output: str) -> None:
        self._record(run, report)
        run.namesakes = len(run.passed) - len(set(run.passed) - run.failed.keys())

    def _record(self, run: Run, report: str) -> None:
        reports.lines(run, report)

    def _add_flags(self, request: Request, *flags: str) -> None:
        """Have the flags added as the runner starts, however deep in scripts that is."""
        request.flags = list(flags)
        if request.launch.route is Route.HOOK:
            return
        if request.words and request.launch.words[-1:] != ["--"]:
            request.add("--no-color", first=True)  # or a last `--silent` would swallow a path
        if not request.launch.hooked:
            request.add(*flags)


class Jest(_Runner):
    name = "jest"
    starts = r"jest(\.js)?|react-scripts test"
    hook_undoes = "-[uof]|--(update(Snapshot)?|only(Changed|Failures)|changed(Since)?|lastCommit)"

    def ask(self, request: Request) -> None:
        request.choose(JavaScript.suffixes)
        _escape(request, r"[][(){}+*?^$|]", r"\\\g<0>")
        # ts-jest keeps a file's type errors, or their absence, when a distant import changes.
        manifests = {"package.json", join_path(request.launch.folder, "package.json")}
        typed = any("ts-jest" in text_in(request.launch.root, path) for path in manifests)
        flags = ["--json", f"--outputFile={request.report}", "--ci"]
        if typed:
            flags.append("--no-cache")
        self._add_flags(request, *flags)

    def _record(self, run: Run, report: str) -> None:
        documents = list(reports.documents(run, report))
        if run.timed_out and not any("testResults" in one for one in documents):
            return reports.lines(run, report)  # what our own reporter wrote along the way
        for file in (file for one in documents for file in one.get("testResults", [])):
            tests = file.get("assertionResults", [])
            for test in tests:
                titles = [file["name"], *test["ancestorTitles"], test["title"]]
                name, messages = " > ".join(filter(None, titles)), test["failureMessages"] or []
                if test["status"] == "passed" and (messages or test.get("invocations", 1) > 1):
                    first = process.plain("".join(messages[:1]))
                    run.fail(name, first or "It passed only when it was tried again.")
                elif test["status"] == "failed":
                    run.fail(name, process.plain("\n".join(filter(None, messages))))
                else:
                    passed = test["status"] == "passed" and not test.get("failing")
                    (run.passed if passed else run.skipped).append(name)
            if file.get("message") and not any(test["status"] == "failed" for test in tests):
                _unloaded(run, file["name"], process.plain(file["message"]))


def _unloaded(run: Run, file: str, message: str) -> None:
    """A type error inside a test is that test's failure, though it keeps the file from running."""
    errors = list(reports.sections(r"^ *(\S.*):(\d+):(\d+) - error (?=TS(?!1\d{3}:))", message))
    text = text_in(Path(file).parent, Path(file).name) if errors else ""
    calls, lines = list(_calls(text, blanked(text, JavaScript.syntax))), text.split("\n")
    unplaced = [] if errors else [message]
    for found, said in errors:
        at = sum(len(line) + 1 for line in lines[: int(found[2]) - 1]) + int(found[3]) - 1
        around = [span for span, _, _ in calls if _holds(span, [(at, at)])]
        tests = [s for s, _, suite in calls if around and not suite and _holds(around[-1], [s])]
        chains = [[parts for outer, parts, _ in calls if _holds(outer, [s])] for s in tests]
        fixed = [chain for chain in chains if all(len(parts) == 1 for parts in chain)]
        if fixed and file.endswith(f"/{found[1]}"):
            for chain in fixed:
                run.fail(" > ".join([file, *(parts[0] for parts in chain)]), said)
        else:
            unplaced.append(found[0] + said)
    if unplaced:
        run.error(f"{file}: {''.join(unplaced)}")


class Vitest(Jest):
    name = "vitest"
    starts = r"vitest(\.mjs)?"

    def ask(self, request: Request) -> None:
        request.choose(JavaScript.suffixes)
        flags = ["--run", "--reporter=default", "--reporter=json"]
        flags.append(f"--outputFile.json={request.report}")
        if not request.launch.hooked:
            flags.append(f"--reporter={request.inside('vitest.cjs')}")
            if {"run", "--run"} & set(request.launch.words):
                flags.remove("--run")
        self._add_flags(request, *flags)


class Mocha(_Runner):
    name = "mocha"
    starts = r"_?mocha(\.js)?"
    filters = ("--grep", "-g", "--fgrep", "-f")

    def ask(self, request: Request) -> None:
        request.choose(JavaScript.suffixes)
        self._add_flags(request, f"--reporter={request.inside('mocha.cjs')}", "--no-bail")


class NodeTest(_Runner):
    name = "node:test"
    aliases = ("node",)
    starts = r"(node|tsx) (.* )?--test"
    filters = ("--test-name-pattern",)
    shim_drops = "--test-update-snapshots|--watch"

    def route(self, launch: Launch) -> Route:
        """The hook works in the process of each test file, so each must have one of its own."""
        shared = any("isolation" in word for word in launch.words)
        if launch.route is Route.HOOK and (launch.bare or shared):
            return Route.ARGUMENTS if launch.passes_arguments else Route.NONE
        return launch.route

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """By the outermost title, since a subtest runs only if its parent does."""
        if launch.operands or not launch.passes_arguments:
            return words  # Node reads its own options, and only those before the first path
        outermost = [" > ".join(test.split(" > ")[:2]) for test in tests]
        return (*super().only(launch, words, outermost)[len(words) :], *words)

    def ask(self, request: Request) -> None:
        request.choose(JavaScript.suffixes)
        # Since 21 a path is a glob. npm would let the shell undo an escape, but it quotes a `?`.
        special = r"[][*(]"
        globbed = any(re.search(special, word) for word in request.words)
        if globbed and not re.match(r"v(1\d|20)\.", process.ask("node --version")):
            _escape(request, special, "?")
        if request.launch.route is Route.HOOK and request.launch.passes_arguments:
            request.arguments, request.words = request.words, []
        # Node wants as many destinations as reporters, counting the command's own.
        own = [word.split("=")[0] for word in request.launch.words]
        ours = request.inside("node.cjs")
        reporters = [ours if request.launch.apart else Path(ours).as_uri()]
        reporters += ["spec"] * ("--test-reporter" not in own)
        flags = [f"--test-reporter={name}" for name in reporters]
        lacking = 1 if "--test-reporter-destination" in own else 2
        flags += ["--test-reporter-destination=stdout"] * lacking
        if request.launch.apart:
            request.add(*flags, first=True)
        else:
            request.extend("NODE_OPTIONS", " ".join(flags))


def _escape(request: Request, special: str, literal: str) -> None:
    """For a runner that would take a path for a pattern."""
    request.words = [
        re.sub(special, literal, w) if request.is_file(w) else w for w in request.words
    ]


class JavaScript(Language):
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    runners = (Vitest(), Jest(), Mocha(), NodeTest())
    browser = r"@playwright/|\bcy\.visit\(|\bselenium\b"
    paths = Paths(
        test=r"([._]|(^|/)(tests?|specs?|__tests__|e2e)/.*-)(test|spec)\.[cm]?[jt]sx?$"
        r"|(^|/)test(-[^/]*)?\.[cm]?js$|(^|/)(__tests__/(.*/)?|(?<!src/)test/"
        r"((unit|functional|integration|acceptance|e2e)/)?)(?!_|\.|help|util|setup|common)"
        r"[^/]+(?<!\.d)(?<!\.config)\.[cm]?[jt]sx?$",
        support=r"(^|/)(__snapshots__|__mocks__|__fixtures__)/",
        dependencies=r"(^|/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml"
        r"|bun\.lockb)$",
        config=r"(^|/)(biome\.jsonc?|turbo\.json|tsconfig[^/]*\.json"
        r"|(eslint|prettier|jest|vitest)\.config\.[^/]*)$",
        manifest=r"package\.json",
    )
    toolchain = Toolchain(
        version_files=(".node-version", ".nvmrc"),
        launchers="node",
        installers="npm ci|dlx|bunx|npx(?! --no-install)",
        unattended={
            "TURBO_FORCE": "true",
            "TURBO_REMOTE_CACHE_READ_ONLY": "true",
            "NX_SKIP_NX_CACHE": "true",
            "NX_DAEMON": "false",
            "WIREIT_CACHE": "none",
            "pnpm_config_verify_deps_before_run": "false",
        },
        offline={
            "COREPACK_ENABLE_NETWORK": "0",
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
            "YARN_ENABLE_NETWORK": "0",
            "TURBO_TELEMETRY_DISABLED": "1",
            "TURBO_NO_UPDATE_NOTIFIER": "1",
            "NX_NO_CLOUD": "true",
        },
    )
    index, constructor, unbound = "index", "constructor", "is not defined"
    own_names = r"constructor|toString|toJSON|valueOf"
    stub = 'throw new Error("Not implemented");'
    private = r"^(?:async +)?function\b|^const |^\s*(?:private |(?:(?:static|async) +)*#)"
    syntax = Syntax(
        imports=r"""^import (?:type )?([^;"']*?) from ["'].*\n"""
        r"|^(?:var|let|const) ([\w$]+|\{[^{}]*\}) = require\([^()]*\)[\w.]*;?\s*?\n",
        comments=SLASH_COMMENTS,
        strings=rf"{QUOTED}|`(?s:\\.|[^`\\])*`|{_REGEX}",
        heading=r"^[ \t]*(?:(?:export|default|async|abstract|static|public|private|protected) +)*"
        rf"(?:(?:function\*? +\*?|class +|enum +)({WORD})|[\w$.]+\.({WORD}) = (?:async )?function"
        rf"|(?!(?:if|for|while|switch|catch|function)\b(?!\$))(#?{WORD})"
        r"(?=\([^()]*\)[^()\n]*\{\s*$))"
        rf"|^(?:export +)?(?:const|let|var|type|interface) +({WORD})",
    )
    signs = Signs(
        environment=(
            r"Cannot find module '\S*node_modules/\S*(?:jest|vitest|mocha)",
            r"Missing script|Command \S+ not found",
        ),
        imports=(
            r"Cannot find (?:module|package) ['\"]([^'\"]+)",
            r"Failed to (?:resolve import \"|load url )([^\s\"]+)|^Could not find '([^']+)'",
        ),
        names=(
            rf"(#?{WORD})\)? is not (?:a function|a constructor|defined)",
            rf"(?:an export named|Named export|has no exported member(?: named)?) '({WORD})'",
            rf"Property [`'](#?{WORD})[`'] does not exist|TS2554",
        ),
        syntax=(
            r"\bSyntaxError\b|error TS\d+",
            r"Transform failed|Parse failure|Failed to parse source|PARSE_ERROR",
        ),
    )

    def functions(self, text: str) -> Iterator[Function]:
        """With those that are the value of a key or a field, such as a router's procedures."""
        members = rf"|^[ \t]+(?:(?:private|static|readonly|const) +)*(#?{WORD})(?=: | = )"
        syntax = self.syntax._replace(heading=self.syntax.heading + members)
        return bodies.in_braces(text, syntax, source.definitions(text, syntax))

    def module(self, path: str) -> str:
        return re.sub(r"(/index)?\.[cm]?[jt]sx?$", "", path)

    def imports(self, project: Project, path: str) -> Iterator[str]:
        pattern = r"""(?:\bfrom |\bimport |require\()["'](\.|[@~]/|@[\w-]+/(?=.*/))([^"'\n]*)"""
        for start, rest in re.findall(pattern, project.text(path)):
            yield self.module(join_path(path, "..", start + rest) if start == "." else rest)

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        """A suite that is left empty goes too, since Vitest would fail it."""
        split = (test.partition(" > ") for test in test_ids)
        wanted = [titles for file, _, titles in split if path.endswith(file)]
        calls = list(_calls(text, blanked(text, self.syntax)))
        tests = [span for span, _, suite in calls if not suite]
        gone = []
        for span in tests:
            chain = " > ".join(_title(parts) for outer, parts, _ in calls if _holds(outer, [span]))
            if any(re.fullmatch(chain, titles, re.S) for titles in wanted):
                gone.append(span)
        left = [test for test in tests if not any(_holds(span, [test]) for span in gone)]
        empty = [s for s, _, suite in calls if suite and _holds(s, gone) and not _holds(s, left)]
        return cut(text, gone + empty, "//")

    def guesses(self, project: Project) -> Iterator[Guess]:
        return npm.guesses(project, self.suffixes)

    def project_name(self, project: Project) -> str:
        return str(project.scripts.package("").get("name", ""))


def _calls(text: str, code: str) -> Iterator[tuple[Span, list[str], bool]]:
    """Each test and suite, with the fixed parts of its title."""
    for call in re.finditer(_CALL, code):
        opening, end = call.end(), closed(code, call.end())
        if end and code[end : end + 1] == "(":  # the first brackets held the table of `each`
            opening, end = end, closed(code, end)
        first = re.match(r"""\(\s*(["'`])((?:\\.|(?!\1)[^\\])*)\1\s*,""", text[opening:end], re.S)
        parts = re.split(r"%[a-z#$]|\$\{.*?\}|\$[\w.]+|\\[nt]", first[2]) if first else ["", ""]
        title = [re.sub(r"\\(.)", r"\1", part) for part in parts]
        if end:
            yield (call.start(), end), title, call[1] in _SUITES


def _title(parts: list[str]) -> str:
    return "(?:(?! > ).)*".join(map(re.escape, parts))


def _holds(outer: Span, any_of: list[Span]) -> bool:
    return any(outer[0] <= start and end <= outer[1] for start, end in any_of)
