"""Guesses the commands that check a project, and the operations that change a machine."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, TOOLCHAIN
from rolling.languages.checkers import finding
from rolling.languages.project import Guess, Purpose
from rolling.languages.suites import choice, risks
from rolling.maps.fields import slug_of
from rolling.shell.scripts import Script, Scripts, Step, in_folder
from rolling.text import unique

# Words that name the steps of setting up, in the order that they are taken.
STAGES = (
    "submodules",
    "install",
    "bootstrap",
    "setup",
    "up",
    "generate",
    "codegen",
    "migrate",
    "seed",
)
# `_OPERATION`, `_SHIPS` and `_SERVICE_SUITE` match a script's name, such as `db:migrate`, `deploy`
# and `test:e2e`. `_INSTALLS` matches what it runs.
_OPERATION = re.compile(rf"\b({'|'.join(STAGES)})\b|^build$")
_INSTALLS = re.compile(rf"(?<![\w-])({TOOLCHAIN.installers})(?![\w-])")
_SHIPS = re.compile(r"\b(release|publish|deploy)\b")
_SERVICE_SUITE = re.compile(r"(test.*\b)?e2e\b|test.*\bintegration\b")


def guesses(tree: Tree, tests: list[Guess] | None = None) -> tuple[list[Guess], list[Guess]]:
    """Return the commands, with the `tests` first, and the operations. No two share a key."""
    if tests is None:
        tests = choice.test_commands(tree)
    runnable = [guess for guess in tests if not guess.withheld]
    usual: list[Guess] = []
    for language in LANGUAGES:
        usual += language.guesses(tree)
    usual_checks = [guess for guess in usual if guess.purpose is Purpose.CHECK]
    setups = [guess for guess in usual if guess.purpose is Purpose.OPERATION]
    if ".gitmodules" in tree.files:
        fetch = "git submodule update --init --recursive"
        setups.insert(0, Guess(Purpose.OPERATION, "submodules", fetch, ".gitmodules"))
    scripts = {script: tree.scripts.steps(script.call) for script in tree.all_scripts()}
    its_own = finding.project_checks(tree)
    checks = [check.guess() for check in its_own if not check.obstacle] if its_own else usual_checks
    commands = _distinct(runnable + checks, [])
    operations = _distinct([*setups, *_operations(tree, scripts)], commands)
    return commands, operations


def _operations(tree: Tree, scripts: dict[Script, list[Step]]) -> Iterator[Guess]:
    """Yield the scripts that set the project up, and those that may destroy something."""
    has_services = bool(tree.matching(r"(.*/)?(docker-)?compose[^/]*\.ya?ml"))
    destructive_names = set()
    for script, steps in scripts.items():
        if script.folder and script.name in destructive_names:
            continue  # The guard knows a script by its name, in any workspace.
        guess = _guess(Purpose.DESTRUCTIVE, script)
        harmful = [step for step in steps if risks.step_destroys(tree, step.text)]
        uses_services = has_services and _SERVICE_SUITE.match(script.name)
        if uses_services:
            guess.origin = "its name: tests on real services may empty them"
        sounds_harmful = risks.DESTROYS.search(script.name) or _SHIPS.search(script.name)
        if harmful or uses_services or sounds_harmful:
            destructive_names.add(script.name)
            yield guess
        elif not script.folder and _OPERATION.search(script.name):
            yield _guess(Purpose.OPERATION, script)
        for shell in _typed_directly(harmful):
            yield replace(guess, key=f"{guess.key}-direct", shell=shell)


def _typed_directly(steps: list[Step]) -> list[str]:
    """Return what a person might type to take a script's steps without calling the script."""
    # What a variable holds inside a script is unknown here.
    shells = [in_folder(step.folder, step.text) for step in steps if "$" not in step.text]
    if any(re.search(r"compose .*\bdown\b", step.text) for step in steps):
        shells += ["docker compose down --volumes", "docker compose down -v"]
    return shells


def installs(scripts: Scripts, shell: str) -> bool:
    """Say whether a command may change what is installed, which no journal can undo."""
    lines = [shell] + [step.text for step in scripts.steps(shell)]
    return any(_INSTALLS.search(line) for line in lines)


def _guess(purpose: Purpose, script: Script) -> Guess:
    key = slug_of(f"{posixpath.basename(script.folder)} {script.name}")
    return Guess(purpose, key, script.call, "the project's scripts")


def _distinct(found: list[Guess], others: list[Guess]) -> list[Guess]:
    """Keep one guess for each shell and suite, and give it a key that no other has."""
    kept: dict[tuple[str, str, str], Guess] = {}
    for guess in found:
        identity = (guess.shell, guess.runner, guess.root)
        if identity not in kept:
            guess.key = unique(guess.key, [other.key for other in (*others, *kept.values())])
            kept[identity] = guess
    return list(kept.values())
