"""C and C++, with CMake's ctest."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath

from rolling.languages import reports, source
from rolling.languages.project import ON_SERVICES, Guess, Project, Purpose
from rolling.languages.protocols import Language, Launch, Paths, Request, Runner, Toolchain, Words
from rolling.languages.results import FailureKind, Run, Signs
from rolling.languages.source import QUOTED, SLASH_COMMENTS, WORD, Definition, Function, Syntax
from rolling.paths import join_path
from rolling.shell.scripts import read_project_file
from rolling.text import tail

_CODE = r"\.(c|cc|cpp|cxx)$"
_GOOGLE = r"(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)\s*\)"
_UNITY = r"RUN_TEST\(\s*(\w+)"
_ERROR = r":\d+: (?:fatal )?error: "
_NAME = r"['\u2018`](?:[^'\u2019(\n]*[ :*&])?(\w+)"  # in quotes, after any type or namespace
_OPERATOR = r"operator(?:\[\]|\(\)|[-+*/%<>=!&|^~]+)"
# These flags and variables leave tests out, or pass one that has failed.
_PICKS = r" (--rerun-failed|--stop-on-failure|--repeat[ =]until-pass:\d+)(?!\S)"
_GTEST_PICKS = ("GTEST_FILTER", "GTEST_FAIL_FAST", "GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX")
_BROKEN = (
    rf"(?m)^\S.*(?:{_ERROR}|undefined (?:reference to|symbol:) ).*|^CMake Error.*(?:\n+  .*)*"
    r'|^  ".*", referenced from:'
)


class CTest(Runner):
    name = "ctest"
    aliases = ("cmake",)
    starts = "ctest"
    out_of_source = True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        found = [_registered(launch, path, text) for path, text in tests.items()]
        return [_matching(launch, (), [*chain(*found)]) if all(found) else ()]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = [re.sub(r"([][^$.*+?|()\\])", r"\\\1", test.split("::")[0]) for test in tests]
        return _matching(launch, words, names)

    def prepare(self, request: Request) -> None:
        call = r"\bctest\b[^;&|\n]*"
        request.shell = re.sub(call, lambda found: re.sub(_PICKS, "", found[0]), request.shell)
        for name in _GTEST_PICKS:
            if name in os.environ:
                request.shell = f"unset {name}; {request.shell}"

    def ask(self, request: Request) -> None:
        launch = request.launch
        request.add("--verbose")  # which numbers each line that a test prints
        given = [part for word in launch.words for part in word.split("=", 1)]
        values = dict(zip(given, given[1:]))
        if not launch.seen or launch.words[0] != "ctest":
            return
        if not re.search(r"--build |\b(make|ninja)\b", request.shell):
            preset = values.get("--preset")
            what = ["--preset", preset] if preset else [values.get("--test-dir", ".")]
            built = f"cmake --build {shlex.join(what)} && ctest"
            request.shell = re.sub(r"(?<![^\s;&(])ctest\b", lambda _: built, request.shell, count=1)
        place = join_path(launch.folder, values.get("--test-dir", ""))
        if re.search(rf"(?:cmake\b[^;&|]* -B ?|mkdir -p ){re.escape(place)}(?!\S)", request.shell):
            _make_hidden(launch.root / place)

    def read(self, run: Run, report: str, output: str) -> None:
        building, _, testing = output.partition("Test project ")
        # After a build that failed, ctest can only have run old programs.
        if errors := re.findall(_BROKEN, building):
            for error in dict.fromkeys(errors):
                run.error(error, FailureKind.SYNTAX)
            return
        said: dict[str, str] = {}
        for number, line in re.findall(r"(?m)^(\d+): (.*)", testing):
            said[number] = f"{said.get(number, '')}{line}\n"
        started = set(re.findall(r"(?m)^ +Start +(\d+): (.*)", testing))
        ends = r"(?m)^ *\d+/\d+ Test +#(\d+): (.*?) \.+[ *]*(\w.*?) +[\d.]+ sec$"
        quiet = set()
        for number, name, verdict in re.findall(ends, testing):
            if (number, name) in started:
                run.named = True
                _program(run, name, verdict, said.get(number, ""))
                quiet |= {number} if verdict == "Passed" else set()
        if run.named:
            lines = testing.splitlines(keepends=True)
            shown = (x for x in lines if x.split(":")[0] not in quiet and x[-6:] != ":PASS\n")
            run.output = tail("Test project " + "".join(shown), 16_000)


def _registered(launch: Launch, path: str, text: str) -> list[str]:
    """Patterns for the ctest tests of this file. None unless the build's own text shows them."""
    file = PurePosixPath(join_path(launch.folder, path))
    build = "\n".join(
        read_project_file(launch.root, f"{folder}/CMakeLists.txt") for folder in file.parents
    )
    if re.search(r"gtest_(discover|add)_tests", build):
        suites = dict.fromkeys(suite for suite, _ in re.findall(_GOOGLE, text))
        return [] if "add_test(" in build else [f".*{suite}[./].*" for suite in suites]
    stem = rf"(?<![\w-]){re.escape(file.stem)}(?![\w.-])"
    calls = re.findall(r'add_test\s*\(\s*(?:NAME\s+)?"?([^\s")]+)([^)]*)', build)
    names = [name for name, rest in calls if re.search(stem, rest) and "$" not in name]
    in_loop = re.search(stem, build) and any("${" in name for name, _ in calls)
    return names or [f".*{file.stem}.*"] * bool(in_loop)


def _matching(launch: Launch, words: Words, names: Sequence[str]) -> Words:
    if {"-R", "--tests-regex"} & set(launch.words):
        return words  # a second would undo the author's
    others = words[2:] if words[:1] == ("-R",) else words
    return words if "-R" in others else ("-R", f"^({'|'.join(dict.fromkeys(names))})$", *others)


def _make_hidden(folder: Path) -> None:
    """Make the build folder that the command is about to, so that it hides itself from git.

    One that is there already is the person's, and is left as it is.
    """
    with suppress(OSError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")


def _program(run: Run, name: str, verdict: str, said: str) -> None:
    """One ctest test, and its cases. A case's failure is not its program's as well."""
    if verdict.startswith(("Skipped", "Not Run (Disabled")):
        return run.skipped.append(name)
    every = [*_unity(said), *_google(said)]
    cases = [case for case in every if case[0] not in name]
    for case, result, message in cases:
        if result == "FAIL":
            run.fail(f"{name}::{case}", message.strip() or verdict)
        else:
            (run.passed if result == "PASS" else run.skipped).append(f"{name}::{case}")
    # A program succeeds too when its filter matches nothing, or every case is skipped.
    all_skipped = every and all(result == "IGNORE" for _, result, _ in every)
    if verdict == "Passed" and (all_skipped or "] Running 0 tests from 0" in said):
        run.skipped.append(name)
    elif verdict == "Passed":
        run.passed.append(name)
    elif not any(result == "FAIL" for _, result, _ in cases):
        said = re.sub(r"(?s)\A.*?Test timeout computed to be: \d+\n", "", said)
        run.fail(name, f"{verdict}\n{tail(said, 1200)}")


def _unity(said: str) -> Iterator[tuple[str, str, str]]:
    found = re.findall(r"(?m)^(.*?):\d+:(\w+):(PASS|FAIL|IGNORE)\b:?(.*)", said)
    totals = re.findall(r"(?m)^(\d+) Tests \d+ Failures \d+ Ignored", said)
    if not found or (totals and sum(map(int, totals)) != len(found)):
        return  # some of these lines are not Unity's
    yield from ((case, result, message) for _, case, result, message in found)
    if not totals:  # it died in the case after the last that it named
        file = Path(found[-1][0])
        order = re.findall(
            _UNITY, source.blanked(read_project_file(file.parent, file.name), C.syntax)
        )
        yield from ((b, "FAIL", "") for a, b in zip(order, order[1:]) if a == found[-1][1])


def _google(said: str) -> Iterator[tuple[str, str, str]]:
    for start, rest in reports.sections(r"^\[ RUN      \] (\S+)$", said):
        ends = re.findall(rf"\[ +(OK|FAILED|SKIPPED) +\] {re.escape(start[1])}[ ,].*ms\)", rest)
        result = {"OK": "PASS", "SKIPPED": "IGNORE"}.get("".join(ends[-1:]), "FAIL")
        yield start[1], result, rest.partition("[  FAILED  ]")[0]


class C(Language):
    compiled = (".c", ".cc", ".cpp", ".cxx")
    suffixes = (*compiled, ".h", ".hh", ".hpp")
    runners = (CTest(),)
    # The compiler's cache would keep the solution's objects after the run.
    toolchain = Toolchain(unattended={"CCACHE_READONLY": "1"})
    own_names = r"main|operator"
    paths = Paths(
        test=rf"(^|/)(tests?/(unit/)?[^/]+|tests?(_[^/]+)?){_CODE}"
        rf"|(_(unit)?tests?|_spec|[a-z]Tests?){_CODE}",
        support=r"(^|/)tests?/(.*/)?(unity|googletest|gtest|gmock|catch2?|doctest|cmocka)/"
        rf"|(^|/)tests?/(test_)?(unity\w*|common|helpers?|support){_CODE}",
        dependencies=r"(^|/)(conanfile\.txt|vcpkg\.json)$",
    )
    stub, private = "abort(); /* Not implemented. */", r"^static\b"
    syntax = Syntax(
        comments=SLASH_COMMENTS,
        strings=rf'R"\((?s:.*?)\)"|(?<!\d)(?:{QUOTED})',
        heading=r"\b(?:struct|class|union|enum)\s+(\w+)\b(?!\s*[>,])[^()=]*\Z"
        r"|\b(?!(?:if|for|while|switch|catch|noexcept)\b)(\w+)\s*\( *\)"
        r"(?:\s*(?:const|noexcept|override|final)\b)*\s*(?:(?::(?!:)|->)[^=]*)?\Z",
        names=re.compile(rf"{_OPERATOR}|{WORD}").findall,
    )
    signs = Signs(
        environment=(r"No CMAKE_\w+_COMPILER could be found|CMake [\d.]+ or higher is required",
                     r"Compatibility with CMake < [\d.]+ has been removed|could not load cache"),
        imports=(
            _ERROR + r"'?([\w./+-]+)(?:: No such file|' file not found)",
            r'Could NOT find (\w+)|package configuration file provided by\s+"(\w+)',
        ),
        names=(
            rf"(?:no match for|undefined reference to) ['\u2018`][\w:]*?({_OPERATOR})",
            rf"undefined reference to {_NAME}|undefined symbol: (?:\w+::)*(\w+)",
            r'"_?(?:\w+::)*(\w+).*", referenced from:',
            _ERROR + r"(?:implicit declaration of function|(?:call to|use of) undeclared \w+"
            r"|unknown type name|.*no (?:member|type) named|too (?:many|few) arguments to function"
            rf"|no matching (?:member )?function for call to) {_NAME}",
            _ERROR + _NAME + r". (?:undeclared|was not declared|has not been declared"
            r"|is not a member|does not name a type)",
        ),
    )  # fmt: skip

    def definitions(self, text: str) -> Iterator[Definition]:
        for one in source.braced(text, self.syntax):
            case = re.match(_GOOGLE, text[one.start : one.end])
            yield one._replace(name=case[2]) if case else one

    def stubbed(self, text: str, function: Function) -> str:
        """Many builds take a warning for an error, so each parameter is still used."""
        (start, end), newline = function.body, "\r\n" if "\r\n" in text else "\n"
        head = source.blanked(text[function.definition.start : start], self.syntax)
        names = re.findall(r"[\w>][\s*&]+(\w+)\s*(?:\[\w*\]\s*)*(?=[,)=])", head.partition("(")[2])
        uses = "".join(f"(void){name}; " for name in names)
        text = text[:start] + uses + self.stub + text[end:]
        if re.search(r"<(stdlib\.h|cstdlib)>", text):
            return text
        at = max(text.find(f"{newline}#include <", 0, start), 0)
        at += len(newline) * bool(at)
        return f"{text[:at]}#include <stdlib.h>{newline}{text[at:]}"

    def imports(self, project: Project, path: str) -> Iterable[str]:
        return re.findall(r'(?m)^ *# *include *["<][./]*([\w/-]+)\.\w+[">]', project.text(path))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        names = {test.rpartition("::")[2] for test in test_ids}
        cases = {pair for n in names for pair in re.findall(r"(\w+)(?:/\d+)?\.(\w+)", n)}
        # Once nothing runs a Unity case, it goes as any unused function does.
        calls = re.finditer(rf"{_UNITY}[^;]*;", source.blanked(text, self.syntax))
        spans = [call.span() for call in calls if call[1] in names]
        for one in self.definitions(text):
            case = re.match(_GOOGLE, text[one.start : one.end])
            if case and case.groups() in cases:
                spans.append(one.span)
        return source.pruned(text, spans, self.syntax, r"static\b|void \w+\((?:void)?\)")

    def guesses(self, project: Project) -> Iterator[Guess]:
        build = "\n".join(map(project.text, project.matching(r"([^/]+/){0,2}CMakeLists\.txt")))
        testing = r"add_test\b|enable_testing|include\s*\(CTest|add_subdirectory\s*\(\s*tests?\b"
        if "CMakeLists.txt" not in project.files or not re.search(testing, build, re.I):
            return
        flags = ""
        for name in dict.fromkeys(
            re.findall(r'(?i)option\s*\((\w+)\s+"[^"]*"\s*(?:OFF)?\)', build)
        ):
            guarded = rf"(?ims)^([ \t]*)if\s*\((?:[^)\n]* AND )?\s*{name}\b(.*?)^\1(?:endif|else)"
            wanted = any(re.search(testing, text, re.I) for _, text in re.findall(guarded, build))
            if (
                wanted
                and not ON_SERVICES.search(name)
                and not re.search("FUZZ|VALGRIND|BENCH", name)
            ):
                flags += f" -D{name}=ON"
        folder = "build-rolling"  # the person may keep a configuration of their own in `build`
        configure = f"cmake -S . -B {folder}{flags}"
        if re.search(r"FetchContent|CPMAddPackage", build):
            hide = f"mkdir -p {folder} && echo '*' >{folder}/.gitignore"
            fetch = f"{hide} && {configure} -DFETCHCONTENT_FULLY_DISCONNECTED=OFF"
            yield Guess(Purpose.OPERATION, "install", fetch, "CMakeLists.txt")
            configure += " -DFETCHCONTENT_FULLY_DISCONNECTED=ON"
        shell = f"{configure} && cmake --build {folder} -j 4 && ctest --test-dir {folder}"
        yield Guess(Purpose.TEST, "test", shell, "CMakeLists.txt", "ctest")

    def project_name(self, project: Project) -> str:
        return "".join(
            re.findall(r"(?im)^project\s*\(\s*([\w.-]+)", project.text("CMakeLists.txt"))
        )
