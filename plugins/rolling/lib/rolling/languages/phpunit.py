"""Running tests with PHPUnit, through the hook in `inside/phpunit.php`."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from rolling.languages import reports
from rolling.languages.launch import INSIDE, Launch, Request, Route, Words
from rolling.languages.protocols import Runner
from rolling.languages.results import Run
from rolling.languages.source import QUOTED
from rolling.shell.scripts import read_project_file

SETTINGS_FILES = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
# The start of a test in Pest, as in `it('adds a line'`.
PEST_CASE = re.compile(rf"(?m)^[ \t]*(?P<function>it|test)\(\s*(?P<title>{QUOTED})")

# An inconclusive result: a warning may stop a test, and a "risky" test asserted nothing.
_UNDECIDED = re.compile(r'(?s)<(warning|error(?= type="[^"]*Risky))\b.*?</\1>')
_FAILURE_TAG = re.compile(r"<failure [^>]*(?<!/)>")  # an opening tag, with text after it
_CHOOSES_SUITE = re.compile(r"-c$|--configuration|--testsuite")
_METHOD_FILTER = "--filter=/::"


class PhpUnit(Runner):
    """PHPUnit, and the runners that are built on it. An id is `Tests.CartTest::testAdds`."""

    name = "phpunit"
    starts = r"(simple-)?phpunit(\.phar)?|pest|paratest|artisan test"
    hook = "PHP_INI_SCAN_DIR"

    def route(self, launch: Launch) -> Route:
        # Composer would give our arguments to every step of a script.
        if launch.hooked and "composer" in launch.words:
            return Route.HOOK
        return launch.route

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if any(word.startswith("--filter") for word in launch.words):
            return [()]  # our filter would replace the command's own
        if _has_own_suite(launch):
            return [tuple(tests)]
        return [(path,) for path in tests]  # before version 10, it runs only the first file

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if not words:
            return words
        patterns = []
        for test in tests:
            _, method = class_and_method(test)
            patterns.append(re.escape(method).replace("/", r"\/"))
        alternatives = "|".join(dict.fromkeys(patterns))
        return (*words, rf"{_METHOD_FILTER}({alternatives})\b/")

    def prepare(self, request: Request) -> None:
        # An empty entry means PHP's default folder.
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
            request.words = _files_as_filter(launch, request.words)
        words_for_hook = request.words if launch.route is Route.HOOK else []
        request.env["ROLLING_PHPUNIT"] = str(request.report)
        request.env["ROLLING_PHPUNIT_WORDS"] = json.dumps(words_for_hook)

    def read(self, run: Run, report: str, output: str) -> None:
        report = _UNDECIDED.sub("<skipped/>", report)
        # PHPUnit uses `<failure>` only for assertions. Label them, so their text is not read as a
        # missing name.
        report = _FAILURE_TAG.sub(r"\g<0>Assertion: ", report)
        reports.record_junit(run, report)
        for test in list(run.failed):
            _, _, method = test.rpartition("::")
            if method == "Error":  # PHPUnit makes up this test for a data provider that failed
                run.error(run.failed.pop(test).message)


def class_and_method(test_id: str) -> tuple[str, str]:
    """Return a test's class and its method or Pest title, without the namespace or the data set."""
    without_data_set, _, _ = test_id.partition(" with data set ")
    full_class_name, _, method = without_data_set.partition("::")
    _, _, class_name = full_class_name.rpartition(".")
    return class_name, method


def _has_own_suite(launch: Launch) -> bool:
    """Say whether the command or its settings choose the tests, which a path would override."""
    if launch.route is not Route.HOOK:
        return False
    if any(_CHOOSES_SUITE.match(word) for word in launch.words):
        return True
    folder = launch.root / launch.folder
    if any(word.endswith(".php") or (folder / word).is_dir() for word in launch.operands):
        return True
    return any("<testsuite" in read_project_file(folder, name) for name in SETTINGS_FILES)


def _files_as_filter(launch: Launch, words: Sequence[str]) -> list[str]:
    """Return the words with a filter in place of their files, since that only narrows the suite."""
    class_patterns = []
    method_pattern = ""
    other_words = []
    for word in words:
        if word.endswith(".php") and not word.startswith("-"):
            text = read_project_file(launch.root / launch.folder, word)
            class_patterns.append(_class_pattern(word, text))
        elif class_patterns and word.startswith(_METHOD_FILTER):  # `PhpUnit.only` added it
            method_pattern = word.removeprefix(_METHOD_FILTER).removesuffix("/")
        else:
            other_words.append(word)
    if not class_patterns:
        return other_words
    alternatives = "|".join(class_patterns)
    return [*other_words, f"--filter=/({alternatives})::{method_pattern}/i"]


def _class_pattern(path: str, text: str) -> str:
    """Return a pattern for the full names of a test file's classes."""
    file = PurePosixPath(path)
    declared = re.findall(r"\bclass +(\w+) +extends", text)
    if file.stem not in declared and PEST_CASE.search(text):
        # Pest makes up a class, and names it by the letters and digits of the file's path.
        parts = [re.sub(r"[\W_]", "", part) for part in (file.parent.name, file.stem)]
        return re.escape("\\".join(parts))
    namespace = re.search(r"\bnamespace +([\w\\]+)", text)
    prefix = re.escape(namespace[1] + "\\") if namespace else ""
    alternatives = "|".join(dict.fromkeys([re.escape(file.stem), *declared]))
    return f"^{prefix}({alternatives})"
