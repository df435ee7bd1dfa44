"""Running tests with Maven."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from types import MappingProxyType

from rolling.errors import Refusal
from rolling.git import versions
from rolling.git.repo import Repo
from rolling.languages import jvm
from rolling.languages.protocols import Launch, Request, Route, Words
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
_SUREFIRE_RUNS = r"Test.*|.*(Tests?|TestCase)"  # the classes, unless a pom says otherwise


class Maven(jvm.Build):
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
        """`-Dtest` overrides the project's own choice of tests, so it must never widen that."""
        home = launch.root / launch.folder
        named = {path: text for path, text in tests.items() if not _may_be_left_out(home, path)}
        if _chooses_tests(launch) or not named:
            return [()]
        calls = [self._naming(launch, named)]
        if len(named) < len(tests):
            calls.append(())  # the whole command runs the others, if anything does
        return calls

    def _naming(self, launch: Launch, tests: Mapping[str, str]) -> Words:
        home = launch.root / launch.folder
        words = [f"-Dtest={','.join(jvm.classes(tests))}"]
        modules = {path.split("/src/")[0] for path in tests}
        listed = re.findall(r"<module>([^<]+)", read_project_file(home, "pom.xml"))
        placed = any(re.match(r"-pl|--projects|-f$|--file", word) for word in launch.words)
        known = all(module in listed or module.split("/")[0] in listed for module in modules)
        if launch.route is not Route.HOOK and known and not placed:
            words += ["-pl", ",".join(sorted(modules)), "-am"]
        if listed:
            words.append("-Dsurefire.failIfNoSpecifiedTests=false")
        return tuple(words)

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = ",".join(map("#".join, jvm.methods(tests)))
        others = [word for word in words if not word.startswith("-Dtest=")]
        if not names or len(others) == len(words):
            return words
        return (f"-Dtest={names}", *others)

    def flags(self, request: Request) -> list[str]:
        return ["--offline", "--batch-mode", "--fail-at-end", *_SETTINGS]

    def ask(self, request: Request) -> None:
        super().ask(request)
        with suppress(Refusal, OSError):
            _drop_stale(request.launch)


def _chooses_tests(launch: Launch) -> bool:
    settings = read_project_file(launch.root / launch.folder, ".mvn/maven.config").split()
    choice = r"-D(test|surefire\.(in|ex)cludes(File)?)="
    return any(re.match(choice, word) for word in [*launch.words, *settings])


def _may_be_left_out(home: Path, path: str) -> bool:
    """Whether Surefire would not run this file by itself, as with one that needs a database."""
    file = PurePosixPath(path)
    poms = "".join(read_project_file(home, f"{folder}/pom.xml") for folder in file.parents)
    plugin = r"(?s)<artifactId>maven-surefire-plugin<.*?</plugin>"
    settings = "".join(re.findall(plugin, poms))
    included = re.findall(r"<include>([^<]+)", settings)
    excluded = re.findall(r"<exclude>([^<]+)", settings)
    if re.search(r"<(in|ex)cludesFile>|<test>|<(in|ex)clude>[^<]*[$%!,]", settings):
        return True  # only Maven can tell
    if any(_matches(file, pattern) for pattern in excluded):
        return True
    if included:  # each may belong to another profile
        return not all(_matches(file, pattern) for pattern in included)
    return not re.fullmatch(_SUREFIRE_RUNS, file.stem)


def _matches(file: PurePosixPath, pattern: str) -> bool:
    stem = re.sub(r"\.(java|class|\*)$", "", pattern.strip()).replace(".", "/")
    return fnmatchcase(
        f"/{file.with_suffix('')}", "*/" + stem.removeprefix("**/").replace("**/", "*")
    )


def _drop_stale(launch: Launch) -> None:
    """Maven keeps what it made of a file that has gone, and then tests with it.

    A class goes only if Maven's list or git's history has its source, and a resource only if
    git has its very bytes. Whatever else is under `target/` may be the only copy.
    """
    root = launch.root.resolve()
    orphans: dict[Path, str] = {}
    for depth in range(4):
        for pom in (root / launch.folder).glob("*/" * depth + "pom.xml"):
            compiled = _compiled(pom.parent)
            for built, made_from in _without_source(pom.parent):
                if made_from not in compiled:
                    orphans[built] = made_from.relative_to(root).as_posix()
                elif built.suffix == ".class":
                    built.unlink()
    if not orphans:
        return
    repo = Repo.find(root)
    history = versions.of(repo, set(orphans.values()))
    for built, path in orphans.items():
        blobs = history.get(path)
        if blobs and (path.endswith(".java") or versions.blob_of(repo, built) in blobs):
            built.unlink()


def _compiled(module: Path) -> set[Path]:
    """The sources that Maven last compiled, by its own list."""
    lists = module.glob("target/maven-status/maven-compiler-plugin/*/*/inputFiles.lst")
    text = "\n".join(file.read_text("utf-8", "replace") for file in lists)
    return set(map(Path, text.splitlines()))


def _without_source(module: Path) -> Iterator[tuple[Path, Path]]:
    """Each built file whose source is not in its usual place, with that place."""
    for output, inputs in (("classes", "src/main"), ("test-classes", "src/test")):
        folder = module / "target" / output
        for built in list(folder.rglob("*")):
            name = built.relative_to(folder)
            made_from = module / inputs / "resources" / name
            if built.suffix == ".class":
                outer = built.stem.partition("$")[0]
                made_from = module / inputs / "java" / name.parent / f"{outer}.java"
            if built.is_file() and not made_from.exists():
                yield built, made_from
