"""Java, with Maven and Gradle."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from rolling.languages import bodies, generic, jvm, source
from rolling.languages.gradle import Gradle
from rolling.languages.maven import Maven
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import Definition
from rolling.shell.scripts import in_folder

# The start of a compiler's message: `Cart.java:[12,5] ` in Maven, or `Cart.java:12: error: `.
_COMPILER = r"\.java:(?:\[[\d,]+\]|\d+: error:) "
# `import shop.Cart;` or `import static shop.Cart.total;`. The group is `shop.Cart`.
_IMPORTED_CLASS = re.compile(r"(?m)^import (?:static )?((?:[a-z]\w*\.)+[A-Z]\w*)")
_PRIVATE_MEMBER = r"(?:@SuppressWarnings.*\s+)?private\b"
# `<artifactId>shop` in a pom, or `rootProject.name = "shop"` in Gradle's settings.
_PROJECT_NAME = re.compile(r"(?:<artifactId>|rootProject\.name *= *.)([\w.-]+)")


class Java(Language):
    suffixes = (".java",)
    compiled = suffixes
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
    stub = 'throw new UnsupportedOperationException("Not implemented");'
    private = r"\bprivate\b"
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
        return source.braced_definitions(text, self.syntax)

    def imports(self, project: Project, path: str) -> Iterable[str]:
        return [name.replace(".", "/") for name in _IMPORTED_CLASS.findall(project.text(path))]

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        ids = list(test_ids)
        spans = []
        for method in self.definitions(text):
            if any(_is_method_of(test_id, method, text) for test_id in ids):
                spans.append(method.span)
        shorter = bodies.cut_with_helpers(text, spans, self.syntax, _PRIVATE_MEMBER)
        # A class that only these tests imported may not exist yet, and then nothing would compile.
        return self.without_imports(text, shorter)

    def guesses(self, project: Project) -> Iterator[Guess]:
        build_roots: list[str] = []
        for manifest in project.named("pom.xml") + project.named(*Gradle.manifests):
            folder, file_name = posixpath.split(manifest)
            if any(PurePosixPath(folder).is_relative_to(root) for root in build_roots):
                continue  # it is a module, or a second build of the same code
            build_roots.append(folder)
            if any(PurePosixPath(test).is_relative_to(folder) for test in project.tests):
                yield _test_guess(project, folder, file_name)

    def project_name(self, project: Project) -> str:
        pom = re.sub(r"(?s)<parent>.*?</parent>", "", project.text("pom.xml"))
        settings = project.text("settings.gradle") + project.text("settings.gradle.kts")
        match = _PROJECT_NAME.search(pom + settings)
        return match[1] if match else ""


def _is_method_of(test_id: str, method: Definition, text: str) -> bool:
    """Say whether a test such as `shop.CartTest::adds()` may be this method."""
    full_class_name, _, test_name = test_id.partition("::")
    class_name = re.split(r"[.$]", full_class_name)[-1]
    if not method.owners or method.owners[-1] != class_name:
        return False
    # Gradle reports a test by its title if it has one, and a parameterized case by its number.
    annotations, _, _ = text[method.start : method.end].partition(f" {method.name}(")
    if f'@DisplayName("{test_name}")' in annotations:
        return True
    if test_name.startswith("[") and "@ParameterizedTest" in annotations:
        return True
    name_without_arguments = re.split(r"[(\[{]", test_name)[0]
    return name_without_arguments == method.name


def _test_guess(project: Project, folder: str, manifest_name: str) -> Guess:
    """Return the test command of one build, through its wrapper script if it has one."""
    if manifest_name == "pom.xml":
        runner = "maven"
        program = "mvn"
    else:
        runner = "gradle"
        program = "gradle"
    wrapper = f"{program}w"
    if posixpath.join(folder, wrapper) in project.files:
        program = f"./{wrapper}"
    shell = in_folder(folder, f"{program} test")
    return Guess(Purpose.TEST, "test", shell, manifest_name, runner, folder)


class OnTheJvm(generic.Generic):
    """Kotlin, Scala and Groovy, whose source we do not read, but whose tests Java's tools run."""

    suffixes = (".kt", ".scala", ".groovy")
    compiled = suffixes
    runners = Java.runners

    def guesses(self, project: Project) -> Iterator[Guess]:
        return iter(())
