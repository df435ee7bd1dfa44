"""Go, with go test."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rolling.languages import go_output, go_recording
from rolling.languages.launch import Launch, Request, Route, Words
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Runner, Toolchain
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Run, Signs
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Function, Syntax, blanked, cut
from rolling.paths import join_path
from rolling.system import process

# `func TestAdd(`, `func ExampleAdd(` or `func FuzzAdd(`. The group is the name.
_TEST_FUNCTION = re.compile(r"(?m)^func (?!TestMain\()((?:Test|Example|Fuzz)\w*)\(")
_SUITE_METHOD = re.compile(r"(?m)^func \(.*\) Test")  # func (s *CartSuite) TestAdd
_RECEIVER_TYPE = re.compile(r"func \((?:\w+ )?\*?(\w+)")  # `Cart` in `func (c *Cart) Add`
_RUN_FLAG = re.compile(r"--?(test\.)?run(=|$)")
_VERSION_WITH_MARKS = re.compile(r"go1\.[2-9]\d")  # since 1.20, Go can mark its own lines
# `import "fmt"`, or a line such as `yaml "gopkg.in/yaml.v3"` in a block of imports.
_IMPORT = re.compile(
    r"(?m)^(?:import |\t)"
    r'(?:(?P<alias>\w+) )?"(?P<path>[^"\n]+)"'
    r"[ \t]*(?://.*)?\r?\n"
)
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")  # the end of `chi/v5` or `yaml.v3`
# The start of a compiler's message, as in `cart.go:12:5: `. A test's own messages have no column.
_COMPILER = r"\.go:\d+:\d+: .*?"


class GoTest(Runner):
    """`go test`, which takes packages and function names. An id is `package::Test/subtest`."""

    name = "go"
    aliases = ("go-test",)
    starts = r"go (-C[ =]\S+ )?test"
    program = "go"
    shim_drops = r"--?update(?:-\w+)?"  # by custom, the flag that rewrites golden files
    records = Detail.FUNCTIONS
    vets = True

    def leaves_out(self, launch: Launch, path: str) -> bool:
        patterns = [word for word in launch.operands if "/" in word or "$" in word or word == "."]
        if not patterns or not all(pattern.startswith(".") for pattern in patterns):
            return False  # only `go list` can tell, and the shim runs that later
        folder = posixpath.dirname(path)
        return not any(_covers(join_path(pattern), folder) for pattern in patterns)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        text = "\n".join(tests.values())
        functions = _TEST_FUNCTION.findall(text)
        # A file of helpers, or of a suite's methods, needs its whole package.
        needs_whole_package = not functions or _SUITE_METHOD.search(text)
        run_flag: Words = ()
        if not needs_whole_package and not _has_run_flag(launch):
            run_flag = _run_flag(functions)

        # `$()` stands for what another command prints, such as `go list`.
        lists_packages = any(word in (".", "$()") or word.endswith("...") for word in launch.words)
        if lists_packages and launch.route is not Route.SHIM:
            return [run_flag]  # go takes one list of packages, and the command has given it
        packages = sorted({posixpath.dirname(f"./{path}") for path in tests})
        return [(*packages, *run_flag)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if _has_run_flag(launch):
            return words
        packages = words[: words.index("-run")] if "-run" in words else words
        return (*packages, *_run_flag(_function_of(test) for test in tests))

    def prepare(self, request: Request) -> None:
        launch = request.launch
        if launch.runner is not self and (launch.directory / "go.mod").exists():
            _, go_flags = _version_and_flags()
            _set_go_flags(request, go_flags)

    def ask(self, request: Request) -> None:
        version, go_flags = _version_and_flags()
        # -json would do too, but it also changes what a `go list` in the command prints.
        verbose = "-test.v=test2json" if _VERSION_WITH_MARKS.match(version) else "-v"
        _set_go_flags(request, f"{go_flags} {verbose}")
        if "-failfast" in request.given:
            request.add("-failfast=false")
        if request.launch.apart:
            request.add("-json", "-count=1")
            return
        # The command may have its own -v, or override GOFLAGS.
        if "-json" not in request.given:
            request.add(verbose)
        if not any(word.startswith("-count") for word in request.given):
            request.add("-count=1")

    def record(self, request: Request, recording: RecordingRequest) -> None:
        go_recording.load(request, recording, Go.syntax)

    def can_overlay(self, launch: Launch) -> bool:
        _, go_flags = _version_and_flags()
        has_own_flags = go_recording.has_own_flags([*launch.words, go_flags])
        return launch.reached and launch.seen and not has_own_flags

    def convert(self, request: Request, recording: RecordingRequest, run: Run) -> None:
        go_recording.convert(recording)

    def read(self, run: Run, report: str, output: str) -> None:
        # Only the shim writes a report, to say that the command tests none of the chosen packages.
        run.named = bool(report)
        go_output.read(run, output)


def _covers(pattern: str, folder: str) -> bool:
    """Say whether a package pattern, such as `cart` or `cart/...`, includes a folder."""
    package = f"{folder}/".lstrip("/")
    prefix, wildcard, _ = pattern.partition("...")
    if wildcard:
        return package.startswith(prefix)
    return package == f"{pattern}/".lstrip("/")


def _version_and_flags() -> tuple[str, str]:
    """Return the version of the installed Go, and the GOFLAGS that it already has."""
    answer = process.ask("GOTOOLCHAIN=local go env GOVERSION GOFLAGS")
    version, _, go_flags = answer.partition("\n")
    return version, go_flags.strip()


def _set_go_flags(request: Request, go_flags: str) -> None:
    """Give the run these GOFLAGS, and one more that turns the test cache off."""
    request.env["GOFLAGS"] = f"{go_flags} -count=1".lstrip()


def _has_run_flag(launch: Launch) -> bool:
    """Say whether the command has its own -run, which a second one would override."""
    return any(_RUN_FLAG.match(word) for word in launch.words)


def _run_flag(functions: Iterable[str]) -> Words:
    alternatives = "|".join(dict.fromkeys(functions))
    return ("-run", f"^({alternatives})$")


def _function_of(test_id: str) -> str:
    """Return `TestAdd` for `shop/cart::TestAdd/empty`."""
    _, _, test = test_id.partition("::")
    function, _, _ = test.partition("/")
    return function


class Go(Language):
    suffixes = (".go",)
    compiled = (".go",)
    runners = (GoTest(),)
    paths = Paths(test=r"_test\.go$", dependencies=r"(^|/)go\.(mod|sum|work)$", manifest=r"go\.mod")
    toolchain = Toolchain(offline={"GOPROXY": "off", "GONOPROXY": "none"})
    own_names = r"String|Error|Unwrap|init|(Unm|M)arshal(JSON|Text|Binary)"
    stub = 'panic("not implemented")'
    syntax = Syntax(
        comments=SLASH_COMMENTS,
        strings=rf"{QUOTED}|`[^`]*`",
        heading=r"^(?:func(?: \([^)]*\))?|type|var|const) (\w+)",  # func (c *Cart) Add, type Cart
    )
    signs = Signs(
        environment=(r"missing go\.sum entry|lookup disabled by GOPROXY|failed to download",),
        imports=(
            r"no required module provides package ([^\s;]+)",
            r"package (\S+) is not in (?:std|GOROOT)",
            r"no non-test Go files in",
        ),
        names=(
            # undefined: cart.Total
            _COMPILER + r"(?:undefined: (?:\w+\.)?|has no field or method |unknown field '?)(\w+)",
            # too many arguments in call to cart.Add
            _COMPILER + r"(?:too many|not enough) arguments in call to (?:\S+\.)?(\w+)",
            # assignment mismatch: 2 variables but cart.Add returns 1 value
            _COMPILER + r"(?:in argument to|assignment mismatch: .* but) (?:\S+\.)?(\w+)",
        ),
    )

    def is_private(self, text: str, function: Function) -> bool:
        return not function.name[0].isupper()

    def module(self, path: str) -> str:
        return posixpath.dirname(path)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        """Return the folders of the project's own packages that a file imports."""
        module = "".join(re.findall(r"(?m)^module (\S+)", project.text("go.mod")))
        own_import = rf'(?m)^(?:import |\t)(?:\w+ )?"{re.escape(module)}/([\w./-]+)"'
        return re.findall(own_import, project.text(path))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        names = {_function_of(test) for test in test_ids}
        spans = [
            definition.span for definition in self.definitions(text) if definition.name in names
        ]
        # The comment above a test goes with it, but a directive such as `//go:build` stays.
        return self.without_imports(text, cut(text, spans, "//(?!go:)"))

    def functions(self, text: str) -> Iterator[Function]:
        """Yield each function. The owner of a method is its receiver's type."""
        for function in super().functions(text):
            receiver = _RECEIVER_TYPE.match(text, function.definition.start)
            owners = (receiver[1],) if receiver else ()
            yield function._replace(definition=function.definition._replace(owners=owners))

    def without_imports(self, before: str, after: str) -> str:
        """Return `after`, without the imports that were used in `before` and are not now.

        Go does not compile with an unused import, so a word in a string must not count as a use.
        """
        old_code = blanked(before, self.syntax)
        new_code = blanked(after, self.syntax)

        def keep_unless_newly_unused(line: re.Match[str]) -> str:
            name = line["alias"] or _package_name(line["path"])
            use = re.compile(rf"(?<![\w.]){re.escape(name)}\.")
            if use.search(old_code) and not use.search(new_code):
                return ""
            return line[0]

        return _IMPORT.sub(keep_unless_newly_unused, after)

    def guesses(self, project: Project) -> Iterator[Guess]:
        yield from project.usual("go.mod", "go test ./...", "go mod download", "go")
        if "go.mod" in project.files:
            yield Guess(Purpose.CHECK, "vet", "go vet ./...", "go.mod")

    def project_name(self, project: Project) -> str:
        """Return the module's path, without a major version such as `/v2`."""
        return "".join(re.findall(r"(?m)^module (\S+?)(?:/v\d+)?$", project.text("go.mod")))


def _package_name(import_path: str) -> str:
    """Return a package's conventional name: `redis` for `example.com/go-redis/v9`."""
    return posixpath.basename(_MAJOR_VERSION.sub("", import_path)).removeprefix("go-")
