"""PHP, with PHPUnit and what is built on it: Pest, ParaTest and Laravel's `artisan test`."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from rolling import json_objects
from rolling.languages import phpunit
from rolling.languages.phpunit import PhpUnit
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language, Paths, Toolchain
from rolling.languages.results import Signs
from rolling.languages.source import SLASH_COMMENTS, WORD, Span, Syntax, blanked, bracket_end, cut
from rolling.paths import join_path
from rolling.shell.scripts import in_folder

_COMMENT_LINE = r"(?://|/?\*)"  # a line comment, or any line of a doc comment
# The arrow before a property, as in `$cart->total`, but not in `$cart->total()` or `$cart->$name`.
_PROPERTY_ARROW = re.compile(rf"->(?={WORD})(?!\$|{WORD}\s*\()")
_CHAINED_CALL = re.compile(r"\s*->\w+")
# `@dataProvider prices` or `#[DataProvider('prices')]`. The group is the method's name.
_DATA_PROVIDER = re.compile(r"(?:@dataProvider +|DataProvider\(.)(\w+)")
_PEST_GROUP_SEPARATOR = " \N{RIGHTWARDS ARROW} "  # between the titles of a group and of its case
_PACKAGE_NAME = re.compile(r'"name": *"([\w.-]+/[\w.-]+)"')  # "name": "acme/shop"
_LONGEST_NAMESPACE_PREFIX = 2  # how many parts of a name may stand for a folder, as in `Acme\Shop`


def _names(text: str) -> list[str]:
    """Return the names in a text. A property always gets its `$`, which tells it from a method."""
    return re.findall(WORD, _PROPERTY_ARROW.sub(" $", text))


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
    stub = r"throw new \LogicException('Not implemented');"
    private = r"\bprivate\b"
    syntax = Syntax(
        imports=r"^use [\w\\ ]*?(\w+);.*\n",
        comments=rf"{SLASH_COMMENTS}|#(?!\[).*",
        # A heredoc, or a string in quotes, which may have several lines.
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
        """Yield each name and its endings, since Composer maps a name's start to any folder."""
        for name in re.findall(r"(?m)^use \\?([\w\\]+)", project.text(path)):
            parts = name.split("\\")
            longest_prefix = min(_LONGEST_NAMESPACE_PREFIX, len(parts) - 1)
            for prefix_length in range(longest_prefix + 1):
                yield "/".join(parts[prefix_length:])

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        tests = {phpunit.class_and_method(test_id) for test_id in test_ids}
        definitions = list(self.definitions(text))
        spans = []
        for method in definitions:
            if method.owners and (method.owners[-1], method.name) in tests:
                spans.append(method.span)

        titles = _pest_titles(path, tests)
        spans += [span for title, span in _pest_cases(text) if title in titles]

        # A data provider holds the expected values, so it is removed with the last test that uses
        # it.
        old_providers = set(_DATA_PROVIDER.findall(text))
        new_providers = set(_DATA_PROVIDER.findall(cut(text, spans, _COMMENT_LINE)))
        unused_providers = old_providers - new_providers
        for method in definitions:
            if method.name in unused_providers and text.count(f"{method.name}(") == 1:
                spans.append(method.span)
        return cut(text, spans, _COMMENT_LINE)

    def guesses(self, project: Project) -> Iterator[Guess]:
        folders_with_settings = project.folders_with(*phpunit.SETTINGS_FILES)
        for folder in project.homes(folders_with_settings, self.suffixes):
            shell = in_folder(folder, _test_command(project, folder))
            finds_own_tests = folder in folders_with_settings or "composer" in shell
            everything = "" if finds_own_tests else "tests"
            yield Guess(Purpose.TEST, "test", shell, "the PHP tests", "phpunit", folder, everything)
        if "composer.json" in project.files:
            yield Guess(Purpose.OPERATION, "install", "composer install", "composer.json")

    def project_name(self, project: Project) -> str:
        match = _PACKAGE_NAME.search(project.text("composer.json"))
        return match[1] if match else ""


def _pest_titles(path: str, tests: set[tuple[str, str]]) -> set[str]:
    """Return the titles that these tests have in a Pest file, without those of their groups."""
    titles = set()
    for class_name, full_title in tests:
        if class_name == PurePosixPath(path).stem:
            _, _, title = full_title.rpartition(_PEST_GROUP_SEPARATOR)
            titles.add(title)
    return titles


def _pest_cases(text: str) -> Iterator[tuple[str, Span]]:
    """Yield the title of each call of `it` or `test`, and its span with any chained calls."""
    code = blanked(text, Php.syntax)
    for call in phpunit.PEST_CASE.finditer(text):
        start = call.start("function")
        end = bracket_end(code, start)
        is_in_comment_or_string = not code.startswith(call["function"], start)
        if not end or is_in_comment_or_string:
            continue
        while _CHAINED_CALL.match(code, end):
            end = bracket_end(code, end) or len(code)
        between_quotes = call["title"][1:-1]
        title = re.sub(r"""\\(['"\\])""", r"\1", between_quotes)
        if call["function"] == "it":
            title = f"it {title}"
        yield title, (start, end)


def _test_command(project: Project, folder: str) -> str:
    """Return the outermost command that the project has for its tests."""
    manifest = project.text(join_path(folder, "composer.json"))
    scripts = json_objects.parse(manifest).get("scripts")
    # Every script is searched, since `test` may call another, as in "@test:unit".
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
    if "symfony/phpunit-bridge" in manifest:
        return "vendor/bin/simple-phpunit"
    return "phpunit"
