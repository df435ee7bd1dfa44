"""Python, with pytest and unittest."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from rolling.languages import bodies, reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import (
    CONTAINER,
    INSIDE,
    Language,
    Launch,
    Paths,
    Request,
    Route,
    Runner,
    Toolchain,
    Words,
)
from rolling.languages.results import Run, Signs
from rolling.languages.source import QUOTED, WORD, Function, Syntax, blanked, cut
from rolling.paths import join_path
from rolling.shell.globs import within
from rolling.shell.scripts import ARGUMENTS, SESSIONS, in_folder

_SETTINGS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
_BUILT_IN = "NoneType|str|bytes|int|float|bool|list|tuple|dict|set|function"
_PRINTED_NAME = r"\b(\w+) \(([\w.]+)\)"
_NO_TEST = re.compile(r"^unittest\.loader\.|\.(setUp|tearDown)(Class|Module)$")
# What lies between a function's parameters and its body: a return type, and a docstring.
_OPENING = re.compile(r'[^:]*:(?:\s*[rRu]?" *" *(?=\r?\n|$)| *(?=\r?\n))?')


class _Runner(Runner):
    hook = "PYTHONPATH"

    def prepare(self, request: Request) -> None:
        request.env["ROLLING_INSIDE"] = str(INSIDE / "python")
        # Ours has to be the first `sitecustomize` on the path. It loads the one that it hides.
        request.extend("PYTHONPATH", request.env["ROLLING_INSIDE"], os.pathsep, first=True)
        # A command that sets the path itself would leave the toolkit's code out.
        assignment = r'\bPYTHONPATH=(?!~|"\$ROLLING_INSIDE)'
        if not CONTAINER.search(" ".join(request.launch.through)):
            request.shell = re.sub(assignment, r'\g<0>"$ROLLING_INSIDE":', request.shell)


class Pytest(_Runner):
    name = "pytest"
    starts = r"py\.?test(-3)?"
    hook_undoes = (
        "--(testmon(-[a-z]+)?|picked|lf|last-failed|sw|stepwise|reuse-db|reruns|snapshot-update"
        "|force-regen|regen-all)"
    )
    settings = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg")

    def leaves_out(self, launch: Launch, path: str) -> bool:
        ignored = re.findall(r" --ignore[= ](\S+)", " ".join(launch.words))
        if any(within(path, join_path(folder)) for folder in ignored):
            return True
        return super().leaves_out(launch, path)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if launch.route is not Route.HOOK and launch.test_folders and "-k" not in launch.words:
            # More paths would only add to the folder that it runs.
            return [(*tests, "-k", " or ".join(map(posixpath.basename, tests)))]
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """By keyword, since the path in an id is from pytest's own root, which may be elsewhere."""
        names = [test.partition("[")[0].split("::")[1:] for test in tests]
        plain = all(name and re.fullmatch(r"[\w.]+", "".join(name)) for name in names)
        if not plain or any(word.startswith("-k") for word in launch.words):
            return words
        wanted = " or ".join(dict.fromkeys(map(" and ".join, names)))
        if words[-2:-1] == ("-k",):
            return (*words[:-1], f"({words[-1]}) and ({wanted})")
        return (*words, "-k", wanted)

    def ask(self, request: Request) -> None:
        flags = [f"--junitxml={request.report}", "--maxfail=0"]
        more = ["--continue-on-collection-errors", "-o", "junit_family=xunit1"]
        request.flags = [*flags, *more]
        request.extend("PYTEST_ADDOPTS", shlex.join(request.flags))  # in case the hook is lost
        # Moves the cache, which --lf replays. `-o cache_dir` is an error where it is off.
        request.env["TOX_ENV_DIR"] = str(request.report.parent)
        request.choose(Python.suffixes)
        _through_sessions(request)
        if request.launch.route is not Route.HOOK and "--" not in request.given:
            request.add(*flags, *more * request.launch.apart)  # in case the command has its own
            request.add("--maxfail=0", first=True)  # or a last `--cov` would swallow a path

    def read(self, run: Run, report: str, output: str) -> None:
        reports.junit(run, report)


class Unittest(_Runner):
    name = "unittest"
    starts = r"-m ?unittest|(manage\.py|django-admin|-m django) test"
    hook_undoes = "--keepdb"

    def takes(self, text: str) -> bool:
        return bool(re.search(r"(?m)^class |doctest", text))

    def route(self, launch: Launch) -> Route:
        if launch.bare and "unittest" in launch.words:
            return Route.ARGUMENTS  # which can name a folder that its own search would not enter
        return launch.route

    def leaves_out(self, launch: Launch, path: str) -> bool:
        if "discover" in launch.words:
            starts = [join_path(word) for word in launch.operands if word != "discover"]
        else:
            starts = [join_path(word) for word in launch.operands]
        here = launch.root / launch.folder
        folder = (here / path).parent
        # A search for tests stops at a folder in a package that is no package itself.
        cut_off = (folder.parent / "__init__.py").exists() and not (folder / "__init__.py").exists()
        if cut_off and launch.bare and "unittest" in launch.words:
            return True
        if not starts or not all((here / start).is_dir() for start in starts):
            return False  # a dotted name may stand for any folder, which only the hook can tell
        return not any(not start or within(path, start) for start in starts)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        paths = [PurePosixPath(path) for path in tests]
        if "discover" in launch.words:
            if launch.route is Route.HOOK:
                return [tuple(tests)]
            return [("-p", path.name) for path in paths]
        given = [word for word in launch.words if not ARGUMENTS.fullmatch(word)]
        can_discover = given[-1:] == ["unittest"] and launch.route is not Route.HOOK
        modules, folders = [], dict[str, list[str]]()
        for path in paths:
            in_package = (launch.root / launch.folder / path.parent / "__init__.py").exists()
            if can_discover and not in_package:
                folders.setdefault(str(path.parent), []).append(path.name)
            else:
                modules.append(".".join(path.with_suffix("").parts))
        calls: list[Words] = [tuple(modules)] if modules else []
        for folder, names in folders.items():
            if launch.hooked and len(names) > 1:
                files = [join_path(folder, name) for name in names]
                calls.append(("discover", "-s", folder, "-p", "*.py", *files))
            else:
                calls += [("discover", "-s", folder, "-p", name) for name in names]
        return calls

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if not all(re.fullmatch(r"[\w.]+", test) for test in tests):
            return words  # a class gives its own ids, which -k does not look at
        if any(word.startswith("-k") for word in launch.words):
            return words  # ours would add to the command's own
        return (*words, *(f"-k*{test}" for test in tests))

    def ask(self, request: Request) -> None:
        launch = request.launch
        if launch.route is Route.HOOK or (launch.hooked and request.words[:1] == ["discover"]):
            self._choose(request)
        _through_sessions(request)
        if "unittest" in request.given:
            request.add("-v")
        elif not launch.hooked:
            request.add("--verbosity=2", "--noinput")

    def _choose(self, request: Request) -> None:
        """Have the hook narrow the run, if each name among the words is a whole file or folder."""
        here = request.launch.root / request.launch.folder
        chosen, rest = [], []
        for before, word in zip(["", *request.words], request.words):
            if word.startswith("-") or word == "discover" or before in ("-k", "-p", "-s", "-t"):
                rest.append(word)
                continue
            module = word.replace(".", "/")
            found = [path for path in (word, f"{module}.py", module) if os.path.exists(here / path)]
            if not found and not word.endswith(".py"):
                return  # it names a class or a test, so it has to go as it is
            chosen.append(os.path.realpath(here / (found[0] if found else word)))
        request.chosen, request.words = chosen, rest

    def read(self, run: Run, report: str, output: str) -> None:
        if report:
            reports.lines(run, report)
        else:
            self._read_printed(run, output)

    def _read_printed(self, run: Run, output: str) -> None:
        """For a Python that the toolkit's code cannot get into, as in a container."""
        totals = re.findall(r"(?m)^Ran (\d+) tests? in .*\n\n(OK|FAILED|NO TESTS RAN)(.*)", output)
        started = self._sections(rf"{_PRINTED_NAME}(?:\n.*?)?? \.\.\. ", output)
        tests = {name: said for name, said in started if not re.search("(Class|Module)$", name)}
        if not totals or len(tests) != sum(int(total[0]) for total in totals):
            return  # the names do not add up, so its exit code is all that there is
        run.named = True
        excuses = any(re.search("skipped|expected", total[2]) for total in totals)
        for name in (name for name in tests if not _NO_TEST.search(name)):
            excused = re.search(r"(?m)(skipped ['\"].*|expected (failure|success))$", tests[name])
            (run.skipped if excuses and excused else run.passed).append(name)
        if all(total[1] == "OK" for total in totals):
            return
        for name, said in self._sections(rf"^={{70}}\n(?:FAIL|ERROR): {_PRINTED_NAME}", output):
            trace = re.split(r"(?m)^-{70}\nRan \d+ test", said)[0].rpartition('\n  File "')[2]
            raised = re.sub(r"\A.*\n(?: .*\n)*", "", trace)
            run.error(f"{name}: {raised}") if _NO_TEST.search(name) else run.fail(name, raised)

    def _sections(self, heading: str, output: str) -> Iterator[tuple[str, str]]:
        """Python prints the method's name inside the brackets only since 3.11."""
        for found, said in reports.sections(heading, output):
            yield f"{found[2].removesuffix('.' + found[1])}.{found[1]}", said


def _through_sessions(request: Request) -> None:
    """Get our variables through tox and nox, and keep those from installing anything."""
    if not SESSIONS.intersection(request.launch.through):
        return
    # The copy of the project that they installed is of some other tree.
    here = request.launch.root / request.launch.folder
    request.extend("PYTHONPATH", os.pathsep.join([str(here / "src"), str(here)]), os.pathsep)
    names = ("ROLLING_*", *request.env)
    tables = ("testenv", "env_run_base", "tool.tox.env_run_base")
    passed = (f"{table}.pass_env+={name}" for table in tables for name in names)
    request.extend("TOX_OVERRIDE", ";".join(passed), ";")
    request.env.update(TOX_SKIP_ENV_INSTALL="true", TOX_SKIP_PKG_INSTALL="true")
    request.shell = re.sub(r"(?<![\w./=-])nox(?= |$)(?! nox)", "nox -R", request.shell)


class Python(Language):
    suffixes = (".py", ".pyi")
    runners = (Pytest(), Unittest())
    paths = Paths(
        test=r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$",
        support=r"(^|/)conftest\.py$",
        dependencies=r"(^|/)(pyproject\.toml|setup\.cfg|Pipfile"
        r"|(requirements/?|constraints)[^/]*\.(txt|in))$|^((packages|libs)/[^/]+/)?setup\.py$",
        # What a package offers its users for their own tests.
        source=r"^(?!src/|tests?/)\w+/test/(?!_|\w*(base|common|fixture|help|mock|util))\w+\.py$",
        config=r"(^|/)(tox\.ini|pytest\.ini|mypy\.ini|ruff\.toml)$",
        manifest=r"pyproject\.toml",
    )
    toolchain = Toolchain(
        version_files=(".python-version",),
        launchers=r"python[\d.]*",
        installers="tox|nox|hatch|uvx|pipx",
        # uv would first install what the tree's lockfile says, and the tree may be years old.
        unattended={"PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"},
        offline={"UV_OFFLINE": "1", "PIP_NO_INDEX": "1"},
    )
    index = constructor = "__init__"
    unbound = "is not defined|cannot import name"
    stub, private = "raise NotImplementedError", r"\bdef _(?!_)"
    syntax = Syntax(
        imports=r"^from \S+ import (\([^()]*\)|[\w, ]+)\s*?(?:#.*)?\n"
        r"|^import (\w+|[\w.]+ as \w+)\s*?(?:#.*)?\n",
        comments="#.*",
        strings=r"""("{3}|'{3})(?s:\\.|[^\\])*?\1|""" + QUOTED,
        heading=rf"\b(?:async +)?(?:def|class) +({WORD})|^({WORD}) *(?::[^=\n]+)?=(?!=)",
    )
    signs = Signs(
        environment=(r"No module named '?_?pytest\b|: unrecognized arg|Failed to spawn: ",),
        imports=(rf"No module named '?({WORD}(?:\.{WORD})*)|file or directory not found",),
        names=(
            rf"cannot import name '({WORD})'|name '({WORD})' is not defined",
            rf"fixture '({WORD})' not found",
            rf"(?:'(?!(?:{_BUILT_IN})')[^'\s]+' object|(?:module|type object) '[^'\s]+'|>)"
            rf" (?:has no|does not have the) attribute '({WORD})'",
            rf"AttributeError: ({WORD})$",  # from a module's or a class's own __getattr__
            rf"(?:__init__|({WORD}))\(\) got an unexpected keyword argument '({WORD})'",
            rf"(?:__init__|({WORD}))\(\) "
            r"(?:takes .* given|takes no arguments|missing \d+ required)",
        ),
        syntax=(r"\b(?:Syntax|Indentation|Tab)Error\b",),
    )

    def functions(self, text: str) -> Iterator[Function]:
        code = blanked(text, self.syntax)
        for one in self.definitions(text):
            name = rf"{re.escape(one.name)}(?!{WORD})"
            is_class = re.search(rf"\bclass +{name}", code[one.start : one.end])
            at = 0 if is_class else bodies.after_heading(code, one, rf"\bdef +{name}[^(]*")
            if opening := at and _OPENING.match(code, at, one.end):
                # Comments after the last statement are the body's too.
                indent = one.start - text.rfind("\n", 0, one.start)
                last = re.compile(rf".*(\n[\r\n]*[ \t]{{{indent},}}#.*)*").match(text, one.end)
                if last and code[opening.end() : one.end].strip():
                    yield from bodies.trimmed(text, one, opening.end(), last.end())

    def module(self, path: str) -> str:
        return re.sub(r"(/__init__)?\.pyi?$", "", path)

    def imports(self, project: Project, path: str) -> Iterator[str]:
        for dots, name in re.findall(r"(?m)^ *(?:from|import) (\.*)([\w.]*)", project.text(path)):
            if dots or "." in name:  # a bare name is usually a library's
                yield join_path(path if dots else "", *[".."] * len(dots), *name.split("."))

    def is_test(self, path: str, read: Callable[[str], str]) -> bool:
        """`tests.py` is an app's tests in Django, and a template's tests in a template engine."""
        text = read(path) if posixpath.basename(path) == "tests.py" else ""
        return not text or bool(re.search(r"assert|TestCase|\b(py|unit|doc)test\b", text))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        wanted = set()
        for test in test_ids:  # pytest's path::Class::test[case], or unittest's module.Class.test
            file, _, name = test.partition("[")[0].partition(".py::")
            if not name and "::" in file:  # a command's own JUnit report has module.Class::test
                file, name = path[:-3], file.rpartition(PurePosixPath(path).stem)[2]
                name = name.replace(".", "::").removeprefix("::")
            if not name or path.endswith(f"{file}.py"):
                wanted.add(tuple(name.split("::") if name else file.split(".")[-2:]))
        spans = [one.span for one in self.definitions(text) if (*one.owners, one.name) in wanted]
        while spans:  # and then each class that is left with no body
            text = cut(text, spans, "#(?!!)")
            spans = [one.span for one in self.definitions(text) if text[one.end - 1] == ":"]
        return text

    def guesses(self, project: Project) -> Iterator[Guess]:
        yield from _tests(project)
        yield from _checks(project)
        if tool := _tool(project, ""):
            shell = "uv sync" if tool == "uv" else f"{tool} install"
            yield Guess(Purpose.OPERATION, "install", shell, f"{tool}.lock")
        elif project.files & {"pyproject.toml", "setup.py", "requirements.txt"}:
            yield Guess(Purpose.OPERATION, "install", _pip(project), "the Python packaging")

    def project_name(self, project: Project) -> str:
        return project.name_in("pyproject.toml", r"project|tool\.poetry")


def _tool(project: Project, folder: str) -> str | None:
    """A lockfile's tool, if this machine has it. Otherwise the active environment is used."""
    for tool in ("uv", "poetry", "pdm"):
        if {f"{tool}.lock", join_path(folder, f"{tool}.lock")} & project.files:
            return tool if shutil.which(tool) else None
    return None


def _module(project: Project, folder: str, module: str) -> str:
    tool = _tool(project, folder)
    run = {None: "python3 -m", "uv": "uv run --frozen python -m"}.get(tool, f"{tool} run python -m")
    return in_folder(folder, f"{run} {module}")


def _tests(project: Project) -> Iterator[Guess]:
    files = [test for test in project.tests if test.endswith(".py")]
    tests = [project.text(test) for test in files[:: len(files) // 200 + 1]]  # a sample tells
    others = project.matching(r"requirements.*\.txt|Makefile|\.github/.*ml")
    settings = map(project.text, project.named(*_SETTINGS) + others)
    pytest = any("pytest" in text for text in [*tests, *settings])
    runner = "pytest" if pytest or not any("TestCase" in text for text in tests) else "unittest"
    for folder in project.homes(project.folders_with(*_SETTINGS), (".py",)):
        shell, origin = _module(project, folder, runner), "the Python tests"
        if join_path(folder, "manage.py") in project.files:
            shell = shell.replace("-m unittest", "manage.py test")
        if script := _own_runner(project, folder):
            folder, origin, runner = posixpath.dirname(script), script, "unittest"
            shell = _module(project, folder, runner).replace("-m unittest", "runtests.py")
        if project.matching(r"(uv|poetry|pdm)\.lock") and not _tool(project, folder):
            origin += "; activate the project's environment first"
        yield Guess(Purpose.TEST, "test", shell, origin, runner, folder)


def _own_runner(project: Project, folder: str) -> str | None:
    """A script that gives Django its settings before it runs the tests."""
    scripts = (join_path(folder, path) for path in ("runtests.py", "tests/runtests.py"))
    texts = {script: project.text(script) for script in scripts}
    return next((s for s, text in texts.items() if "django" in text and "pytest" not in text), None)


def _checks(project: Project) -> Iterator[Guess]:
    ruff = project.table("pyproject.toml", r"tool\.ruff(?:\.\w+)?")
    mypy = project.table("pyproject.toml", r"tool\.mypy(?:\.\w+)?")
    mypy = project.text("mypy.ini") or project.text(".mypy.ini") or mypy  # the first that it finds
    if ruff or project.files & {"ruff.toml", ".ruff.toml"}:
        # Ruff can be set to rewrite files, and a check must leave the learner's alone.
        shell = _module(project, "", "ruff check --no-fix .")
        yield Guess(Purpose.CHECK, "lint", shell, "the settings for ruff")
    if mypy:
        module = "mypy" if re.search(r"(?m)^(files|packages)", mypy) else "mypy ."
        yield Guess(Purpose.CHECK, "types", _module(project, "", module), "the settings for mypy")


def _pip(project: Project) -> str:
    words = []
    if project.files & {"pyproject.toml", "setup.py"}:
        optional = project.table("pyproject.toml", r"project\.optional-dependencies")
        extra = re.search(r"(?m)^(tests?|testing|dev) *=", optional)
        words += ["-e", f".[{extra[1]}]" if extra else "."]
    for path in project.matching(r"requirements(.(dev|tests?))?\.txt"):
        words += ["-r", path]
    groups = project.table("pyproject.toml", "dependency-groups")
    for group in re.findall(r"(?m)^(tests?|dev) *=", groups):
        words += ["--group", group]
    return f"python3 -m pip install {shlex.join(words)}"
