"""Passes extra arguments to the test runner inside a command, leaving the rest of it unchanged.

If the runner can load our code, that hook adds them. Otherwise they are passed as the command's
arguments, or else added by a shim: a wrapper for the runner's program, first on PATH. Hooks and
shims read them from a request file in the run's temporary folder.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Sequence

from rolling.languages.finding import start_pattern
from rolling.languages.launch import CONTAINER, INSIDE, Launch, Request, Route
from rolling.paths import join_path
from rolling.shell.recipes import MAKEFILES
from rolling.shell.scripts import ARGUMENTS, SESSION_RUNNERS, Step, read_project_file
from rolling.system import process

# Each of these hides our environment variables from the runner.
_CLEARS_VARIABLES = re.compile(
    r"(^| )(sudo|ssh|kubectl|vagrant"
    r"|env (-i|-|-u (PYTHONPATH|NODE_OPTIONS))"  # env -i pytest
    r"|python[\d.]* -[IES]) "  # python3 -I -m pytest
)
# An `exec` in a running container, such as `docker compose exec web`. The group is the program.
_ENTERS_CONTAINER = re.compile(r"(?:^| )((?:docker|podman)(?:-compose)?) (?:(?!run )\S+ )*?exec ")
# What may stand before a program's name in a line of shell, besides an assignment.
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "do", "exec", "time", "command", "env"}
_ASSIGNMENT = re.compile(r"\w+=")
_ASSIGNS_PATH = re.compile(r"(?<![\w$])PATH[ \t]*:*=")  # in shell, or with make's `:=`
_PROGRAM_ON_PATH = re.compile(r"[\w.+-]+")  # a name with no slash or variable in it
_SETTINGS_COMMENT = re.compile(r"(?m)(^|\s)[#;].*")
# The files in which make, just, tox and nox may set variables.
_TASK_FILES = (
    *MAKEFILES,
    "justfile",
    "Justfile",
    "tox.ini",
    "noxfile.py",
)


def find(launch: Launch, shell: str, steps: Sequence[Step]) -> None:
    """Fill in a launch's route, whether it is hooked, and which program gets a shim."""
    runner = launch.runner
    # In `sh -c "pytest -q"`, further arguments would go to the shell.
    is_quoted = any(" " in word and re.search(start_pattern(runner), word) for word in launch.words)
    if is_quoted and launch.seen:
        launch.passes_arguments = False
    surroundings = _surroundings(launch, steps)
    program = "" if is_quoted else _program_for_shim(launch, f"{shell}\n{surroundings}")

    all_words = " ".join(launch.call_chain)
    entering = _ENTERS_CONTAINER.search(all_words)
    if entering:
        # This shim stops the tests in the container if the run is stopped.
        launch.shim = entering[1]
    elif runner.hook and not CONTAINER.search(all_words) and not _loses_variables(launch):
        _plan_hook(launch, shell, surroundings, program)
    if program and _find_option(runner.shim_drops, _runner_words(launch)) and not launch.apart:
        launch.shim = program

    launch.route = _best_route(launch, steps, program)
    if launch.route is Route.SHIM:
        launch.shim = program
    launch.route = runner.route(launch)


def _best_route(launch: Launch, steps: Sequence[Step], program: str) -> Route:
    """Return the best route that is available. `program` is the one that can have a shim."""
    if _needs_arguments(launch, steps):
        return Route.ARGUMENTS
    if launch.hooked:
        return Route.HOOK
    if program and program == launch.runner.program:
        return Route.SHIM
    if launch.passes_arguments:
        return Route.ARGUMENTS
    if program and launch.calls == 1:  # the same words may not suit a second call
        return Route.SHIM
    return Route.NONE


def _needs_arguments(launch: Launch, steps: Sequence[Step]) -> bool:
    """Say whether the words must go as the command's arguments, even if a hook or shim would work.

    That is so if the runner is not visible in the command, or another step uses the arguments too.
    """
    if not launch.passes_arguments:
        return False
    if not launch.seen:
        return True
    for step in steps:
        takes_arguments = any(ARGUMENTS.fullmatch(word) for word in step.words)
        if takes_arguments and not _leads_to_runner(step, launch):
            return True
    return False


def obstacle(launch: Launch) -> str:
    """Return why the command must not run, if it has an option that we cannot switch off."""
    runner = launch.runner
    runner_words = _runner_words(launch)
    option = ""
    if launch.apart or not launch.shim:
        option = _find_option(runner.shim_drops, runner_words)
    if not option and not launch.hooked:
        # With pytest's `-o addopts=`, the options in its settings do not apply.
        settings = "" if "addopts=" in runner_words else _runner_settings(launch)
        option = _find_option(runner.hook_undoes, f"{runner_words}\n{settings}")
    if not option:
        return ""
    way_out = "Give the map a command without it."
    if option not in runner_words:
        way_out = "Add `-o addopts=` to the map's command, with the options that it does need."
    return (
        f"With `{option}`, a result would not belong to the code that was tested, and the toolkit "
        f"cannot reach {runner.name} in this command to switch that off. {way_out}"
    )


def _runner_settings(launch: Launch) -> str:
    """Return the text of the runner's settings files, without comments."""
    paths = [join_path(launch.folder, name) for name in launch.runner.settings]
    text = "\n".join(read_project_file(launch.root, path) for path in paths)
    return _SETTINGS_COMMENT.sub("", text)


def _runner_words(launch: Launch) -> str:
    """Return the runner's own words, without a wrapper's, whose short options mean other things."""
    text = " ".join(launch.words)
    start = re.search(start_pattern(launch.runner), text)
    if start:
        return text[start.end() :]
    return " ".join(word for word in launch.words if word.startswith("--") or "=" in word)


def _find_option(pattern: str, text: str) -> str:
    """Return the first whole option that the pattern matches, unless it is given as `=false`."""
    match = re.search(rf"(?<![\w-])({pattern})(?![\w-]|=false)", text)
    return match[1] if match else ""


def _loses_variables(launch: Launch) -> bool:
    """Say whether a wrapper clears the hook's variable where no shim can restore it."""
    if _CLEARS_VARIABLES.search(" ".join(launch.call_chain)):
        return True
    env_file = read_project_file(launch.root, join_path(launch.folder, ".env"))
    return "pipenv" in launch.call_chain and _resets(launch.runner.hook, env_file)


def _plan_hook(launch: Launch, shell: str, surroundings: str, program: str) -> None:
    """Note whether the hook's variable gets to the runner, and which shim has to restore it."""
    runner = launch.runner
    if runner.interpreter:
        reset = _resets(runner.hook, f"{shell}\n{surroundings}")
        brings_its_own_interpreter = "yarn" in launch.call_chain or "bun" in launch.call_chain
        if reset and not brings_its_own_interpreter:
            launch.shim = runner.interpreter
    else:
        # Our `Runner` rewrites an assignment in the map's own command. A script may set the
        # variable in ways that we cannot parse, so a command that calls a script always gets a
        # shim.
        reset = _resets(runner.hook, surroundings)
        if reset or not launch.direct:
            launch.shim = program
    launch.hooked = bool(launch.shim) or not reset


def _leads_to_runner(step: Step, launch: Launch) -> bool:
    """Say whether the step is the runner's own, or calls the script that holds it."""
    return launch.call_chain[: len(step.call_chain)] == step.call_chain


def _surroundings(launch: Launch, steps: Sequence[Step]) -> str:
    """Return the text, outside the map's own command, that may set variables for the runner."""
    texts = []
    for step in steps:
        if step.script or list(step.call_chain) != step.words:
            texts.append(" ".join(step.call_chain))
        if step.words[0] in (".", "source"):
            sourced = step.words[1] if len(step.words) > 1 else ""
            path = join_path(step.folder, sourced)
            # A file that cannot be read is most often one that activates an environment.
            texts.append(read_project_file(launch.root, path) or "PATH=unknown")
    if {"make", "just", *SESSION_RUNNERS} & set(launch.call_chain):
        for folder in {"", launch.folder}:
            texts += [
                read_project_file(launch.root, join_path(folder, name)) for name in _TASK_FILES
            ]
    return "\n".join(texts)


def _resets(variable: str, text: str) -> bool:
    """Say whether the text gives the variable a value that leaves out its old one."""
    setting = (
        rf"(?<![\w$]){variable}"
        r"[\"'\]]*"  # the end of `env["NAME"]`
        r"[ \t]*(?::*=|:)[ \t]*"  # `=` in shell, `:=` in make, `:` in a dictionary
        r"(\S*)"
    )
    return any(variable not in value for value in re.findall(setting, text))


def _program_for_shim(launch: Launch, text: str) -> str:
    """Return the first program of the runner's step, if a shim on PATH would be found for it.

    `text` is everything that may set variables for the runner.
    """
    words = [word for word in launch.words if not _ASSIGNMENT.match(word) and word not in _KEYWORDS]
    if not launch.seen or not words:
        return ""
    if _resets("PATH", text) or SESSION_RUNNERS.intersection(launch.call_chain):
        return ""
    if _CLEARS_VARIABLES.search(" ".join(launch.call_chain)):
        return ""
    if launch.runner.program in words and not launch.apart:
        return launch.runner.program  # a toolchain is never installed inside the project

    program = words[0]
    if _ASSIGNS_PATH.search(text) or not _PROGRAM_ON_PATH.fullmatch(program):
        return ""
    if (launch.directory / "node_modules/.bin" / program).exists():
        return ""
    # In a container only the step that enters it can be reached, and only if it names the runner.
    if launch.apart and not CONTAINER.search(" ".join(launch.words)):
        return ""
    return program


def send(request: Request) -> list[str]:
    """Leave the request where hooks and shims find it, and return the command's own arguments."""
    launch = request.launch
    file = request.scratch / "request.json"
    request.env["ROLLING_REQUEST"] = str(file)
    sent = {
        "runner": launch.runner.name,
        "starts": start_pattern(launch.runner),
        "dropped": launch.runner.shim_drops,
        "report": request.env["ROLLING_REPORT"],
        "folder": os.path.realpath(launch.directory),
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
    """Write the shim. It asks Python for the real command, and then `exec`s that."""
    folder = request.scratch / "bin"
    folder.mkdir()
    shim = folder / request.launch.shim
    helper = shlex.join([sys.executable, "-I", "-S", str(INSIDE / "shim.py"), str(shim)])
    shim.write_text(
        f'#!/bin/sh\n{process.library_paths()}\nreal=$({helper} "$@") || exit\neval "$real"\n'
    )
    shim.chmod(0o755)
    request.extend("PATH", str(folder), os.pathsep, first=True)
