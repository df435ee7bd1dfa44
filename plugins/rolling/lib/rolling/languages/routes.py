"""Getting words to the runner inside a command, while all the rest of the command runs as it is.

A runner that can load our code is given them by that hook. Another gets them as the command's
arguments, or else from a shim: a stand-in for its program at the front of PATH. Hooks and shims
read one request, which is a file in the run's own folder.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Sequence

from rolling.languages.protocols import CONTAINER, INSIDE, Launch, Request, Route, Runner
from rolling.paths import join_path
from rolling.shell.scripts import ARGUMENTS, SESSIONS, Step, text_in
from rolling.system import process

# After one of these, the runner has none of our variables.
_CLEARS = re.compile(
    r"(^| )(sudo|ssh|kubectl|vagrant|env (-i|-|-u (PYTHONPATH|NODE_OPTIONS))|python[\d.]* -[IES]) "
)
_ENTERS_CONTAINER = re.compile(r"(?:^| )((?:docker|podman)(?:-compose)?) (?:(?!run )\S+ )*?exec ")
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "do", "exec", "time", "command", "env"}
_SETTINGS = ("GNUmakefile", "makefile", "Makefile", "justfile", "Justfile", "tox.ini", "noxfile.py")


def starting(runner: Runner) -> str:
    """Return a pattern for the words, joined by spaces, of a command that starts the runner."""
    return rf"(^|[ /])({runner.starts})( |$)"


def find(launch: Launch, shell: str, steps: Sequence[Step], own: Sequence[Step]) -> None:
    """Fill in the launch's route. `own` has those of the command's steps that start its runner."""
    runner, way = launch.runner, " ".join(launch.through)
    # In `sh -c "pytest -q"`, further arguments would go to the shell.
    quoted = any(" " in word and re.search(starting(runner), word) for word in launch.words)
    if quoted and launch.seen:
        launch.passes_arguments = False
    surroundings = _surroundings(launch, steps)
    program = "" if quoted else _program(launch, f"{shell}\n{surroundings}")
    if entering := _ENTERS_CONTAINER.search(way):
        launch.shim = entering[1]  # which ends the tests in there when the run is stopped
    elif runner.hook and not (CONTAINER.search(way) or _loses_variables(launch)):
        _load_hook(launch, shell, surroundings, program)
    if program and _option(runner.shim_drops, _runner_words(launch)) and not launch.apart:
        launch.shim = program

    # A script that hides the runner, or gives its arguments to another step too, may need them.
    placed = [step for step in steps if any(map(ARGUMENTS.fullmatch, step.words))]
    on_the_way = [step for step in placed if _leads_to(step, launch)]
    elsewhere = len(on_the_way) < len(placed)
    needs_arguments = launch.passes_arguments and (elsewhere or not launch.seen)
    if launch.hooked and not needs_arguments:
        launch.route = Route.HOOK
    elif program and program == runner.program and not needs_arguments:
        launch.route, launch.shim = Route.SHIM, program
    elif launch.passes_arguments:
        launch.route = Route.ARGUMENTS
    elif program and len(own) == 1:  # the same words may not suit a second call
        launch.route, launch.shim = Route.SHIM, program
    launch.route = runner.route(launch)


def obstacle(launch: Launch) -> str:
    """Return why the command must not run: it has an option that we cannot switch off."""
    runner, text = launch.runner, _runner_words(launch)
    option = ""
    if launch.apart or not launch.shim:
        option = _option(runner.shim_drops, text)
    if not option and not launch.hooked:
        files = [] if "addopts=" in text else runner.settings
        settings = [text_in(launch.root, join_path(launch.folder, name)) for name in files]
        uncommented = re.sub(r"(?m)(^|\s)[#;].*", "", "\n".join(settings))
        option = _option(runner.hook_undoes, f"{text}\n{uncommented}")
    if not option:
        return ""
    way_out = "Give the map a command without it."
    if option not in text:
        way_out = "Add `-o addopts=` to the map's command, with the options that it does need."
    return (
        f"With `{option}`, a result would not belong to the code that was tested, and the toolkit "
        f"cannot reach {runner.name} in this command to switch that off. {way_out}"
    )


def _runner_words(launch: Launch) -> str:
    """Return the runner's own words, without a wrapper's, whose short options mean other things."""
    text = " ".join(launch.words)
    start = re.search(starting(launch.runner), text)
    if start:
        return text[start.end() :]
    return " ".join(word for word in launch.words if word.startswith("--") or "=" in word)


def _option(pattern: str, text: str) -> str:
    found = re.search(rf"(?<![\w-])({pattern})(?![\w-]|=false)", text)
    return found[1] if found else ""


def _loses_variables(launch: Launch) -> bool:
    """Return whether a wrapper takes the hook's variable away, where no shim can put it back."""
    if _CLEARS.search(" ".join(launch.through)):
        return True
    env_file = text_in(launch.root, join_path(launch.folder, ".env"))
    return "pipenv" in launch.through and _resets(launch.runner.hook, env_file)


def _load_hook(launch: Launch, shell: str, surroundings: str, program: str) -> None:
    """Note whether the hook's variable gets to the runner, and which shim has to restore it."""
    runner = launch.runner
    if runner.interpreter:
        reset = _resets(runner.hook, f"{shell}\n{surroundings}")
        brings_its_own = {"yarn", "bun"} & set(launch.through)
        launch.shim = runner.interpreter if reset and not brings_its_own else ""
    else:
        # The runner mends an assignment in the map's own command. A script may set the variable
        # in ways that cannot be read, so behind one there is always a shim.
        reset = _resets(runner.hook, surroundings)
        launch.shim = program if reset or not launch.direct else ""
    launch.hooked = bool(launch.shim) or not reset


def _leads_to(step: Step, launch: Launch) -> bool:
    """Return whether the step is the runner's own, or calls the script that holds it."""
    return launch.through[: len(step.through)] == step.through


def _surroundings(launch: Launch, steps: Sequence[Step]) -> str:
    """Return the text, outside the map's own command, that may set variables for the runner."""
    texts = []
    for step in steps:
        if step.script or list(step.through) != step.words:
            texts.append(" ".join(step.through))
        if step.words[0] in (".", "source"):
            path = join_path(step.folder, "".join(step.words[1:2]))
            # A file that cannot be read is most often one that activates an environment.
            texts.append(text_in(launch.root, path) or "PATH=unknown")
    if {"make", "just", *SESSIONS} & set(launch.through):
        for folder in {"", launch.folder}:
            texts += [text_in(launch.root, join_path(folder, name)) for name in _SETTINGS]
    return "\n".join(texts)


def _resets(variable: str, text: str) -> bool:
    """Return whether the text gives the variable a value that leaves out its old one."""
    values = re.findall(rf"(?<![\w$]){variable}[\"'\]]*[ \t]*(?::*=|:)[ \t]*(\S*)", text)
    return any(variable not in value for value in values)


def _program(launch: Launch, text: str) -> str:
    """Return the first program of the runner's step, if a shim on PATH would be found for it."""
    words = [word for word in launch.words if not re.match(r"\w+=", word) and word not in _KEYWORDS]
    if not launch.seen or not words or _resets("PATH", text) or SESSIONS & set(launch.through):
        return ""
    cleared = _CLEARS.search(" ".join(launch.through))
    if launch.runner.program in words and not (launch.apart or cleared):
        return launch.runner.program  # a whole toolchain, which a project's own folders never hold
    if re.search(r"(?<![\w$])PATH[ \t]*:*=", text) or not re.fullmatch(r"[\w.+-]+", words[0]):
        return ""
    if (launch.root / launch.folder / "node_modules/.bin" / words[0]).exists():
        return ""
    # In a container only the step that enters it can be reached, and only if it names the runner.
    if launch.apart and not CONTAINER.search(" ".join(launch.words)):
        return ""
    return "" if cleared else words[0]


def send(request: Request) -> list[str]:
    """Leave the request where hooks and shims find it, and return the command's own arguments."""
    launch, file = request.launch, request.scratch / "request.json"
    request.env["ROLLING_REQUEST"] = str(file)
    sent = {
        "runner": launch.runner.name,
        "starts": starting(launch.runner),
        "dropped": launch.runner.shim_drops,
        "report": request.env["ROLLING_REPORT"],
        "folder": os.path.realpath(launch.root / launch.folder),
        "bare": launch.bare,
        "chosen": request.chosen,
        "flags": request.flags,
        "words": request.words if launch.route is Route.HOOK else [],
        "appended": request.words if launch.route is Route.SHIM else [],
        "variables": request.env,
        "extended": request.extended,
    }
    file.write_text(json.dumps(sent))
    if launch.shim:
        _write_shim(request)
    arguments = request.arguments if launch.route in (Route.HOOK, Route.SHIM) else request.words
    return [*launch.dashes, *arguments] if arguments else []


def _write_shim(request: Request) -> None:
    """Write the shim. Python works out the real command, and the shell then becomes it."""
    folder = request.scratch / "bin"
    folder.mkdir()
    shim = folder / request.launch.shim
    helper = shlex.join([sys.executable, "-I", "-S", str(INSIDE / "shim.py"), str(shim)])
    shim.write_text(
        f'#!/bin/sh\n{process.library_paths()}\nreal=$({helper} "$@") || exit\neval "$real"\n'
    )
    shim.chmod(0o755)
    request.extend("PATH", str(folder), os.pathsep, first=True)
