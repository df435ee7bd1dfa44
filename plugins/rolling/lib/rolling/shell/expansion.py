"""What a command expands to, as a person is shown it before they let it run."""

from __future__ import annotations

import hashlib
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from rolling.paths import join_path
from rolling.shell.commands import PACKAGE_MANAGERS
from rolling.shell.scripts import Scripts, Step, in_folder, text_in

_MOST_SHOWN = 40  # lines for one command
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_JUSTFILES = ("justfile", "Justfile", ".justfile")
# Programs that run the project's own tasks, with the files that define those.
_TASK_FILES = {
    "make": _MAKEFILES,
    "just": _JUSTFILES,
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
_BUILD_WRAPPERS = ("mvnw", "gradlew")
_IDLE = {":", "fi", "done", "esac", "}", "{", "else", "then", "do"}


@dataclass
class Expansion:
    steps: list[str] = field(default_factory=list)  # the simple commands, in order
    settings: list[str] = field(default_factory=list)  # variables and files that they are given
    unfollowed: list[str] = field(default_factory=list)  # files that decide more than is shown
    unfollowed_text: str = ""  # the parts of those files that the command is known to use

    def lines(self) -> list[str]:
        """Return what is shown under the command. A command that calls nothing has no lines."""
        lines = [f"with {setting}" for setting in self.settings]
        lines += [f"runs {step}" for step in self.steps]
        for line in self.unfollowed_text.splitlines():
            if line.strip() and not line.lstrip().startswith("#"):
                lines.append(f"reads {line.strip()}")
        if len(lines) > _MOST_SHOWN:
            lines[_MOST_SHOWN:] = [f"and {len(lines) - _MOST_SHOWN} more lines, not shown"]
        return lines + [f"not followed: what {path} does" for path in self.unfollowed]

    def digest(self) -> str:
        """Return a short text that changes whenever the expansion does."""
        parts = [*self.settings, *self.steps, *self.unfollowed, self.unfollowed_text]
        if not any(parts):
            return ""
        return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def expand(root: Path, shell: str) -> Expansion:
    """Follow a command through the project's scripts and recipes, without running anything."""
    steps = Scripts(root, _workspaces(root), deep=True).steps(shell)
    steps = [step for step in steps if _does_something(root, step)]
    found = Expansion()
    if any(tuple(step.words) != step.through for step in steps):
        found.steps = [in_folder(step.folder, step.text) for step in steps]
    for step in steps:
        found.settings += _settings(root, step)
        path, text = _unfollowed(root, step, steps)
        if path and path not in found.unfollowed:
            found.unfollowed.append(path)
        found.unfollowed_text += text
    found.settings = list(dict.fromkeys(found.settings))
    return found


def makefile_text(root: Path, folder: str) -> str:
    """Return the text of the folder's makefile, followed by that of the makefiles it includes."""
    waiting = [_first_present(root, folder, _MAKEFILES)]
    texts: dict[str, str] = {}
    while waiting:
        path = waiting.pop(0)
        if not path or path in texts:
            continue
        texts[path] = text_in(root, path).replace("\\\n", " ")
        # Anything else that a makefile includes, such as `.env`, may hold secrets.
        for name in _included(texts[path]):
            if re.fullmatch(r"[\w./*-]*(\.mk|\.make|[Mm]akefile[\w.-]*)", name) and name[0] != "/":
                files = sorted((root / folder).glob(name))
                waiting += [join_path(file.relative_to(root).as_posix()) for file in files]
    return "\n".join(texts.values())


def target_variables(makefile: str, target: str) -> list[str]:
    """Return the assignments that a makefile makes for one target alone."""
    rules = re.findall(
        r"(?m)^([^\s:=#][^:=\n]*):[ \t]*((?:(?:export|override) +)*\w+ *[:?+]*=.*)", makefile
    )
    return [assignment for targets, assignment in rules if target in targets.split()]


def tox_environments(root: Path, folder: str) -> dict[str, str]:
    """Return the settings of each of tox's environments. Those that all share are under `py`."""
    headings = {
        "tox.ini": r"testenv(?::([\w.-]+))?",
        "tox.toml": r"env_run_base|env\.([\w-]+)",
        "pyproject.toml": r"tool\.tox\.(?:env_run_base|env\.([\w-]+))",
    }
    found: dict[str, str] = {}
    for file, heading in headings.items():
        text = text_in(root, join_path(folder, file))
        for name, section in re.findall(rf"(?ms)^\[(?:{heading})\]\s*$(.*?)(?=^\[\w|\Z)", text):
            found.setdefault(name or "py", section)
    return found


def _tox_settings(root: Path, step: Step, keys: str) -> list[str]:
    sections = tox_environments(root, step.folder)
    text = "".join(sections[name] for name in sections if name == "py" or name in step.words)
    settings = re.findall(rf"(?m)^(?:{keys}) *=.*(?:\n[ \t\]].*)*", text)
    return [" ".join(setting.split()) for setting in settings]


def _does_something(root: Path, step: Step) -> bool:
    """Leave out shell keywords, and the parts of make's variables that are read as commands."""
    if len(step.words) == 1:
        return step.words[0] not in _IDLE and not re.fullmatch(r"[A-Z_]+", step.words[0])
    if step.script and len(step.words) == 2 and step.words[0] == "make":
        assignments = target_variables(makefile_text(root, step.folder), step.script.name)
        return step.words[1] not in re.findall(r"\w+", " ".join(assignments))
    return True


def _included(makefile: str) -> list[str]:
    return " ".join(re.findall(r"(?m)^ *[-s]?include +(.*)", makefile)).split()


def _first_present(root: Path, folder: str, names: tuple[str, ...]) -> str:
    paths = (join_path(folder, name) for name in names)
    return next((path for path in paths if (root / path).is_file()), "")


def _workspaces(root: Path) -> list[str]:
    """Return the folders that a call into every workspace may reach."""
    declared = "workspaces" in text_in(root, "package.json")
    if not declared and not (root / "pnpm-workspace.yaml").exists():
        return []
    files = [*root.glob("*/package.json"), *root.glob("*/*/package.json")]
    folders = [file.parent.relative_to(root).as_posix() for file in files]
    return sorted(folder for folder in folders if not re.search(r"node_modules|^\.", folder))


def _settings(root: Path, step: Step) -> list[str]:
    """Return what the callers of a step put into its environment."""
    found = [word for word in step.through[: -len(step.words)] if re.match(r"[A-Z_]\w*=", word)]
    folders = dict.fromkeys(["", step.script.folder if step.script else step.folder])
    for folder in folders:
        if "make" in step.through:
            text = makefile_text(root, folder)
            found += [f"include {name}" for name in _included(text)]
            found += re.findall(r"(?m)^export\b.*", text)
            for word in step.through:
                found += target_variables(text, word)
        if "just" in step.through:
            text = text_in(root, _first_present(root, folder, _JUSTFILES))
            found += re.findall(r"(?m)^(?:export|set|import) .*", text)
    if "tox" in step.words:
        found += _tox_settings(root, step, "set_?env|commands_pre|commands_post|change_?dir")
    return found


def _unfollowed(root: Path, step: Step, steps: list[Step]) -> tuple[str, str]:
    """Return the file that says what a step does, unless later steps say so, and its text."""
    size = len(step.through)
    if any(len(other.through) > size and other.through[:size] == step.through for other in steps):
        return "", ""
    if step.words[0] in ("echo", "printf"):
        return "", ""
    for at, word in enumerate(step.words):
        runs_a_program = word in ("pdm", "pipenv", "hatch") and "test" not in step.words[at:][:3]
        if word in _TASK_FILES and not runs_a_program:
            path = _first_present(root, step.folder, _TASK_FILES[word])
            if word == "tox":
                return path, "\n".join(_tox_settings(root, step, "commands"))
            if path:
                text = makefile_text(root, step.folder) if word == "make" else text_in(root, path)
                return path, _task_text(text, step.words[at + 1 :])
    if "$()" in step.text:
        return "each `$()`", ""
    launchers = {"sh", "bash", "exec", "env", "source", "."}
    program = next((word for word in step.words if "=" not in word and word not in launchers), "")
    if program in PACKAGE_MANAGERS and "run" in step.words and step.script is None:
        return f"`{step.text}`", ""
    if not re.search(r"/|\.sh$", program) or posixpath.basename(program) in _BUILD_WRAPPERS:
        return "", ""
    path = join_path(step.folder, program)
    if re.search(r"(^|/)(node_modules|vendor|\.?venv)/|\.env\b", path):
        return "", ""
    text = text_in(root, path)
    if not text:
        return "", ""
    is_shell = path.endswith(".sh") or re.match(r"#!.*sh\b", text)
    return path, text if is_shell else ""


def _task_text(text: str, words: list[str]) -> str:
    """Return the lines that define the tasks of these names, and the tasks that those need."""
    names, found = list(words), []
    for name in names:
        if not re.fullmatch(r"\w[\w:-]*", name):
            continue
        start = rf"(?:task[ (]+:?|def |@)?[\"']?{re.escape(name)}[\"']?(?![\w-])"
        for block in re.finditer(rf"(?m)^([ \t]*){start}(.*)\n?(?:\1[ \t].*\n?)*", text):
            found.append(block[0])
            needed = re.findall(r"\w[\w:-]*", block[2])
            needed += re.findall(r"(?:\"@|make |MAKE\) |just |task: )(\w[\w:-]*)", block[0])
            names += [other for other in dict.fromkeys(needed) if other not in names]
    return "".join(found)
