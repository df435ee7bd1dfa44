"""Expands a command into the steps that the user sees before agreeing to run it."""

from __future__ import annotations

import hashlib
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from rolling.paths import join_path
from rolling.shell.invocation import PACKAGE_MANAGERS
from rolling.shell.lexer import UNKNOWN_OUTPUT
from rolling.shell.recipes import JUSTFILES, MAKEFILES
from rolling.shell.scripts import (
    SCRIPT_PATH,
    Scripts,
    Step,
    first_program,
    in_folder,
    is_shell_script,
    read_project_file,
)

_MAX_LINES_SHOWN = 40  # This is for each command.
_DIGEST_LENGTH = 16
# Programs that run the project's own tasks, with the files that define those.
_TASK_FILES = {
    "make": MAKEFILES,
    "just": JUSTFILES,
    "rake": ("Rakefile",),
    "composer": ("composer.json",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "tox": ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"),
    "nox": ("noxfile.py",),
    "invoke": ("tasks.py",),
    "poe": ("pyproject.toml",),
    "pdm": ("pyproject.toml",),
    "pipenv": ("Pipfile",),
    "hatch": ("hatch.toml", "pyproject.toml"),
    "mise": ("mise.toml", ".mise.toml"),
}
# These mostly start a program. They count as task runners only when `test` follows closely.
_ENVIRONMENT_MANAGERS = ("pdm", "pipenv", "hatch")
_BUILD_WRAPPERS = ("mvnw", "gradlew")
_LAUNCHERS = {"sh", "bash", "exec", "env", "source", "."}
_SHELL_KEYWORDS = {":", "fi", "done", "esac", "}", "{", "else", "then", "do"}
# An installed program, such as `node_modules/.bin/jest`, or a `.env` file, which may hold secrets.
_NEVER_SHOWN = r"(^|/)(node_modules|vendor|\.?venv)/|\.env\b"

_INCLUDE_LINE = r"(?m)^ *[-s]?include +(.*)"  # `include a.mk b.mk`, `-include` or `sinclude`.
_MAKEFILE_GLOB = r"[\w./*-]*(\.mk|\.make|[Mm]akefile[\w.-]*)"  # `mk/*.mk` or `Makefile.local`.
# An assignment for some targets alone, such as `test ci: export DB := test`.
_TARGET_ASSIGNMENT = r"(?m)^([^\s:=#][^:=\n]*):[ \t]*((?:(?:export|override) +)*\w+ *[:?+]*=.*)"

# The heading of an environment in each of tox's files. The group is its name, if it has one.
_TOX_HEADINGS = {
    "tox.ini": r"testenv(?::([\w.-]+))?",
    "tox.toml": r"env_run_base|env\.([\w-]+)",
    "pyproject.toml": r"tool\.tox\.(?:env_run_base|env\.([\w-]+))",
}
_SECTION_BODY = r"\s*$(.*?)(?=^\[\w|\Z)"  # All from a heading's line to the next heading.
_SETTING_VALUE = r" *=.*(?:\n[ \t\]].*)*"  # `= value`, with the lines that continue it.
_TOX_ENVIRONMENT_KEYS = "set_?env|commands_pre|commands_post|change_?dir"

_TASK_NAME = r"\w[\w:-]*"
# What may come before a name where it is defined: Rake's `task :`, Python's `def `, or just's `@`.
_DEFINITION_PREFIX = r"(?:task[ (]+:?|def |@)?"
# A call of another task: Composer's `"@lint`, `make lint`, `$(MAKE) lint` or `task: lint`.
_TASK_CALL = rf"(?:\"@|make |MAKE\) |just |task: )({_TASK_NAME})"


@dataclass
class Expansion:
    """The steps that a command expands to, and the files that could not be followed."""

    steps: list[str] = field(default_factory=list)  # The simple commands, in order.
    settings: list[str] = field(default_factory=list)  # The variables and files given to them.
    # Files that affect the command but are not expanded.
    unfollowed: list[str] = field(default_factory=list)
    unfollowed_text: str = ""  # The parts of those files that the command is known to use.

    def lines(self) -> list[str]:
        """Return what is shown under the command. A command that calls nothing has no lines."""
        lines = [f"with {setting}" for setting in self.settings]
        lines += [f"runs {step}" for step in self.steps]
        for line in self.unfollowed_text.splitlines():
            if line.strip() and not line.lstrip().startswith("#"):
                lines.append(f"reads {line.strip()}")
        excess = len(lines) - _MAX_LINES_SHOWN
        if excess > 0:
            lines = [*lines[:_MAX_LINES_SHOWN], f"and {excess} more lines, not shown"]
        return lines + [f"runs {path}, whose own steps are not shown" for path in self.unfollowed]

    def digest(self) -> str:
        """Return a short text that changes whenever the expansion does."""
        parts = [*self.settings, *self.steps, *self.unfollowed, self.unfollowed_text]
        if not any(parts):
            return ""
        content = "\n".join(parts).encode(errors="replace")
        return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


def expand(root: Path, shell: str) -> Expansion:
    """Follow a command through the project's scripts and recipes, without running anything."""
    steps = Scripts(root, _workspaces(root), deep=True).steps(shell)
    steps = [step for step in steps if _does_something(root, step)]
    expansion = Expansion()
    calls_a_script = any(tuple(step.words) != step.call_chain for step in steps)
    if calls_a_script:
        expansion.steps = [in_folder(step.folder, step.text) for step in steps]
    for step in steps:
        expansion.settings += _settings(root, step)
        if _was_followed(step, steps):
            continue
        source, text = _unfollowed(root, step)
        if source and source not in expansion.unfollowed:
            expansion.unfollowed.append(source)
        expansion.unfollowed_text += text
    expansion.settings = list(dict.fromkeys(expansion.settings))
    return expansion


def makefile_text(root: Path, folder: str) -> str:
    """Return the text of the folder's makefile, followed by that of the makefiles it includes."""
    pending = [_first_present(root, folder, MAKEFILES)]
    texts: dict[str, str] = {}
    while pending:
        path = pending.pop(0)
        if not path or path in texts:
            continue
        texts[path] = read_project_file(root, path).replace("\\\n", " ")
        # Anything else that a makefile includes, such as `.env`, may hold secrets.
        for name in _included(texts[path]):
            if re.fullmatch(_MAKEFILE_GLOB, name) and not name.startswith("/"):
                files = sorted((root / folder).glob(name))
                pending += [join_path(file.relative_to(root).as_posix()) for file in files]
    return "\n".join(texts.values())


def target_variables(makefile: str, target: str) -> list[str]:
    """Return the assignments that a makefile makes for one target alone."""
    rules = re.findall(_TARGET_ASSIGNMENT, makefile)
    return [assignment for targets, assignment in rules if target in targets.split()]


def tox_environments(root: Path, folder: str) -> dict[str, str]:
    """Return the settings of each of tox's environments. Those that all share are under `py`."""
    sections: dict[str, str] = {}
    for file, heading in _TOX_HEADINGS.items():
        text = read_project_file(root, join_path(folder, file))
        for name, section in re.findall(rf"(?ms)^\[(?:{heading})\]{_SECTION_BODY}", text):
            sections.setdefault(name or "py", section)
    return sections


def _tox_settings(root: Path, step: Step, key_pattern: str) -> list[str]:
    """Return the matching settings of the environments that a call of tox uses, one a line."""
    sections = tox_environments(root, step.folder)
    text = "".join(sections[name] for name in sections if name == "py" or name in step.words)
    settings = re.findall(rf"(?m)^(?:{key_pattern}){_SETTING_VALUE}", text)
    return [" ".join(setting.split()) for setting in settings]


def _does_something(root: Path, step: Step) -> bool:
    """Say whether a step is more than a shell keyword, or a make variable read as a command."""
    if len(step.words) == 1:
        return step.words[0] not in _SHELL_KEYWORDS and not re.fullmatch(r"[A-Z_]+", step.words[0])
    if step.script and len(step.words) == 2 and step.words[0] == "make":
        # In `test: DB = test`, the name `DB` looks like a prerequisite.
        assignments = target_variables(makefile_text(root, step.folder), step.script.name)
        return step.words[1] not in re.findall(r"\w+", " ".join(assignments))
    return True


def _included(makefile: str) -> list[str]:
    """Return the names of the files that a makefile includes."""
    return " ".join(re.findall(_INCLUDE_LINE, makefile)).split()


def _first_present(root: Path, folder: str, names: tuple[str, ...]) -> str:
    """Return the path of the first of these files that the folder has, or "" if it has none."""
    for name in names:
        path = join_path(folder, name)
        if (root / path).is_file():
            return path
    return ""


def _workspaces(root: Path) -> list[str]:
    """Return the folders that a call into every workspace may reach."""
    declared = "workspaces" in read_project_file(root, "package.json")
    if not declared and not (root / "pnpm-workspace.yaml").exists():
        return []
    files = [*root.glob("*/package.json"), *root.glob("*/*/package.json")]
    folders = [file.parent.relative_to(root).as_posix() for file in files]
    return sorted(folder for folder in folders if not re.search(r"node_modules|^\.", folder))


def _settings(root: Path, step: Step) -> list[str]:
    """Return the environment variables and files that a step's callers set for it."""
    callers_words = step.call_chain[: -len(step.words)]
    settings = [word for word in callers_words if re.match(r"[A-Z_]\w*=", word)]
    script_folder = step.script.folder if step.script else step.folder
    folders = ["", script_folder] if script_folder else [""]
    for folder in folders:
        if "make" in step.call_chain:
            makefile = makefile_text(root, folder)
            settings += [f"include {name}" for name in _included(makefile)]
            settings += re.findall(r"(?m)^export\b.*", makefile)
            for word in step.call_chain:
                settings += target_variables(makefile, word)
        if "just" in step.call_chain:
            justfile = read_project_file(root, _first_present(root, folder, JUSTFILES))
            settings += re.findall(r"(?m)^(?:export|set|import) .*", justfile)
    if "tox" in step.words:
        settings += _tox_settings(root, step, _TOX_ENVIRONMENT_KEYS)
    return settings


def _was_followed(step: Step, steps: list[Step]) -> bool:
    """Say whether this step was expanded into further steps, which show what it does."""
    length = len(step.call_chain)
    return any(
        len(other.call_chain) > length and other.call_chain[:length] == step.call_chain
        for other in steps
    )


def _unfollowed(root: Path, step: Step) -> tuple[str, str]:
    """Return the name of the unexpanded file or program behind a step, and its text to show.

    Both are empty if the step's own command line says everything.
    """
    if step.words[0] in ("echo", "printf"):
        return "", ""
    task_file = _task_file(root, step)
    if task_file is not None:
        return task_file
    if UNKNOWN_OUTPUT in step.text:
        return "each `$()`", ""
    program = first_program(step.words, _LAUNCHERS)
    if program in PACKAGE_MANAGERS and "run" in step.words and step.script is None:
        return f"`{step.text}`", ""
    return _program_file(root, step.folder, program)


def _task_file(root: Path, step: Step) -> tuple[str, str] | None:
    """Return the file that defines the tasks that a step runs, and their text, if there is one."""
    for index, word in enumerate(step.words):
        if word not in _TASK_FILES:
            continue
        arguments = step.words[index + 1 :]
        if word in _ENVIRONMENT_MANAGERS and "test" not in arguments[:2]:
            continue
        path = _first_present(root, step.folder, _TASK_FILES[word])
        if word == "tox":
            return path, "\n".join(_tox_settings(root, step, "commands"))
        if path:
            text = (
                makefile_text(root, step.folder)
                if word == "make"
                else read_project_file(root, path)
            )
            return path, _task_text(text, arguments)
    return None


def _program_file(root: Path, folder: str, program: str) -> tuple[str, str]:
    """Return the path of a program that is the project's own, and its text if that is shell."""
    if not re.search(SCRIPT_PATH, program) or posixpath.basename(program) in _BUILD_WRAPPERS:
        return "", ""
    path = join_path(folder, program)
    if re.search(_NEVER_SHOWN, path):
        return "", ""
    text = read_project_file(root, path)
    if not text:
        return "", ""
    return path, text if is_shell_script(path, text) else ""


def _task_text(text: str, words: list[str]) -> str:
    """Return the lines that define the tasks of these names, and the tasks that those need."""
    definitions = []
    names = list(words)
    for name in names:  # The list grows as needed tasks are found.
        if not re.fullmatch(_TASK_NAME, name):
            continue
        for definition in re.finditer(_definition_pattern(name), text):
            definitions.append(definition[0])
            needed = re.findall(_TASK_NAME, definition["rest_of_line"])
            needed += re.findall(_TASK_CALL, definition[0])
            names += [other for other in dict.fromkeys(needed) if other not in names]
    return "".join(definitions)


def _definition_pattern(name: str) -> str:
    """Return a pattern for a line that defines a task, with the lines indented under it."""
    quoted_name = rf"[\"']?{re.escape(name)}[\"']?(?![\w-])"
    first_line = rf"^(?P<indent>[ \t]*){_DEFINITION_PREFIX}{quoted_name}(?P<rest_of_line>.*)\n?"
    deeper_lines = r"(?:(?P=indent)[ \t].*\n?)*"
    return f"(?m){first_line}{deeper_lines}"
