"""PHP, with PHPUnit and what is built on it: Pest, ParaTest and Laravel's `artisan test`."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from rolling import json_objects
from rolling.languages import reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import (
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
from rolling.languages.source import (
    QUOTED,
    SLASH_COMMENTS,
    WORD,
    Span,
    Syntax,
    blanked,
    closed,
    cut,
)
from rolling.paths import join_path
from rolling.shell.scripts import in_folder, read_project_file

_SETTINGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
_PEST_CASE = rf"(?m)^[ \t]*(it|test)\(\s*({QUOTED})"
_COMMENT = r"(?://|/?\*)"
# A warning may have stopped the test, and a risky one asserted nothing.
_UNDECIDED = r'(?s)<(warning|error(?= type="[^"]*Risky))\b.*?</\1>'


class PhpUnit(Runner):
    name = "phpunit"
    starts = r"(simple-)?phpunit(\.phar)?|pest|paratest|artisan test"
    hook = "PHP_INI_SCAN_DIR"

    def route(self, launch: Launch) -> Route:
        """Composer would give its arguments to every step of a script."""
        if launch.hooked and "composer" in launch.words:
            return Route.HOOK
        return launch.route

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if any(word.startswith("--filter") for word in launch.words):
            return [()]  # ours would take the place of the project's own
        if _has_own_suite(launch):
            return [tuple(tests)]
        return [(path,) for path in tests]  # before 10, it ignores every file but the first

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if not words:
            return words
        names = dict.fromkeys(re.escape(_method(test)[1]).replace("/", r"\/") for test in tests)
        return (*words, f"--filter=/::({'|'.join(names)})\\b/")

    def prepare(self, request: Request) -> None:
        # An empty entry stands for the folder that PHP was built to read.
        request.env[self.hook] = f"{os.environ.get(self.hook, '')}{os.pathsep}{INSIDE}"
        request.env["ROLLING_PHP_PREPEND"] = str(INSIDE / "phpunit.php")
        request.env.setdefault("ROLLING_PHPUNIT", "")
        if (request.launch.root / request.launch.folder / "artisan").exists():
            # Laravel's cached settings outrank phpunit.xml, and name the development database.
            for cache in ("CONFIG", "ROUTES", "EVENTS"):
                request.env[f"APP_{cache}_CACHE"] = str(request.scratch / f"{cache.lower()}.php")

    def ask(self, request: Request) -> None:
        launch = request.launch
        if _has_own_suite(launch):
            request.words = _as_filter(launch, request.words)
        request.env["ROLLING_PHPUNIT"] = str(request.report)
        request.env["ROLLING_PHPUNIT_WORDS"] = json.dumps(
            request.words if launch.route is Route.HOOK else []
        )

    def read(self, run: Run, report: str, output: str) -> None:
        report = re.sub(_UNDECIDED, "<skipped/>", report)
        reports.junit(run, re.sub(r"<failure [^>]*(?<!/)>", r"\g<0>Assertion: ", report))
        # It makes up a test of this name for a data provider that failed.
        for test in [test for test in run.failed if test.rpartition("::")[2] == "Error"]:
            run.error(run.failed.pop(test).message)


def _has_own_suite(launch: Launch) -> bool:
    """Whether the command or its settings say which tests there are. A path would override that."""
    here = launch.root / launch.folder
    settings = "".join(read_project_file(here, name) for name in _SETTINGS)
    told = any(re.match(r"-c$|--configuration|--testsuite", word) for word in launch.words)
    paths = any(word.endswith(".php") or (here / word).is_dir() for word in launch.operands)
    return launch.route is Route.HOOK and (told or paths or "<testsuite" in settings)


def _as_filter(launch: Launch, words: Sequence[str]) -> list[str]:
    """The same words with a filter for their files' classes, which can only narrow the suite."""
    classes, methods, rest = [], "", []
    for word in words:
        if word.endswith(".php") and not word.startswith("-"):
            classes.append(
                _class_pattern(word, read_project_file(launch.root / launch.folder, word))
            )
        elif classes and word.startswith("--filter=/::"):  # from `only`
            methods = word.removeprefix("--filter=/::").removesuffix("/")
        else:
            rest.append(word)
    if classes:
        rest.append(f"--filter=/({'|'.join(classes)})::{methods}/i")
    return rest


def _class_pattern(path: str, text: str) -> str:
    file = PurePosixPath(path)
    namespace = re.search(r"\bnamespace +([\w\\]+)", text)
    declared = re.findall(r"\bclass +(\w+) +extends", text)
    if file.stem not in declared and re.search(_PEST_CASE, text):  # Pest names a class by its path
        return re.escape(
            "\\".join(re.sub(r"[\W_]", "", part) for part in (file.parent.name, file.stem))
        )
    start = re.escape(f"{namespace[1]}\\") if namespace else ""
    return f"^{start}({'|'.join(dict.fromkeys([re.escape(file.stem), *declared]))})"


def _method(test: str) -> tuple[str, str]:
    """The class and the method, or Pest's title, without the namespace or the data set."""
    owner, _, name = test.partition(" with data set ")[0].partition("::")
    return owner.rpartition(".")[2], name


def _pest_cases(text: str) -> Iterator[tuple[str, Span]]:
    """The title of each call of `it` or `test`, and its span with the calls chained to it."""
    code = blanked(text, Php.syntax)
    for call in re.finditer(_PEST_CASE, text):
        end = closed(code, call.start(1))
        if not end or not code.startswith(call[1], call.start(1)):
            continue
        while re.compile(r"\s*->\w+").match(code, end):
            end = closed(code, end) or len(code)
        title = re.sub(r"""\\(['"\\])""", r"\1", call[2][1:-1])
        yield f"it {title}" if call[1] == "it" else title, (call.start(1), end)


def _names(text: str) -> list[str]:
    """A property has its `$` wherever it is used, which tells it from a method."""
    return re.findall(WORD, re.sub(rf"->(?={WORD})(?!\$|{WORD}\s*\()", " $", text))


class Php(Language):
    suffixes = (".php",)
    runners = (PhpUnit(),)
    own_names = r"__\w+"
    browser = r"\bselenium\b|DuskTestCase|PantherTestCase"
    paths = Paths(
        test=r"[A-Za-z0-9]Test\.php$",
        dependencies=r"(^|/)composer\.json$",
        config=r"(^|/)(phpunit|phpstan|psalm|phpcs)(\.dist)?\.(xml|neon)(\.dist)?$",
        manifest=r"composer\.json",
    )
    toolchain = Toolchain(
        launchers="php|composer",
        unattended={"CREATE_SNAPSHOTS": "false"},
        offline={"COMPOSER_DISABLE_NETWORK": "1"},
    )
    constructor = "__construct"
    stub, private = r"throw new \LogicException('Not implemented');", r"\bprivate\b"
    syntax = Syntax(
        imports=r"^use [\w\\ ]*?(\w+);.*\n",
        comments=rf"{SLASH_COMMENTS}|#(?!\[).*",
        strings=r"""<<<['"]?(?P<tag>\w+)(?s:.*?)(?:\n[ \t]*(?P=tag)\b|\Z)"""
        r"""|(?s:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""",
        heading=r"^[ \t]*(?:(?:abstract|final|readonly|public|protected|private|static) +)*"
        r"(?:function +&?|(?:class|interface|trait|enum) +)(\w+)",
        names=_names,
    )
    signs = Signs(
        environment=(r"vendor/autoload\.php|Could not open input file|PHPUnit requires",),
        imports=(r"Failed opening required '([^']+)'",),
        names=(
            r"Call to undefined (?:method|function) [\w\\:]*?(\w+)\(",
            r"""(?:Class|Interface|Trait) ["'][\w\\]*?(\w+)["'] not found""",
            r"""Undefined (?:constant|property:) "?[\w\\:]*?(\$?\w+)(?![\w\\:])""",
            r"(?:Unknown named parameter |undeclared static property [\w\\]+::)(\$\w+)",
        ),
        syntax=(r"\bParse ?[Ee]rror\b|\bsyntax error\b|PHP Fatal error: +(?!Uncaught)",),
    )

    def imports(self, project: Project, path: str) -> Iterator[str]:
        """Each name and its endings, since Composer maps a namespace's start to any folder."""
        for name in re.findall(r"(?m)^use \\?([\w\\]+)", project.text(path)):
            steps = name.split("\\")
            yield from ("/".join(steps[start:]) for start in range(min(3, len(steps))))

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        wanted, found = set(map(_method, test_ids)), list(self.definitions(text))
        spans = [one.span for one in found if (*one.owners[-1:], one.name) in wanted]
        # Pest puts the titles of a case's groups before an arrow.
        stem = PurePosixPath(path).stem
        titles = {name.rpartition(" \u2192 ")[2] for owner, name in wanted if owner == stem}
        spans += [span for title, span in _pest_cases(text) if title in titles]
        provider = re.compile(r"(?:@dataProvider +|DataProvider\(.)(\w+)")
        unused = {*provider.findall(text)} - {*provider.findall(cut(text, spans, _COMMENT))}
        tables = [one for one in found if one.name in unused]
        spans += [one.span for one in tables if text.count(f"{one.name}(") == 1]
        return cut(text, spans, _COMMENT)

    def guesses(self, project: Project) -> Iterator[Guess]:
        settings = project.folders_with(*_SETTINGS)
        for folder in project.homes(settings, self.suffixes):
            line = in_folder(folder, _test_command(project, folder))
            every = "" if folder in settings or "composer" in line else "tests"
            yield Guess(Purpose.TEST, "test", line, "the PHP tests", "phpunit", folder, every)
        if "composer.json" in project.files:
            yield Guess(Purpose.OPERATION, "install", "composer install", "composer.json")

    def project_name(self, project: Project) -> str:
        return "".join(
            re.findall(r'"name": *"([\w.-]+/[\w.-]+)"', project.text("composer.json"))[:1]
        )


def _test_command(project: Project, folder: str) -> str:
    """The outermost command that the project has for its tests."""
    manifest = project.text(join_path(folder, "composer.json"))
    scripts = json_objects.parse(manifest).get("scripts")
    # Its `test` may call another script, as in "@test:unit".
    starts_runner = re.search(rf"\b({PhpUnit.starts})\b", json.dumps(scripts))
    if isinstance(scripts, dict) and "test" in scripts and starts_runner:
        return "composer test"
    if join_path(folder, "artisan") in project.files and "nunomaduro/collision" in manifest:
        return "php artisan test"
    if '"pestphp/pest"' in manifest:
        return "vendor/bin/pest"
    if join_path(folder, "bin/phpunit") in project.files:
        return "php bin/phpunit"
    is_installed = (project.root / folder / "vendor/bin/phpunit").exists()
    if '"phpunit/phpunit"' in manifest or is_installed:
        return "vendor/bin/phpunit"
    return "vendor/bin/simple-phpunit" if "symfony/phpunit-bridge" in manifest else "phpunit"
