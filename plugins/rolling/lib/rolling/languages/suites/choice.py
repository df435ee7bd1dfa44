"""Chooses one command for each suite: the project's own, or else the language's default."""

from __future__ import annotations

import posixpath
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rolling.languages import LANGUAGES, npm, running
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.results import Command
from rolling.languages.suites import documented, risks, tasks
from rolling.languages.suites.finding import (
    LANGUAGE_OF_RUNNER,
    TEST_TASK,
    Suite,
    main_suite,
    suites_run_by,
)
from rolling.languages.suites.typed_lines import ABOUT_DATA
from rolling.shell.globs import within
from rolling.text import unique, words

# A command that says where the tests keep their data, or which settings they read.
_HAS_SETTINGS = re.compile(
    rf"\b\w*({ABOUT_DATA})\w*="  # DATABASE_URL=sqlite://
    r"|--(ds|settings|env-file)\b"
    r"|(^|&& )(source|\.) "  # source .env.test
    r"|\bdotenv\b"
)
# A Maven or Gradle build with only goals and plain flags, such as `./mvnw -B verify`.
_WHOLE_BUILD = re.compile(r"(\./)?(mvn|gradle)w?( -B| --?[a-ce-z][\w-]*| \w+)*")


@dataclass
class _Candidate:
    """A command that runs tests, with the suites that it runs."""

    guess: Guess
    suites: list[Suite]

    @property
    def call(self) -> tuple[str, str]:
        """The task or runner that it starts, and the folder, without variables or flags."""
        first_suite = self.suites[0]
        task = TEST_TASK.search(self.guess.shell)
        name = task[0].replace(" run ", " ") if task else first_suite.runner
        return name, first_suite.folder


class _Documented(NamedTuple):
    """The test commands found in the project's documentation and CI files."""

    in_guides: list[_Candidate]
    in_ci: list[_Candidate]


def test_commands(project: Project) -> list[Guess]:
    """Return a command for each suite. One that is `withheld` must not be run, nor replaced."""
    usual = _usual_commands(project)
    own = _own_commands(project, usual)
    chosen = list(own)
    for candidate in usual:
        if not _is_covered(candidate, own) or _is_second_runner(candidate.guess, own, usual):
            chosen.append(candidate)

    guesses = []
    for candidate in chosen:
        guess = replace(candidate.guess, withheld=_why_withheld(project, candidate.guess))
        # A command that starts several runners is listed for each, so that each can be read.
        suites = [candidate.suites[0]] if guess.withheld else candidate.suites
        for suite in suites:
            guesses.append(replace(guess, runner=suite.runner, root=suite.folder))
    return _with_keys(guesses)


def runs_one_known_suite(project: Project, command: Command) -> bool:
    """Say whether a test file that the command is given is sure to be all that it runs."""
    suites = suites_run_by(project, command.shell, "")
    if not suites:
        suites = suites_run_by(project, command.shell, command.root)
    return len(suites) == 1 and running.launch_of(project.root, command).seen


def for_same_suite(project: Project, command: Command, guesses: list[Guess]) -> Guess | None:
    """Return the guess that runs the tests which a map's command runs, if one does."""
    wanted = main_suite(project, command)
    if wanted is None:
        return None
    nearest = None
    least_distance = None
    for guess in guesses:
        suites = suites_run_by(project, guess.shell, guess.root)
        for suite in (main_suite(project, guess.command), *suites):
            if suite is None or not suite.overlaps(wanted):
                continue
            distance = (suite.folder != wanted.folder, suite.runner != wanted.runner)
            if least_distance is None or distance < least_distance:
                nearest = guess
                least_distance = distance
    return nearest


def _own_commands(project: Project, usual: list[_Candidate]) -> list[_Candidate]:
    """Return the project's own commands: its scripts, then those in its documentation and CI."""
    written = _Documented(
        in_guides=_candidates(project, documented.in_guides(project)),
        in_ci=_candidates(project, documented.in_ci(project)),
    )
    chosen: list[_Candidate] = []
    for folder in _folders(project, usual):
        for candidate in _candidates(project, tasks.in_folder_of(project, folder)):
            if not _is_covered(candidate, chosen, in_same_folder=True):
                chosen += _unbundled(project, _with_settings(candidate, written))

    best_first = [
        *_candidates(project, tasks.sessions(project, with_settings=True)),
        *written.in_guides,
        *_candidates(project, tasks.sessions(project, with_settings=False)),
        *written.in_ci,
        *_candidates(project, documented.in_readme(project)),
    ]
    for candidate in best_first:
        if not _is_covered(candidate, chosen):
            chosen.append(_with_settings(candidate, written))
    return chosen


def _usual_commands(project: Project) -> list[_Candidate]:
    """Return each language's default command for a suite, preferring an installed program."""
    candidates = []
    for language in LANGUAGES:
        by_suite: dict[tuple[str, str], list[Guess]] = {}
        for guess in language.guesses(project):
            if guess.purpose is Purpose.TEST:
                by_suite.setdefault((guess.root, guess.key), []).append(guess)
        for guesses in by_suite.values():
            runnable = [guess for guess in guesses if _has_program(project, guess)]
            best = runnable[0] if runnable else guesses[0]
            candidates.append(_Candidate(best, [Suite(language, best.runner, best.root)]))
    return candidates


def _has_program(project: Project, guess: Guess) -> bool:
    _, _, last_step = guess.shell.rpartition("&& ")
    program = last_step.split()[0]
    if "/" in program:
        return (project.root / guess.root / program).exists()
    return program == "bundle" or bool(shutil.which(program))  # Bundler is never left out


def _folders(project: Project, usual: list[_Candidate]) -> list[str]:
    """Return the folders that may have a command of their own, the outermost first."""
    folders = {"", *npm.tested_packages(project)}
    folders.update(candidate.guess.root for candidate in usual)
    for folder in project.folders_with("Makefile", "justfile", "composer.json"):
        if "/" not in folder and any(within(test, folder) for test in project.tests):
            folders.add(folder)
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))


def _candidates(project: Project, guesses: Iterable[Guess]) -> list[_Candidate]:
    """Keep the commands that run tests, each with its runner and that runner's folder."""
    candidates = []
    for guess in guesses:
        if _WHOLE_BUILD.fullmatch(guess.shell):
            continue  # it sets nothing special, so the default `test` goal is just as good
        suites = suites_run_by(project, guess.shell, guess.root)
        if suites:
            with_runner = replace(guess, runner=suites[0].runner, root=suites[0].folder)
            candidates.append(_Candidate(with_runner, suites))
    return candidates


def _suites_of(candidates: list[_Candidate]) -> list[Suite]:
    suites = []
    for candidate in candidates:
        suites += candidate.suites
    return suites


def _is_covered(
    candidate: _Candidate, chosen: list[_Candidate], *, in_same_folder: bool = False
) -> bool:
    """Say whether the chosen commands run all that this one does.

    `in_same_folder` is for a folder's own script. Such a script counts as covered only by a command
    that runs in the same folder, or whose folder is unknown.
    """
    chosen_suites = _suites_of(chosen)

    def is_taken(suite: Suite) -> bool:
        overlapping = [taken for taken in chosen_suites if taken.overlaps(suite)]
        if not in_same_folder:
            return bool(overlapping)
        return any(taken.folder == suite.folder or taken.language is None for taken in overlapping)

    return all(is_taken(suite) for suite in candidate.suites)


def _is_second_runner(guess: Guess, own: list[_Candidate], usual: list[_Candidate]) -> bool:
    """Say whether a language has two suites here, and the project's command runs the other."""
    other_usual_runners = set()
    for other in usual:
        if other.guess.root == guess.root and other.guess is not guess:
            other_usual_runners.add(other.guess.runner)
    language = LANGUAGE_OF_RUNNER.get(guess.runner)
    own_runners = {suite.runner for suite in _suites_of(own) if suite.language is language}
    if not own_runners or guess.runner in own_runners:
        return False
    return own_runners <= other_usual_runners


def _with_settings(candidate: _Candidate, written: _Documented) -> _Candidate:
    """Prefer a documented form of the same command that sets where test data is stored."""
    if _HAS_SETTINGS.search(candidate.guess.shell):
        return candidate
    in_guides = [line for line in written.in_guides if line.call == candidate.call]
    in_ci = [line for line in written.in_ci if line.call == candidate.call]
    first_in_file: dict[str, _Candidate] = {}
    for line in in_guides + in_ci:
        first_in_file.setdefault(line.guess.origin, line)

    fuller = [line for line in first_in_file.values() if _HAS_SETTINGS.search(line.guess.shell)]
    for line in fuller:
        if not line.guess.withheld:
            return line
    # If a guide tells contributors to run it, it does not need CI's services.
    is_usable_by_guide = any(not line.guess.withheld for line in in_guides)
    if fuller and not is_usable_by_guide:
        return fuller[0]
    return candidate


def _unbundled(project: Project, candidate: _Candidate) -> list[_Candidate]:
    """Return each part of a command that only calls other suites, or else the command itself."""
    guess = candidate.guess
    calls = [replace(guess, shell=call, root="") for call in tasks.bundled(project, guess.shell)]
    parts = _candidates(project, calls)
    # A part that runs no known suite may be a step that the others rely on.
    if calls and len(parts) == len(calls) and all(part.guess.runner for part in parts):
        return parts
    return [candidate]


def _why_withheld(project: Project, guess: Guess) -> str:
    """Return why a guessed command is unsafe to run, or "" if it is safe."""
    reason = guess.withheld or risks.objection(project, guess.shell)
    if not reason and npm.watches(project, guess.shell):
        return "it waits for edits and never ends"
    return reason


def _with_keys(guesses: list[Guess]) -> list[Guess]:
    """Give each command a key: `test` for the only suite or the root's, and a suffix for others."""
    at_root = [guess for guess in guesses if not guess.root]
    keyed: list[Guess] = []
    for guess in guesses:
        key = "test"
        if len(guesses) > 1 and at_root != [guess]:
            name = posixpath.basename(guess.root) or guess.runner
            key = "-".join(["test", *words(name)])
        taken_keys = [other.key for other in keyed]
        keyed.append(replace(guess, key=unique(key, taken_keys)))
    return keyed
