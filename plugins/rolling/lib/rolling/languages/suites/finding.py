"""Finding out which suites of tests a command runs."""

from __future__ import annotations

import re
from typing import NamedTuple

from rolling.languages import LANGUAGES, RUNNERS, running
from rolling.languages.project import Project
from rolling.languages.protocols import Language
from rolling.languages.results import Command
from rolling.shell.expansion import expand
from rolling.shell.globs import within
from rolling.shell.scripts import Scripts

# A call of a task whose name says that it runs tests.
TEST_TASK = re.compile(
    r"\b(?:make|just|task|p?npm|yarn|bun|composer|rake|pdm|poe|hatch|pipenv|mise|invoke)(?: run)? "
    r"[\w:-]*(?:test|spec|unit)[\w:-]*"  # npm run test:unit
    r"|\b[tn]ox\b"
    r"|[\w-]*tests?\.(?:sh|bash)\b"  # run-tests.sh
    r"|\b(?:bin|scripts?)/test\b"
)
_CHOOSES_PACKAGE = re.compile(r" --(filter|prefix|dir|cwd)[ =]\S+")  # as in pnpm --filter web test
_IS_FOR_OTHER_CHECKS = re.compile(r"lint|format|docs|style|typ(e|ing)")
# Tools that are used with one language only, each with a runner of that language.
_RUNNER_FOR_TOOLS = {
    r"p?npm|yarn|bun": "jest",
    r"composer": "phpunit",
    r"rake": "rspec",
    r"[tn]ox|pdm|poe|hatch|pipenv": "pytest",
}


def _languages_by_runner() -> dict[str, Language]:
    """Map runners to languages. A runner that two languages share belongs to the first."""
    languages = {}
    for language in reversed(LANGUAGES):
        for runner in language.runners:
            languages[runner.name] = language
    return languages


LANGUAGE_OF_RUNNER = _languages_by_runner()


class Suite(NamedTuple):
    """The tests that one runner finds from one folder."""

    language: Language | None  # None if it may be any
    runner: str  # empty if it is not known
    folder: str

    def overlaps(self, other: Suite) -> bool:
        """Say whether the two may have a test in common."""
        if self.language and other.language and self.language is not other.language:
            return False
        if not (self.folder and other.folder):
            return True
        return within(self.folder, other.folder) or within(other.folder, self.folder)


def suites_run_by(project: Project, shell: str, folder: str) -> list[Suite]:
    """Return the suites that a command runs. If a task cannot be followed, guess from its name."""
    packages = [folder] if folder else project.scripts.packages
    suites = []
    for step in Scripts(project.root, packages, deep=True).steps(shell):
        runner = running.detect(project.root / step.folder, Command(step.text))
        if runner in LANGUAGE_OF_RUNNER:
            suites.append(Suite(LANGUAGE_OF_RUNNER[runner], runner, step.folder))
    if suites:
        return list(dict.fromkeys(suites))
    if TEST_TASK.search(_CHOOSES_PACKAGE.sub("", shell)) and not _IS_FOR_OTHER_CHECKS.search(shell):
        return [_likely_suite(project, shell, folder)]
    return []


def main_suite(project: Project, command: Command) -> Suite | None:
    """Return the suite of the runner that a command names, or else the first that it runs."""
    if command.runner in LANGUAGE_OF_RUNNER:
        return Suite(LANGUAGE_OF_RUNNER[command.runner], command.runner, command.root)
    suites = suites_run_by(project, command.shell, command.root)
    return suites[0] if suites else None


def _likely_suite(project: Project, shell: str, folder: str) -> Suite:
    """Guess a task's suite from a runner that its text mentions, or else from its tool."""
    text = expand(project.root, shell).unfollowed_text
    for runner, language in LANGUAGE_OF_RUNNER.items():
        if re.search(rf"\b({RUNNERS[runner].starts})\b", text):
            return Suite(language, runner, folder)
    for tools, runner in _RUNNER_FOR_TOOLS.items():
        if re.search(rf"\b({tools}) ", shell):
            return Suite(LANGUAGE_OF_RUNNER[runner], "", folder)
    return Suite(None, "", folder)
