"""Running tests with Maven."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from types import MappingProxyType

from rolling.errors import Refusal
from rolling.languages import jvm, maven_target
from rolling.languages.launch import Launch, Request, Route, Words
from rolling.shell.scripts import read_project_file

_SETTINGS = (
    # A module, or an old tree, may have none of the chosen classes.
    "-Dsurefire.failIfNoSpecifiedTests=false",
    "-DfailIfNoTests=false",
    # Every test runs, and once.
    "-Dsurefire.skipAfterFailureCount=0",
    "-Dsurefire.rerunFailingTestsCount=0",
    # These extensions cache results, or pick modules and tests by what has changed.
    "-Dmaven.build.cache.enabled=false",
    "-Ddevelocity.cache.local.enabled=false",
    "-Ddevelocity.cache.remote.enabled=false",
    "-Dpts.enabled=false",
    "-Dgib.disable=true",
)
_DEFAULT_TEST_CLASS = re.compile(r"Test.*|.*(Tests?|TestCase)")  # unless a pom says otherwise
_SUREFIRE_PLUGIN = re.compile(r"(?s)<artifactId>maven-surefire-plugin<.*?</plugin>")
# A choice of tests that only Maven can work out: a file, a property, a regex, a negation or a list.
_COMPLEX_CHOICE = re.compile(r"<(in|ex)cludesFile>|<test>|<(in|ex)clude>[^<]*[$%!,]")
_CHOOSES_TESTS = re.compile(r"-D(test|surefire\.(in|ex)cludes(File)?)=")
_CHOOSES_MODULES = re.compile(r"-pl|--projects|-f$|--file")


class Maven(jvm.BuildTool):
    """Maven, whose plugin Surefire runs the tests. An id is `shop.CartTest::adds`."""

    name = "maven"
    aliases = ("mvn",)
    starts = r"mvnw?(?!.* -DskipTests) (.* )?((\S+[:-])?test|verify|package)"
    launcher = r"^org\.(codehaus\.plexus\.classworlds\.launcher\.Launcher|.*\.MavenWrapperMain)$"
    wrapper = "mvnw"
    wrapper_settings = ".mvn/wrapper/maven-wrapper.properties"
    home_variable = "MAVEN_USER_HOME"
    home = ".m2"
    manifests = ("pom.xml",)
    variables = MappingProxyType({"MAVEN_ARGS": "--offline", "MAVEN_OPTS": " ".join(_SETTINGS)})

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        # `-Dtest` overrides the project's own choice of tests, so it must never widen that.
        folder = launch.root / launch.folder
        nameable = {path: text for path, text in tests.items() if _surely_runs(folder, path)}
        if _chooses_tests(launch) or not nameable:
            return [()]
        calls = [_words_to_run(launch, nameable)]
        if len(nameable) < len(tests):
            calls.append(())  # fall back on the whole command for the other files
        return calls

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = [f"{class_name}#{method}" for class_name, method in jvm.methods(tests)]
        other_words = [word for word in words if not word.startswith("-Dtest=")]
        has_filter = len(other_words) < len(words)
        if not names or not has_filter:
            return words
        return ("-Dtest=" + ",".join(names), *other_words)

    def flags(self, request: Request) -> list[str]:
        return ["--offline", "--batch-mode", "--fail-at-end", *_SETTINGS]

    def ask(self, request: Request) -> None:
        super().ask(request)
        with suppress(Refusal, OSError):
            maven_target.delete_stale_files(request.launch)


def _words_to_run(launch: Launch, tests: Mapping[str, str]) -> Words:
    """Return the words that run these files' classes, and build only the modules that they need."""
    pom = read_project_file(launch.root / launch.folder, "pom.xml")
    listed = re.findall(r"<module>([^<]+)", pom)
    modules = {path.split("/src/")[0] for path in tests}
    all_are_listed = all(module in listed or module.split("/")[0] in listed for module in modules)
    chooses_modules = any(_CHOOSES_MODULES.match(word) for word in launch.words)

    words = ["-Dtest=" + ",".join(jvm.classes(tests))]
    if launch.route is not Route.HOOK and all_are_listed and not chooses_modules:
        words += ["-pl", ",".join(sorted(modules)), "-am"]
    if listed:
        words.append("-Dsurefire.failIfNoSpecifiedTests=false")
    return tuple(words)


def _chooses_tests(launch: Launch) -> bool:
    config = read_project_file(launch.root / launch.folder, ".mvn/maven.config")
    return any(_CHOOSES_TESTS.match(word) for word in [*launch.words, *config.split()])


def _surely_runs(folder: Path, path: str) -> bool:
    """Say whether Surefire runs this file by default.

    A pom may exclude one that needs a service.
    """
    file = PurePosixPath(path)
    poms = "".join(read_project_file(folder, f"{parent}/pom.xml") for parent in file.parents)
    settings = "".join(_SUREFIRE_PLUGIN.findall(poms))
    if _COMPLEX_CHOICE.search(settings):
        return False
    excluded = re.findall(r"<exclude>([^<]+)", settings)
    if any(_matches(file, pattern) for pattern in excluded):
        return False
    included = re.findall(r"<include>([^<]+)", settings)
    if included:  # each may belong to another profile, so all have to match
        return all(_matches(file, pattern) for pattern in included)
    return bool(_DEFAULT_TEST_CLASS.fullmatch(file.stem))


def _matches(file: PurePosixPath, pattern: str) -> bool:
    """Say whether a Surefire pattern, such as `**/*IT.java` or `shop.*Test`, matches a file."""
    without_suffix = re.sub(r"\.(java|class|\*)$", "", pattern.strip())
    glob = without_suffix.replace(".", "/").removeprefix("**/").replace("**/", "*")
    class_path = file.with_suffix("")
    return fnmatchcase(f"/{class_path}", f"*/{glob}")
