"""C and C++, with CMake's ctest."""

import re
from collections.abc import Iterable, Iterator

from rolling.languages import bodies, c_source, source
from rolling.languages.c_source import GOOGLE_TEST, OPERATOR, UNITY_CALL
from rolling.languages.ctest import CTest
from rolling.languages.ctest_output import COMPILER_ERROR
from rolling.languages.project import ON_SERVICES, Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import Definition, Function

_SOURCE_SUFFIX = r"\.(c|cc|cpp|cxx)$"
# A name that a compiler quotes, after any type or namespace: `total` in `'int Cart::total()'`.
_QUOTED_NAME = r"['\u2018`](?:[^'\u2019(\n]*[ :*&])?(\w+)"
# A parameter's name after its type, as in `int count,` or `char *names[])`.
_PARAMETER_NAME = re.compile(r"[\w>][\s*&]+(\w+)\s*(?:\[\w*\]\s*)*(?=[,)=])")
# `#include "../shop/cart.h"`. The group is `shop/cart`.
_INCLUDE = re.compile(r'(?m)^ *# *include *["<][./]*([\w/-]+)\.\w+[">]')
# `Cart.Adds` or `Cart/0.Adds`, in a GoogleTest id. The groups are the suite and the case.
_GOOGLE_ID = re.compile(r"(\w+)(?:/\d+)?\.(\w+)")
_LOCAL_FUNCTION = r"static\b|void \w+\((?:void)?\)"  # a helper, or a case of Unity's

_SETS_UP_TESTS = re.compile(
    r"add_test\b|enable_testing|include\s*\(CTest|add_subdirectory\s*\(\s*tests?\b", re.I
)
# `option(BUILD_TESTS "Build the tests" OFF)`, or the same with no default.
_OPTION_THAT_IS_OFF = re.compile(r'(?i)option\s*\((\w+)\s+"[^"]*"\s*(?:OFF)?\)')
_SLOW_TESTS = re.compile("FUZZ|VALGRIND|BENCH")
_BUILD_FOLDER = "build-rolling"  # not `build`, where the user may have a configuration


class C(Language):
    compiled = (".c", ".cc", ".cpp", ".cxx")
    suffixes = (*compiled, ".h", ".hh", ".hpp")
    runners = (CTest(),)
    # The compiler's cache would keep the solution's objects after the run.
    toolchain = Toolchain(unattended={"CCACHE_READONLY": "1"})
    own_names = r"main|operator"
    paths = Paths(
        test=rf"(^|/)(tests?/(unit/)?[^/]+|tests?(_[^/]+)?){_SOURCE_SUFFIX}"
        rf"|(_(unit)?tests?|_spec|[a-z]Tests?){_SOURCE_SUFFIX}",
        support=r"(^|/)tests?/(.*/)?(unity|googletest|gtest|gmock|catch2?|doctest|cmocka)/"
        rf"|(^|/)tests?/(test_)?(unity\w*|common|helpers?|support){_SOURCE_SUFFIX}",
        dependencies=r"(^|/)(conanfile\.txt|vcpkg\.json)$",
    )
    stub = "abort(); /* Not implemented. */"
    private = r"^static\b"
    syntax = c_source.SYNTAX
    signs = Signs(
        environment=(
            r"No CMAKE_\w+_COMPILER could be found|CMake [\d.]+ or higher is required",
            r"Compatibility with CMake < [\d.]+ has been removed|could not load cache",
        ),
        imports=(
            COMPILER_ERROR + r"'?([\w./+-]+)(?:: No such file|' file not found)",
            r'Could NOT find (\w+)|package configuration file provided by\s+"(\w+)',
        ),
        names=(
            rf"(?:no match for|undefined reference to) ['\u2018`][\w:]*?({OPERATOR})",
            rf"undefined reference to {_QUOTED_NAME}|undefined symbol: (?:\w+::)*(\w+)",
            r'"_?(?:\w+::)*(\w+).*", referenced from:',
            COMPILER_ERROR
            + r"(?:implicit declaration of function|(?:call to|use of) undeclared \w+"
            r"|unknown type name|.*no (?:member|type) named|too (?:many|few) arguments to function"
            rf"|no matching (?:member )?function for call to) {_QUOTED_NAME}",
            rf"{COMPILER_ERROR}{_QUOTED_NAME}. (?:undeclared|was not declared|has not been declared"
            r"|is not a member|does not name a type)",
        ),
    )

    def definitions(self, text: str) -> Iterator[Definition]:
        """Yield each definition. A GoogleTest case has its own name, and not that of its macro."""
        for definition in source.braced_definitions(text, self.syntax):
            test = GOOGLE_TEST.match(text, definition.start, definition.end)
            if test:
                yield definition._replace(name=test["case"])
            else:
                yield definition

    def stubbed(self, text: str, function: Function) -> str:
        """Return the text with a stub that compiles even where a warning counts as an error."""
        body_start, body_end = function.body
        heading = source.blanked(text[function.definition.start : body_start], self.syntax)
        _, _, parameters = heading.partition("(")
        uses = "".join(f"(void){name}; " for name in _PARAMETER_NAME.findall(parameters))
        with_stub = text[:body_start] + uses + self.stub + text[body_end:]
        newline = "\r\n" if "\r\n" in text else "\n"
        return _with_stdlib(with_stub, body_start, newline)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        return _INCLUDE.findall(project.text(path))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        names = set()
        google_cases = set()
        for test_id in test_ids:
            _, _, name = test_id.rpartition("::")
            names.add(name)
            google_cases.update(_GOOGLE_ID.findall(name))

        # Once its RUN_TEST call is removed, a Unity case is removed like any unused function.
        unity_calls = re.finditer(rf"{UNITY_CALL}[^;]*;", source.blanked(text, self.syntax))
        spans = [call.span() for call in unity_calls if call[1] in names]
        for definition in self.definitions(text):
            test = GOOGLE_TEST.match(text, definition.start, definition.end)
            if test and (test["suite"], test["case"]) in google_cases:
                spans.append(definition.span)
        return bodies.cut_with_helpers(text, spans, self.syntax, _LOCAL_FUNCTION)

    def guesses(self, project: Project) -> Iterator[Guess]:
        cmake_files = project.matching(r"([^/]+/){0,2}CMakeLists\.txt")
        cmake_text = "\n".join(project.text(path) for path in cmake_files)
        if "CMakeLists.txt" not in project.files or not _SETS_UP_TESTS.search(cmake_text):
            return
        configure = f"cmake -S . -B {_BUILD_FOLDER}"
        for option in _test_options(cmake_text):
            configure += f" -D{option}=ON"

        # Tests run offline, so a build that downloads dependencies needs a separate install step.
        if re.search(r"FetchContent|CPMAddPackage", cmake_text):
            hide = f"mkdir -p {_BUILD_FOLDER} && echo '*' >{_BUILD_FOLDER}/.gitignore"
            fetch = f"{hide} && {configure} -DFETCHCONTENT_FULLY_DISCONNECTED=OFF"
            yield Guess(Purpose.OPERATION, "install", fetch, "CMakeLists.txt")
            configure += " -DFETCHCONTENT_FULLY_DISCONNECTED=ON"
        build = f"cmake --build {_BUILD_FOLDER} -j 4"
        shell = f"{configure} && {build} && ctest --test-dir {_BUILD_FOLDER}"
        yield Guess(Purpose.TEST, "test", shell, "CMakeLists.txt", "ctest")

    def project_name(self, project: Project) -> str:
        names = re.findall(r"(?im)^project\s*\(\s*([\w.-]+)", project.text("CMakeLists.txt"))
        return names[0] if names else ""


def _with_stdlib(text: str, needed_at: int, newline: str) -> str:
    """Return the text with the header that declares `abort` included before `needed_at`."""
    if re.search(r"<(stdlib\.h|cstdlib)>", text):
        return text
    # It goes beside the other system headers, since a macro above those may configure them.
    line_break = text.find(f"{newline}#include <", 0, needed_at)
    position = line_break + len(newline) if line_break > 0 else 0
    return f"{text[:position]}#include <stdlib.h>{newline}{text[position:]}"


def _test_options(cmake_text: str) -> Iterator[str]:
    """Yield each option that is off by default, and has to be on for ordinary tests to be built."""
    for option in dict.fromkeys(_OPTION_THAT_IS_OFF.findall(cmake_text)):
        if ON_SERVICES.search(option) or _SLOW_TESTS.search(option):
            continue
        # This matches from `if(OPTION)` to the `endif` or `else` that has the same indent.
        if_block = rf"(?ims)^([ \t]*)if\s*\((?:[^)\n]* AND )?\s*{option}\b(.*?)^\1(?:endif|else)"
        if any(_SETS_UP_TESTS.search(body) for _, body in re.findall(if_block, cmake_text)):
            yield option
