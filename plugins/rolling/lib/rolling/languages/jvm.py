"""What Maven and Gradle share: their wrappers, their flags, and the names of their tests."""

import os
import pwd
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rolling.languages import javac_output
from rolling.languages.launch import INSIDE, Launch, Request, Route, Words
from rolling.languages.protocols import Runner
from rolling.languages.results import FailureKind, Run
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Syntax
from rolling.shell.scripts import read_project_file

SYNTAX = Syntax(
    imports=r"^import [\w. ]+\.(\w+);.*\n",
    inert=True,
    comments=SLASH_COMMENTS,
    strings=rf'"""(?s:\\.|[^\\])*?"""|{QUOTED}',
    # A type, as in `class Cart`, or a method, as in `add(   ) throws IOException`.
    heading=r"(?<![\w.])(?:class|interface|enum|record)\s+([\w$]+)"
    r"|(?<![\w$@.])(?<!new )(?!(?:if|for|while|switch|catch|try|synchronized)\b)"
    r"([\w$]+)\s*\( *\)\s*(?:throws\s[\w\s.,]+)?\Z",
)
# The download that a wrapper's settings name. The group is like `gradle-8.5-bin`.
_DISTRIBUTION_URL = re.compile(r"(?m)^distributionUrl *= *https?\\?:\S*/([^/\s]+)\.zip")
_PLAIN_TEST_ID = re.compile(r"([\w.]+)::(\w+)(?:\(\))?")  # shop.CartTest::adds()


class BuildTool(Runner):
    """A tool that builds a project and runs its tests, and that is itself started by `java`."""

    leaves_junit = True
    launcher: str  # a pattern for the argument by which `java` is told to start this tool
    wrapper: str  # the script that downloads the tool
    wrapper_settings: str  # the file, beside that script, that names the download
    home: str  # the folder, in the user's home, that the download is kept in
    home_variable: str  # the variable that moves that folder
    manifests: Words  # the files that show that a folder is built with the tool
    variables: Mapping[str, str]  # settings that still reach it if a script sets its own JAVA_HOME

    def flags(self, request: Request) -> list[str]:
        """Return the flags that keep the tool offline, and have it run every test uncached."""
        raise NotImplementedError

    def route(self, launch: Launch) -> Route:
        # A shim cannot intercept a wrapper that make calls, but the wrapper still runs our fake
        # `java`.
        if launch.seen and not (launch.reached or launch.apart):
            return Route.HOOK
        return launch.route

    def prepare(self, request: Request) -> None:
        launch = request.launch
        folder = launch.root / launch.folder
        is_used = launch.runner is self or any((folder / name).exists() for name in self.manifests)
        if launch.apart or not is_used:
            return
        self._pass_through_java(request, self.flags(request))
        for name, value in self.variables.items():
            request.extend(name, value)

        # No flag stops a wrapper from downloading the tool, so the command must not start.
        release = self._missing_release(launch)
        if release:
            message = (
                f"{self.wrapper} would have to download {release}, and runs are offline. "
                f"Run `./{self.wrapper} test` once yourself."
            )
            request.shell = f"echo {shlex.quote(message)} >&2; exit 127; {request.shell}"

    def ask(self, request: Request) -> None:
        # The flags go on the command line too, since a command may set its own JAVA_HOME.
        request.add(*self.flags(request))
        if request.launch.route is Route.HOOK:
            self._pass_through_java(request, request.words)

    def read(self, run: Run, report: str, output: str) -> None:
        if not run.code or "Compilation fail" not in output:
            return  # anything that looks like a compiler's error was printed by a test
        for message in javac_output.errors(output, SYNTAX):
            run.error(message, FailureKind.SYNTAX)

    def _pass_through_java(self, request: Request, flags: Sequence[str]) -> None:
        """Make our `java` wrapper add these flags whenever it starts this tool.

        A variable would be simpler, but not every release of either tool takes flags from one.
        """
        folder = request.scratch / "jdk"
        if not folder.exists():
            _install_java_stand_in(request, folder)
        settings = _shell_assignments(launcher=self.launcher, flags=shlex.join(flags))
        (folder / f"{self.name}.flags").write_text(settings)

    def _missing_release(self, launch: Launch) -> str:
        """Return the release that the command's wrapper would have to download, or nothing."""
        distribution = self._wrapper_distribution(launch)
        if not distribution:
            return ""
        release = distribution.removesuffix("-bin")
        for home in self._download_folders():
            for name in (release, distribution):
                if any(home.glob(f"wrapper/dists/{name}/**/bin")):
                    return ""
        return release

    def _wrapper_distribution(self, launch: Launch) -> str:
        """Return the name of the wrapper's download, unless it is stored in a custom location."""
        scripts = [word for word in launch.words if PurePosixPath(word).name == self.wrapper]
        moves_home = rf"{self.home_variable}|(^| )(-g|--gradle-user-home)\b|user\.home"
        if not scripts or re.search(moves_home, " ".join(launch.call_chain)):
            return ""
        script = launch.root / launch.folder / scripts[0]
        settings = read_project_file(script.parent, self.wrapper_settings)
        url = _DISTRIBUTION_URL.search(settings)
        is_kept_in_project = "=PROJECT" in settings
        if not url or is_kept_in_project:
            return ""
        return url[1]

    def _download_folders(self) -> list[Path]:
        """Return the folders in which the wrapper may keep what it has downloaded."""
        if os.environ.get(self.home_variable):
            return [Path(os.environ[self.home_variable])]
        # A script finds the user's home in $HOME, and Java finds it in the account.
        folders = [Path.home() / self.home]
        with suppress(KeyError):  # a container's user may have no account
            folders.append(Path(pwd.getpwuid(os.getuid()).pw_dir, self.home))
        return folders


def _shell_assignments(**values: str) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


def _install_java_stand_in(request: Request, folder: Path) -> None:
    """Put our script where the tools look for `java`: in JAVA_HOME if that is set, or on PATH."""
    real_home = os.environ.get("JAVA_HOME", "")
    variables = _shell_assignments(stand_in=str(folder), real_home=real_home)
    script = folder / "bin/java"
    script.parent.mkdir(parents=True)
    script.write_text((INSIDE / "java.sh").read_text().replace("# VARIABLES", variables))
    script.chmod(0o755)
    if not os.access(script, os.X_OK):  # some temporary folders forbid programs
        return
    if not real_home:
        request.extend("PATH", str(script.parent), os.pathsep, first=True)
        return
    # The tools read more than `java` from JAVA_HOME, so the rest is linked into ours.
    jdk = Path(real_home).absolute()
    for entry in [*jdk.glob("*"), *jdk.glob("bin/*")]:
        link = folder / entry.relative_to(jdk)
        if not link.exists():
            link.symlink_to(entry)
    request.env["JAVA_HOME"] = str(folder)


def classes(tests: Mapping[str, str]) -> Iterator[str]:
    """Yield the full name of each class in `tests`, which has a text for each path."""
    for path, text in tests.items():
        package = re.search(r"(?m)^package +([\w.]+)", text)
        prefix = f"{package[1]}." if package else ""
        top_level_classes = re.findall(r"(?m)^(?:\w+ )*class (\w+)", text)
        names = [PurePosixPath(path).stem, *top_level_classes]
        if "@Nested" in text:
            names += [f"{name}$*" for name in names]
        for name in dict.fromkeys(names):
            yield prefix + name


def methods(tests: Sequence[str]) -> list[tuple[str, str]]:
    """Return each test's class and method.

    The list is empty if any test is nested, has parameters or is reported by a title.
    """
    pairs = []
    for test in tests:
        match = _PLAIN_TEST_ID.fullmatch(test)
        if not match:
            return []
        pairs.append((match[1], match[2]))
    return pairs
