"""Choosing one command for each suite, from the project's own and then the languages' usual."""

from __future__ import annotations

import posixpath
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from rolling.languages import LANGUAGES, RUNNERS, npm, running
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.protocols import Language
from rolling.languages.results import Command
from rolling.languages.suites import documented, risks, tasks
from rolling.shell.expansion import expand
from rolling.shell.globs import within
from rolling.shell.scripts import Scripts
from rolling.text import unique, words

_LANGUAGE_OF = {runner.name: one for one in reversed(LANGUAGES) for runner in one.runners}
# A tool that serves one language, with a runner of that language.
_TOOLS = {
    r"p?npm|yarn|bun": "jest",
    r"composer": "phpunit",
    r"rake": "rspec",
    r"[tn]ox|pdm|poe|hatch|pipenv": "pytest",
}
_TASK = re.compile(
    r"\b(?:make|just|task|p?npm|yarn|bun|composer|rake|pdm|poe|hatch|pipenv|mise|invoke)(?: run)? "
    r"[\w:-]*(?:test|spec|unit)[\w:-]*|\b[tn]ox\b|[\w-]*tests?\.(?:sh|bash)\b|\b(?:bin|scripts?)/test\b"
)
_HAS_SETTINGS = re.compile(
    rf"\b\w*({documented.ABOUT_DATA})\w*=|--(ds|settings|env-file)\b|(^|&& )(source|\.) |\bdotenv\b"
)
_WHOLE_BUILD = re.compile(r"(\./)?(mvn|gradle)w?( -B| --?[a-ce-z][\w-]*| \w+)*")


class Suite(NamedTuple):
    """The tests that one runner finds from one folder. An unknown runner has no name."""

    language: Language | None  # None if it may be any
    runner: str
    folder: str

    def overlaps(self, other: Suite) -> bool:
        if self.language and other.language and self.language is not other.language:
            return False
        if not (self.folder and other.folder):
            return True
        return within(self.folder, other.folder) or within(other.folder, self.folder)


@dataclass
class _Offer:
    guess: Guess
    suites: list[Suite]

    @property
    def call(self) -> tuple[str, str]:
        """What it starts, whatever variables and flags it does so with."""
        task = _TASK.search(self.guess.shell)
        name = task[0].replace(" run ", " ") if task else self.suites[0].runner
        return name, self.suites[0].folder


def test_commands(project: Project) -> list[Guess]:
    """Return a command for each suite. One that is `withheld` must not be run, nor replaced."""
    usual = _usual(project)
    in_guides = _offers(project, documented.in_guides(project))
    in_ci = _offers(project, documented.in_ci(project))
    chosen: list[_Offer] = []

    for folder in _folders(project, usual):
        for offer in _offers(project, list(tasks.in_folder_of(project, folder))):
            if not _is_served(offer, chosen, exactly=True):
                chosen += _unbundled(project, _with_settings(offer, in_guides, in_ci))
    for offer in (
        *_offers(project, list(tasks.sessions(project, with_settings=True))),
        *in_guides,
        *_offers(project, list(tasks.sessions(project, with_settings=False))),
        *in_ci,
        *_offers(project, documented.in_readme(project)),
    ):
        if not _is_served(offer, chosen, exactly=False):
            chosen.append(_with_settings(offer, in_guides, in_ci))

    own = list(chosen)
    for language, guess in usual:
        offer = _Offer(guess, [Suite(language, guess.runner, guess.root)])
        if not _is_served(offer, own, exactly=False) or _is_second_runner(guess, own, usual):
            chosen.append(offer)

    guesses = []
    for offer in chosen:
        guess = _checked(project, offer.guess)
        # A command that starts several runners is listed for each, so that each can be read.
        for suite in offer.suites[:1] if guess.withheld else offer.suites:
            guesses.append(replace(guess, runner=suite.runner, root=suite.folder))
    return _with_keys(guesses)


def runs_one_known_suite(project: Project, command: Command) -> bool:
    """Say whether a test file that the command is given is sure to be all that it runs."""
    suites = _suites(project, command.shell, "") or _suites(project, command.shell, command.root)
    return len(suites) == 1 and running.trace(project.root, command).seen


def for_same_suite(project: Project, command: Command, guesses: list[Guess]) -> Guess | None:
    """Return the guess that runs the tests which a map's command runs, if one does."""
    wanted = _suite_of(project, command)
    if wanted is None:
        return None
    found = []
    for guess in guesses:
        suites = [_suite_of(project, guess.command), *_suites(project, guess.shell, guess.root)]
        for suite in suites:
            if suite and suite.overlaps(wanted):
                distance = (suite.folder != wanted.folder, suite.runner != wanted.runner)
                found.append((distance, guess))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _suite_of(project: Project, command: Command) -> Suite | None:
    if command.runner in _LANGUAGE_OF:
        return Suite(_LANGUAGE_OF[command.runner], command.runner, command.root)
    return next(iter(_suites(project, command.shell, command.root)), None)


def _usual(project: Project) -> list[tuple[Language, Guess]]:
    """Return each language's first command for a suite, among those whose program is here."""
    found = []
    for language in LANGUAGES:
        by_suite: dict[tuple[str, str], list[Guess]] = {}
        for guess in language.guesses(project):
            if guess.purpose is Purpose.TEST:
                by_suite.setdefault((guess.root, guess.key), []).append(guess)
        for guesses in by_suite.values():
            present = [guess for guess in guesses if _has_program(project, guess)]
            found.append((language, (present or guesses)[0]))
    return found


def _has_program(project: Project, guess: Guess) -> bool:
    program = guess.shell.rpartition("&& ")[2].split()[0]
    if "/" in program:
        return (project.root / guess.root / program).exists()
    return program == "bundle" or bool(shutil.which(program))  # Bundler is never left out


def _folders(project: Project, usual: list[tuple[Language, Guess]]) -> list[str]:
    """Return the folders that may have a command of their own, the outermost first."""
    folders = {"", *npm.tested_packages(project), *(guess.root for _, guess in usual)}
    for folder in project.folders_with("Makefile", "justfile", "composer.json"):
        if "/" not in folder and any(within(test, folder) for test in project.tests):
            folders.add(folder)
    return sorted(folders, key=lambda folder: (len(folder.split("/")), folder))


def _offers(project: Project, guesses: list[Guess]) -> list[_Offer]:
    """Keep the commands that run tests, each with its runner and that runner's folder."""
    found = []
    for guess in guesses:
        if _WHOLE_BUILD.fullmatch(guess.shell):
            continue  # it gives no setting, so the same build's `test` goal loses nothing
        suites = _suites(project, guess.shell, guess.root)
        if suites:
            first = suites[0]
            found.append(_Offer(replace(guess, runner=first.runner, root=first.folder), suites))
    return found


def _suites(project: Project, shell: str, folder: str) -> list[Suite]:
    """Return what a command runs. A task that cannot be followed is taken at its name."""
    packages = [folder] if folder else project.scripts.packages
    steps = Scripts(project.root, packages, deep=True).steps(shell)
    found = []
    for step in steps:
        runner = running.detect(project.root / step.folder, Command(step.text))
        if runner in _LANGUAGE_OF:
            found.append(Suite(_LANGUAGE_OF[runner], runner, step.folder))
    if found:
        return list(dict.fromkeys(found))
    is_named = _TASK.search(re.sub(r" --(filter|prefix|dir|cwd)[ =]\S+", "", shell))
    if not is_named or re.search(r"lint|format|docs|style|typ(e|ing)", shell):
        return []
    text = expand(project.root, shell).unfollowed_text
    for name, language in _LANGUAGE_OF.items():
        if re.search(rf"\b({RUNNERS[name].starts})\b", text):
            return [Suite(language, name, folder)]
    for tool, runner in _TOOLS.items():
        if re.search(rf"\b({tool}) ", shell):
            return [Suite(_LANGUAGE_OF[runner], "", folder)]
    return [Suite(None, "", folder)]


def _is_served(offer: _Offer, chosen: list[_Offer], *, exactly: bool) -> bool:
    """Say whether the chosen commands run all that this one does.

    A folder's own script is passed over only for a command that `exactly` runs there too, or that
    may, since it cannot be followed.
    """

    def serves(taken: Suite, suite: Suite) -> bool:
        if not taken.overlaps(suite):
            return False
        return not exactly or taken.folder == suite.folder or taken.language is None

    taken = [suite for other in chosen for suite in other.suites]
    return all(any(serves(one, suite) for one in taken) for suite in offer.suites)


def _is_second_runner(guess: Guess, own: list[_Offer], usual: list[tuple[Language, Guess]]) -> bool:
    """Say whether a language has two suites here, and the project's command runs the other."""
    beside = {other.runner for _, other in usual if other.root == guess.root and other is not guess}
    language = _LANGUAGE_OF.get(guess.runner)
    taken = {suite.runner for offer in own for suite in offer.suites if suite.language is language}
    return bool(taken) and guess.runner not in taken and taken <= beside


def _with_settings(offer: _Offer, in_guides: list[_Offer], in_ci: list[_Offer]) -> _Offer:
    """Prefer a line that makes the same call with variables which say where the data is."""
    if _HAS_SETTINGS.search(offer.guess.shell):
        return offer
    first_in_file: dict[str, _Offer] = {}
    for other in (*in_guides, *in_ci):
        if other.call == offer.call:
            first_in_file.setdefault(other.guess.origin, other)
    # What a guide tells contributors to type needs none of CI's services.
    is_in_guide = any(other.call == offer.call and not other.guess.withheld for other in in_guides)
    fuller = [one for one in first_in_file.values() if _HAS_SETTINGS.search(one.guess.shell)]
    usable = [one for one in fuller if not one.guess.withheld]
    if usable:
        return usable[0]
    return fuller[0] if fuller and not is_in_guide else offer


def _unbundled(project: Project, offer: _Offer) -> Iterator[_Offer]:
    """Yield each part of a mere bundle of suites, or else the command itself."""
    guess = offer.guess
    calls = [replace(guess, shell=call, root="") for call in tasks.bundled(project, guess.shell)]
    parts = _offers(project, calls)
    # A part that runs no known suite may be a step that the others rely on.
    if calls and len(parts) == len(calls) and all(part.guess.runner for part in parts):
        yield from parts
    else:
        yield offer


def _checked(project: Project, guess: Guess) -> Guess:
    withheld = guess.withheld or risks.objection(project, guess.shell)
    if not withheld and npm.watches(project, guess.shell):
        withheld = "it waits for edits and never ends"
    return replace(guess, withheld=withheld)


def _with_keys(guesses: list[Guess]) -> list[Guess]:
    """The only suite, or the only one at the root, is `test`. The others add a name to that."""
    at_root = [guess for guess in guesses if not guess.root]
    keyed: list[Guess] = []
    for guess in guesses:
        key = "test"
        if len(guesses) > 1 and at_root != [guess]:
            key = "-".join(["test", *words(posixpath.basename(guess.root) or guess.runner)])
        keyed.append(replace(guess, key=unique(key, [other.key for other in keyed])))
    return keyed
