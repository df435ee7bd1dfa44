"""The commands that check a project, and the operations that change a developer's machine."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from rolling.authoring.draft.tree import Tree
from rolling.languages import LANGUAGES, TOOLCHAIN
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
_OPERATION = re.compile(rf"\b({'|'.join(STAGES)})\b|^build$")
_CHECK = re.compile(r"(lint|vet|check|type-?check|types|(format|fmt)[:-]check|check[:-][\w-]+)")
_WRITES = re.compile(r"--(fix|write|watch)\b|\s-w\b|\bsed -i|\bgit (add|commit|checkout|stash)\b")
_INSTALLS = re.compile(rf"(?<![\w-])({TOOLCHAIN.installers})(?![\w-])")
_SHIPS = re.compile(r"\b(release|publish|deploy)\b")
_SERVICE_SUITE = re.compile(r"(test.*\b)?e2e\b|test.*\bintegration\b")


def guesses(tree: Tree, tests: list[Guess] | None = None) -> tuple[list[Guess], list[Guess]]:
    """Return the commands, with the `tests` first, and the operations. No two share a key."""
    if tests is None:
        tests = choice.test_commands(tree)
    runnable = [guess for guess in tests if not guess.withheld]
    usual = [guess for language in LANGUAGES for guess in language.guesses(tree)]
    checks, setups = (
        [guess for guess in usual if guess.purpose is purpose]
        for purpose in (Purpose.CHECK, Purpose.OPERATION)
    )
    if ".gitmodules" in tree.files:
        fetch = "git submodule update --init --recursive"
        setups.insert(0, Guess(Purpose.OPERATION, "submodules", fetch, ".gitmodules"))
    scripts = {script: tree.scripts.steps(script.call) for script in tree.all_scripts()}
    commands = _distinct([*runnable, *(_checks(tree, scripts) or checks)], [])
    return commands, _distinct([*setups, *_operations(tree, scripts)], commands)


def _checks(tree: Tree, scripts: dict[Script, list[Step]]) -> list[Guess]:
    """The scripts that only look, and are not part of a wider one."""
    safe = {
        script: {step.text for step in steps}
        for script, steps in scripts.items()
        if not script.folder and _CHECK.fullmatch(script.name) and "fix" not in script.name
        if not any(_WRITES.search(s.text) or risks.step_destroys(tree, s.text) for s in steps)
        if not installs(tree.scripts, script.call)
    }
    widest = (script for script, ran in safe.items() if not any(ran < x for x in safe.values()))
    return [_guess(Purpose.CHECK, script) for script in widest]


def _operations(tree: Tree, scripts: dict[Script, list[Step]]) -> Iterator[Guess]:
    """A destructive script is listed as typed and as what it runs, since people type both."""
    services, marked = bool(tree.matching(r"(.*/)?(docker-)?compose[^/]*\.ya?ml")), set()
    for script, steps in scripts.items():
        if script.folder and script.name in marked:
            continue  # the guard knows a script by its name, in any workspace
        guess = _guess(Purpose.DESTRUCTIVE, script)
        harmful = [step for step in steps if risks.step_destroys(tree, step.text)]
        if on_services := services and _SERVICE_SUITE.match(script.name):
            guess.origin = "its name: tests on real services may empty them"
        if (
            harmful
            or on_services
            or risks.DESTROYS.search(script.name)
            or _SHIPS.search(script.name)
        ):
            marked.add(script.name)
            yield guess
        elif not script.folder and _OPERATION.search(script.name):
            yield _guess(Purpose.OPERATION, script)
        # What a variable holds inside a script is unknown here.
        typed = [in_folder(step.folder, step.text) for step in harmful if "$" not in step.text]
        if any(re.search(r"compose .*\bdown\b", step.text) for step in harmful):
            typed += ["docker compose down --volumes", "docker compose down -v"]
        yield from (replace(guess, key=f"{guess.key}-direct", shell=shell) for shell in typed)


def installs(scripts: Scripts, shell: str) -> bool:
    """Whether it may change what is installed, which git ignores and no journal can undo."""
    return any(map(_INSTALLS.search, [shell, *(step.text for step in scripts.steps(shell))]))


def _guess(purpose: Purpose, script: Script) -> Guess:
    key = slug_of(f"{posixpath.basename(script.folder)} {script.name}")
    return Guess(purpose, key, script.call, "the project's scripts")


def _distinct(found: list[Guess], others: list[Guess]) -> list[Guess]:
    """One for each shell and suite, with a key of its own."""
    kept: dict[tuple[str, str, str], Guess] = {}
    for guess in found:
        identity = (guess.shell, guess.runner, guess.root)
        if identity not in kept:
            guess.key = unique(guess.key, [other.key for other in (*others, *kept.values())])
            kept[identity] = guess
    return list(kept.values())
