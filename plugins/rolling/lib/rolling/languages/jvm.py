"""What Maven and Gradle share: their wrappers, their flags, and the errors of javac."""

import os
import pwd
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rolling.languages import source
from rolling.languages.protocols import INSIDE, Launch, Request, Route, Runner, Words
from rolling.languages.results import FailureKind, Run
from rolling.languages.source import QUOTED, SLASH_COMMENTS, Syntax
from rolling.shell.scripts import read_project_file

SYNTAX = Syntax(
    imports=r"^import [\w. ]+\.(\w+);.*\n",
    inert=True,
    comments=SLASH_COMMENTS,
    strings=rf'"""(?s:\\.|[^\\])*?"""|{QUOTED}',
    heading=r"(?<![\w.])(?:class|interface|enum|record)\s+([\w$]+)"
    r"|(?<![\w$@.])(?<!new )(?!(?:if|for|while|switch|catch|try|synchronized)\b)"
    r"([\w$]+)\s*\( *\)\s*(?:throws\s[\w\s.,]+)?\Z",
)
# An old Gradle leaves the task's name at the start of the first line.
_DIAGNOSTIC = re.compile(
    r"(?m)^(?:\[ERROR\] |:[\w:.-]+)?(?P<said>(?P<file>/.*\.java):"
    r"(?:\[(?P<row>\d+),(?P<column>\d+)\]|(?P<line>\d+): error:) .*"
    r"(?:\n.*\n(?P<caret>[ \t]*)\^)?(?:\n(?:\[ERROR\] )?  +\w+ *:.*)*)"
)


class Build(Runner):
    leaves_junit = True
    launcher: str  # a pattern for the argument of `java` that shows that it starts this tool
    wrapper: str  # the script that downloads the tool
    wrapper_settings: str  # the file, beside that script, that names the download
    home_variable: str  # which moves the folder that the download is kept in
    home: str  # where that is otherwise, in the user's home
    manifests: Words  # the files that show that a folder is built with it
    variables: Mapping[str, str]  # what it can be told where a script has its own JAVA_HOME

    def flags(self, request: Request) -> list[str]:
        """The flags that keep it offline, and have it run every test afresh."""
        raise NotImplementedError

    def route(self, launch: Launch) -> Route:
        """Behind make, a wrapper is out of a shim's reach, but not of the stand-in for `java`."""
        if launch.seen and not (launch.reached or launch.apart):
            return Route.HOOK
        return launch.route

    def prepare(self, request: Request) -> None:
        launch = request.launch
        here = launch.root / launch.folder
        is_used = launch.runner is self or any((here / name).exists() for name in self.manifests)
        if launch.apart or not is_used:
            return
        self._tell_java(request, self.flags(request))
        for name, value in self.variables.items():
            request.extend(name, value)
        lacking = self._not_downloaded(request)
        if lacking:
            said = f"{self.wrapper} would have to download {lacking}, and runs are offline. "
            said += f"Run `./{self.wrapper} test` once yourself."
            request.shell = f"echo {shlex.quote(said)} >&2; exit 127; {request.shell}"

    def ask(self, request: Request) -> None:
        """The flags go on the command line too, since a command may set its own JAVA_HOME."""
        request.add(*self.flags(request))
        if request.launch.route is Route.HOOK:
            self._tell_java(request, request.words)

    def _tell_java(self, request: Request, flags: Sequence[str]) -> None:
        """Neither tool takes flags from a variable in every release, but all start by `java`."""
        folder = request.scratch / "jdk"
        if not folder.exists():
            _stand_in_for_java(request, folder)
        settings = _assignments(launcher=self.launcher, flags=shlex.join(flags))
        (folder / f"{self.name}.flags").write_text(settings)

    def _not_downloaded(self, request: Request) -> str:
        """The release that the wrapper would fetch first. No flag stops it from doing so."""
        launch = request.launch
        scripts = [word for word in launch.words if PurePosixPath(word).name == self.wrapper]
        moved = rf"{self.home_variable}|(^| )(-g|--gradle-user-home)\b|user\.home"
        if not scripts or re.search(moved, " ".join(launch.call_chain)):
            return ""
        beside = (launch.root / launch.folder / scripts[0]).parent
        settings = read_project_file(beside, self.wrapper_settings)
        url = re.search(r"(?m)^distributionUrl *= *https?\\?:\S*/([^/\s]+)\.zip", settings)
        if not url or "=PROJECT" in settings:
            return ""
        release = url[1].removesuffix("-bin")
        # A script goes by $HOME, and Java by the account.
        homes = [Path.home() / self.home]
        with suppress(KeyError):  # a container's user may have no account
            homes.append(Path(pwd.getpwuid(os.getuid()).pw_dir, self.home))
        if os.environ.get(self.home_variable):
            homes = [Path(os.environ[self.home_variable])]
        for home in homes:
            for name in (release, url[1]):
                if any(home.glob(f"wrapper/dists/{name}/**/bin")):
                    return ""
        return release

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


def _assignments(**values: str) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


def _stand_in_for_java(request: Request, folder: Path) -> None:
    """Put our script where the tools look for `java`: in JAVA_HOME if that is set, or on PATH."""
    real_home = os.environ.get("JAVA_HOME", "")
    variables = _assignments(stand_in=str(folder), real_home=real_home)
    script = folder / "bin/java"
    script.parent.mkdir(parents=True)
    script.write_text((INSIDE / "java.sh").read_text().replace("# VARIABLES", variables))
    script.chmod(0o755)
    if not os.access(script, os.X_OK):  # some temporary folders forbid programs
        return
    if not real_home:
        request.extend("PATH", str(script.parent), os.pathsep, first=True)
        return
    real = Path(real_home).absolute()
    for entry in [*real.glob("*"), *real.glob("bin/*")]:
        link = folder / entry.relative_to(real)
        if not link.exists():
            link.symlink_to(entry)
    request.env["JAVA_HOME"] = str(folder)


def _called(error: re.Match[str]) -> str:
    """Where a method has no overloads yet, javac blames the argument and names no method."""
    file, row = Path(error["file"]), int(error["row"] or error["line"])
    lines = read_project_file(file.parent, file.name).expandtabs().split("\n")[:row]
    column = int(error["column"]) - 1 if error["column"] else len(error["caret"] or "")
    before = source.blanked("\n".join([*lines[:-1], lines[-1][:column]]), SYNTAX)
    calls = reversed(list(re.finditer(r"([\w$]+)(?:<[^()]*>)?\(", before.rpartition(";")[2])))
    return next((c[1] for c in calls if not source.closed(c.string, c.end() - 1)), "")


def classes(tests: Mapping[str, str]) -> Iterator[str]:
    """The full names of the classes in these files, which are given with their texts."""
    for path, text in tests.items():
        package = re.findall(r"(?m)^package +([\w.]+)", text)[:1]
        names = [PurePosixPath(path).stem, *re.findall(r"(?m)^(?:\w+ )*class (\w+)", text)]
        names += [f"{name}$*" for name in names if "@Nested" in text]
        yield from (".".join([*package, name]) for name in dict.fromkeys(names))


def methods(tests: Sequence[str]) -> list[tuple[str, str]]:
    """Each test's class and method. None if one is nested, has parameters or goes by a title."""
    found = [re.fullmatch(r"([\w.]+)::(\w+)(?:\(\))?", test) for test in tests]
    return [(each[1], each[2]) for each in found if each] if all(found) else []
