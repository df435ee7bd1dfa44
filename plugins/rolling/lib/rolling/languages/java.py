"""Java, with Maven and Gradle."""

import posixpath
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rolling.languages import generic, source
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Launch, Paths, Request, Runner, Toolchain, Words
from rolling.languages.results import FailureKind, Run, Signs
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Definition, Syntax
from rolling.shell.scripts import in_folder, text_in

_GRADLE = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_COMPILER = r"\.java:(?:\[[\d,]+\]|\d+: error:) "
# An old Gradle leaves the task's name at the start of the first line.
_DIAGNOSTIC = re.compile(
    r"(?m)^(?:\[ERROR\] |:[\w:.-]+)?(?P<said>(?P<file>/.*\.java):"
    r"(?:\[(?P<row>\d+),(?P<column>\d+)\]|(?P<line>\d+): error:) .*"
    r"(?:\n.*\n(?P<caret>[ \t]*)\^)?(?:\n(?:\[ERROR\] )?  +\w+ *:.*)*)"
)


class _Build(Runner):
    leaves_junit = True

    def read(self, run: Run, report: str, output: str) -> None:
        if not run.code or "Compilation fail" not in output:
            return  # whatever looks like the compiler's was printed by a test
        errors: dict[str, str] = {}
        for found in _DIAGNOSTIC.finditer(output):  # Maven says each twice
            message = found["said"].replace("[ERROR] ", "")
            if "incompatible types" in message and (name := _called(found)):
                message += f"\n  in the call of: {name}"
            errors.setdefault(message.partition("\n")[0], message)
        for message in errors.values():
            run.error(message, FailureKind.SYNTAX)


def _called(error: re.Match[str]) -> str:
    """Where a method has no overloads yet, javac blames the argument and names no method."""
    file, row = Path(error["file"]), int(error["row"] or error["line"])
    lines = text_in(file.parent, file.name).expandtabs().split("\n")[:row]
    column = int(error["column"]) - 1 if error["column"] else len(error["caret"] or "")
    before = source.blanked("\n".join([*lines[:-1], lines[-1][:column]]), Java.syntax)
    calls = reversed(list(re.finditer(r"(\w+)(?:<[^()]*>)?\(", before.rpartition(";")[2])))
    return next((c[1] for c in calls if not source.closed(c.string, c.end() - 1)), "")


def _classes(tests: Mapping[str, str]) -> Iterator[str]:
    for path, text in tests.items():
        package = re.findall(r"(?m)^package +([\w.]+)", text)[:1]
        names = [PurePosixPath(path).stem, *re.findall(r"(?m)^(?:\w+ )*class (\w+)", text)]
        names += [f"{name}$*" for name in names if "@Nested" in text]
        yield from (".".join([*package, name]) for name in dict.fromkeys(names))


def _methods(tests: Sequence[str]) -> list[tuple[str, str]]:
    """Each test's class and method. None if one is nested, has parameters or goes by a title."""
    found = [re.fullmatch(r"([\w.]+)::(\w+)(?:\(\))?", test) for test in tests]
    return [(each[1], each[2]) for each in found if each] if all(found) else []


class Maven(_Build):
    name = "maven"
    aliases = ("mvn",)
    starts = r"mvnw?(?!.* -DskipTests) (.* )?((\S+[:-])?test|verify|package)"

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        words = [f"-Dtest={','.join(_classes(tests))}"]
        home, modules = launch.root / launch.folder, {path.split("/src/")[0] for path in tests}
        listed = re.findall(r"<module>([^<]+)", text_in(home, "pom.xml"))
        chosen = any(re.match(r"-pl|--projects|-f$|--file", word) for word in launch.words)
        if not chosen and all(m.split("/")[0] in listed or m in listed for m in modules):
            words += ["-pl", ",".join(sorted(modules)), "-am"]
        return [(*words, *["-Dsurefire.failIfNoSpecifiedTests=false"] * bool(listed))]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if not (names := ",".join(map("#".join, _methods(tests)))):
            return words
        return (f"-Dtest={names}", *(word for word in words if not word.startswith("-Dtest=")))

    def ask(self, request: Request) -> None:
        # A module, or an old tree, may have none of the chosen classes.
        settings = ("-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false",
                    "-Dmaven.build.cache.enabled=false")  # fmt: skip
        request.extend("MAVEN_OPTS", " ".join(settings))
        request.add("--batch-mode", "--fail-at-end", *settings)
        home = request.launch.root / request.launch.folder
        for pom in (pom for depth in range(4) for pom in home.glob("*/" * depth + "pom.xml")):
            _drop_stale(pom.parent)


def _drop_stale(module: Path) -> None:
    """Maven can keep what it made of a file that has gone, and then runs it."""
    for built in filter(Path.is_dir, (module / "target/classes", module / "target/test-classes")):
        inputs = (module / "src", *module.glob("target/generated*"))
        sources = {file.stem for folder in inputs for file in folder.rglob("*.*")}
        if any(file.stem.partition("$")[0] not in sources for file in built.rglob("*.*")):
            shutil.rmtree(built, ignore_errors=True)


class Gradle(_Build):
    name = "gradle"
    starts = r"gradlew?(?!.* -x test) (.* )?(\S*[tT]est|(\S*:)?(check|build))"

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        return [self._filtered(launch, _classes(tests))]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        methods = _methods(tests)
        ours = all(word == "test" or word.startswith("--tests=") for word in words)
        return self._filtered(launch, map(".".join, methods)) if methods and ours else words

    def _filtered(self, launch: Launch, names: Iterable[str]) -> Words:
        """A filter belongs to the task before it, which has to be one that runs tests."""
        tasks = [word for word in launch.words if not word.startswith(("-", "$"))]
        ready = "".join(tasks[-1:]).lower().endswith("test")
        return (*["test"] * (not ready), *(f"--tests={name}" for name in names))

    def ask(self, request: Request) -> None:
        launch = request.launch
        request.extend("GRADLE_OPTS", "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false")
        request.add("--no-daemon", "--no-build-cache", "--continue")
        if launch.reached and launch.seen:
            return request.add("--init-script", request.inside("init.gradle"))
        # A task that has lost its output is not up to date.
        for report in (launch.root / launch.folder).glob("**/build/test-results/*/TEST-*.xml"):
            with suppress(OSError):
                report.unlink()


class Java(Language):
    suffixes = compiled = (".java",)
    runners = (Maven(), Gradle())
    own_names = r"equals|hashCode|toString|compareTo|iterator|close|clone|serialVersionUID"
    paths = Paths(
        test=r"[a-z0-9](Tests?|Spec)\.java$"
        r"|(^|/)(tests?|\w+Test)/(.*/)?(Test[A-Z0-9_]\w*|\w+(Tests?|TestCase|IT))\.java$",
        support=r"(^|/)src/(testFixtures|\w*[tT]est/resources)/"
        r"|(^|/)(tests?|\w+Test)/(.*/)?(Abstract\w+|Test(Util|Helper|Support|Base)s?)\.java$",
        dependencies=r"(^|/)(pom\.xml|(build|settings)\.gradle(\.kts)?|[^/]*\.versions\.toml)$",
        config=r"(^|/)((mvn|gradle)w(\.\w+)?$|gradle\.properties$|\.mvn/|gradle/wrapper/)",
        manifest=r"pom\.xml|build\.gradle(\.kts)?",
    )
    toolchain = Toolchain(
        version_files=(".java-version",),
        installers=r"mvnw|gradlew|(mvn|gradle)(?!.* (-o|--offline)\b)",
    )
    stub, private = 'throw new UnsupportedOperationException("Not implemented");', r"\bprivate\b"
    syntax = Syntax(
        imports=r"^import [\w. ]+\.(\w+);.*\n",
        inert=True,
        comments=SLASH_COMMENTS,
        strings=rf'"""(?s:\\.|[^\\])*?"""|{QUOTED}',
        heading=r"(?<![\w.])(?:class|interface|enum|record)\s+([\w$]+)"
        r"|(?<![\w$@.])(?<!new )(?!(?:if|for|while|switch|catch|try|synchronized)\b)"
        r"([\w$]+)\s*\( *\)\s*(?:throws\s[\w\s.,]+)?\Z",
    )
    signs = Signs(
        environment=(
            r"Could not resolve (?:all|dependencies)|could not be resolved|Non-resolvable parent",
            r"in offline mode|JAVA_HOME.* (?:is not|invalid)|Plugin \[id: .* was not found",
            r"invalid (?:target|source) release|release version \d+ not supported",
            r"option [\d.]+ is no longer supported|Unsupported class file major version",
            r"UnknownHostException|Could not find or load main class org\.\S+[wW]rapper",
        ),
        imports=(_COMPILER + r"package ([\w.]+) does not exist",),
        names=(
            _COMPILER + r"cannot find symbol(?:\n.*){0,2}?\n +symbol *: +\w+ (?:<.*>)?([\w$]+)",
            _COMPILER + r"no suitable \w+ found for ([\w$]+)",
            _COMPILER + r"(?:method|constructor) ([\w$]+) in .* cannot be applied",
            _COMPILER + r"(?:<.*>)?([\w$]+)\S* (?:has \w+ access|is not public) in",
            r"^  in the call of: ([\w$]+)",
        ),
    )

    def definitions(self, text: str) -> Iterator[Definition]:
        return source.braced(text, self.syntax)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        found = re.findall(r"(?m)^import (?:static )?((?:[a-z]\w*\.)+[A-Z]\w*)", project.text(path))
        return [name.replace(".", "/") for name in found]

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        tests = [test.partition("::") for test in test_ids]

        def is_named(one: Definition, owner: str, name: str) -> bool:
            if one.owners[-1:] != (re.split(r"[.$]", owner)[-1],):
                return False
            # Gradle reports a title where there is one, and of a table's case only its number.
            head = text[one.start : one.end].partition(f" {one.name}(")[0]
            titled = f'@DisplayName("{name}")' in head
            numbered = name.startswith("[") and "@ParameterizedTest" in head
            return titled or numbered or re.split(r"[(\[{]", name)[0] == one.name

        found = self.definitions(text)
        spans = [one.span for one in found if any(is_named(one, o, n) for o, _, n in tests)]
        shorter = source.pruned(text, spans, self.syntax, r"(?:@SuppressWarnings.*\s+)?private\b")
        return self.without_imports(text, shorter)  # what only they imported may not exist yet

    def guesses(self, project: Project) -> Iterator[Guess]:
        homes: list[str] = []
        for manifest in project.named("pom.xml") + project.named(*_GRADLE):
            folder, name = posixpath.split(manifest)
            if any(PurePosixPath(folder).is_relative_to(home) for home in homes):
                continue  # a module, or a second build of the same code
            homes.append(folder)
            runner, tool = ("maven", "mvn") if name == "pom.xml" else ("gradle", "gradle")
            if posixpath.join(folder, f"{tool}w") in project.files:
                tool = f"./{tool}w"
            if any(PurePosixPath(test).is_relative_to(folder) for test in project.tests):
                shell = in_folder(folder, f"{tool} test")
                yield Guess(Purpose.TEST, "test", shell, name, runner, folder)

    def project_name(self, project: Project) -> str:
        pom = re.sub(r"(?s)<parent>.*?</parent>", "", project.text("pom.xml"))
        settings = project.text("settings.gradle") + project.text("settings.gradle.kts")
        found = re.search(r"(?:<artifactId>|rootProject\.name *= *.)([\w.-]+)", pom + settings)
        return found[1] if found else ""


class OnTheJvm(generic.Generic):
    """Languages that have no rules here, but whose tests the same builds run."""

    suffixes = compiled = (".kt", ".scala", ".groovy")
    runners = Java.runners

    def guesses(self, project: Project) -> Iterator[Guess]:
        return iter(())
