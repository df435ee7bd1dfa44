"""PHP, with PHPUnit."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rolling.languages import reports
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import (
    INSIDE,
    Language,
    Launch,
    Paths,
    Request,
    Runner,
    Toolchain,
    Words,
)
from rolling.languages.results import Run, Signs
from rolling.languages.source import SLASH_COMMENTS, WORD, Syntax, cut
from rolling.shell.scripts import in_folder

_COMMENT = r"(?://|/?\*)"
# A warning may have stopped the test, and a risky one asserted nothing.
_UNDECIDED = r'(?s)<(warning|error(?= type="[^"]*Risky))\b.*?</\1>'


class PhpUnit(Runner):
    name = "phpunit"
    starts = r"(simple-)?phpunit(\.phar)?|artisan test"

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        return [(path,) for path in tests]  # before 10, it ignores every file but the first

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        names = dict.fromkeys(re.escape(_method(test)[1]) for test in tests)
        return (*words, f"--filter=/::({'|'.join(names)})\\b/")

    def ask(self, request: Request) -> None:
        # An empty entry stands for the folder that PHP was built to read.
        folders = [os.environ.get("PHP_INI_SCAN_DIR", ""), str(INSIDE)]
        request.env["PHP_INI_SCAN_DIR"] = os.pathsep.join(folders)
        request.env["ROLLING_PHP_PREPEND"] = str(INSIDE / "phpunit.php")
        request.env["ROLLING_PHPUNIT"] = str(request.report)

    def read(self, run: Run, report: str, output: str) -> None:
        report = re.sub(_UNDECIDED, "<skipped/>", report)
        reports.junit(run, re.sub(r"<failure [^>]*(?<!/)>", r"\g<0>Assertion: ", report))
        # It makes up a test of this name for a data provider that failed.
        for test in [test for test in run.failed if _method(test)[1] == "Error"]:
            run.error(run.failed.pop(test).message)


def _method(test: str) -> tuple[str, str]:
    """The class and the method, without the namespace or the data set."""
    owner, _, name = test.partition(" ")[0].rpartition("::")
    return owner.rpartition(".")[2], name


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
    toolchain = Toolchain(launchers="php")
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
        provider = re.compile(r"(?:@dataProvider +|DataProvider\(.)(\w+)")
        unused = {*provider.findall(text)} - {*provider.findall(cut(text, spans, _COMMENT))}
        tables = [one for one in found if one.name in unused]
        spans += [one.span for one in tables if text.count(f"{one.name}(") == 1]
        return cut(text, spans, _COMMENT)

    def guesses(self, project: Project) -> Iterator[Guess]:
        settings = project.folders_with("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
        for folder in project.homes(settings, self.suffixes):
            for shell in ("vendor/bin/phpunit", "phpunit"):
                line, every = in_folder(folder, shell), "" if folder in settings else "tests"
                yield Guess(Purpose.TEST, "test", line, "the PHP tests", "phpunit", folder, every)
        if "composer.json" in project.files:
            yield Guess(Purpose.OPERATION, "install", "composer install", "composer.json")

    def project_name(self, project: Project) -> str:
        return "".join(
            re.findall(r'"name": *"([\w.-]+/[\w.-]+)"', project.text("composer.json"))[:1]
        )
