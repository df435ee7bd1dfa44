"""Java, with Maven and Gradle."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from rolling.languages import generic, jvm, source
from rolling.languages.gradle import Gradle
from rolling.languages.maven import Maven
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import Definition
from rolling.shell.scripts import in_folder

_COMPILER = r"\.java:(?:\[[\d,]+\]|\d+: error:) "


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
    toolchain = Toolchain(version_files=(".java-version",))
    stub, private = 'throw new UnsupportedOperationException("Not implemented");', r"\bprivate\b"
    syntax = jvm.SYNTAX
    signs = Signs(
        environment=(
            r"Could not resolve (?:all|dependencies)|could not be resolved|Non-resolvable parent",
            r"(?:in|for) offline mode|JAVA_HOME.* (?:is not|invalid)|Plugin \[id: .* was not found",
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
        for manifest in project.named("pom.xml") + project.named(*Gradle.manifests):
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
