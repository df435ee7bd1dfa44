"""The targets, scripts and tasks that a project has for running its tests."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator

from rolling import json_objects
from rolling.languages import npm
from rolling.languages.project import ON_SERVICES, Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.expansion import makefile_text, target_variables, tox_environments
from rolling.shell.recipes import MAKEFILES
from rolling.shell.scripts import Script, in_folder

# The names of tasks that run the unit tests, in order of preference.
_TARGETS = ("test", "tests", "test-unit", "test_unit", "unit-test", "unit-tests", "unittest")
_TOX_ENVIRONMENTS = ("test", "tests", "unit", "py")
_COMPOSER_SCRIPTS = ("test", "tests", "test:unit", "phpunit")
# The classes that define Rake's tasks, by the name that each gives its task.
_RAKE_TASK_CLASSES = {"spec": r"RSpec::Core::RakeTask", "test": r"\w+::TestTask"}
# The call of a `test` task, by the table of pyproject.toml that defines it.
_PYPROJECT_TASKS = {
    r"tool\.pdm\.scripts": "pdm run test",
    r"tool\.poe\.tasks": "poe test",
    r"tool\.hatch\.envs\.default\.scripts": "hatch run test",
}

_TEST_SCRIPT = r"((bin|scripts?|tools)/)?(run[-_]?)?tests?(\.sh|\.bash)?"  # bin/run-tests.sh
_LINTER_NAME = re.compile(r"(test[:_-])?(lint|vet|style|types|type-?check|(format|fmt)[:-]check).*")
# `make lint` or `npm run lint`, with nothing after it.
_PLAIN_CALL = re.compile(r"(?:make|just|(?:p?npm|yarn|bun)(?: run)?) (?P<name>[\w:.-]+)")
_JUST_RECIPE = re.compile(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)")  # `test *args:`, but not `name := 1`
_MAKE_RULE = re.compile(r"(?m)^(\w[^:=\n]*)::?(?!=)")  # `test check:`, but not `NAME := 1`
_SHEBANG = re.compile(r"#!(?:\S*/env +|\S*/)(\S+)")  # the group is `bash` in `#!/usr/bin/env bash`
_TOX_SETTING = re.compile(r"(?m)^(set_?env|commands_pre|change_?dir)\b")
_TOX_COMMANDS = re.compile(r"(?m)^commands *=")
_NOX_SESSION = re.compile(r"(?m)^def (tests?|unit)\(")


def in_folder_of(project: Project, folder: str) -> Iterator[Guess]:
    """Yield a folder's commands, the outermost wrapper first. `check` may be only a linter."""
    for tool in ("make", "just"):
        target = _first_present(_TARGETS, _targets(project, folder, tool))
        if target:
            yield _guess(folder, f"{tool} {target}", f"the project's {tool}file")
    for name in ("Taskfile.yml", "Taskfile.yaml"):
        if re.search(r"(?m)^ +test:", project.text(join_path(folder, name))):
            yield _guess(folder, "task test", name)
    prefix = f"{folder}/" if folder else ""
    for path in project.matching(re.escape(prefix) + _TEST_SCRIPT):
        yield _guess(folder, _call_of(project, folder, path), path)
    for shell in npm.test_commands(project, folder):
        yield Guess(Purpose.TEST, "test", shell, "the project's scripts", root=folder)
    yield from _composer_tasks(project, folder)
    yield from _rake_tasks(project, folder)
    yield from _python_tasks(project, folder)
    if "check" in _targets(project, folder, "make"):
        yield _guess(folder, "make check", "the project's makefile")


def sessions(project: Project, *, with_settings: bool) -> Iterator[Guess]:
    """Yield the calls of tox and nox, either those that have settings or those that have none.

    Settings are variables or steps that the tool gives the tests.
    """
    for folder in dict.fromkeys(project.folders_with("tox.ini", "tox.toml", "pyproject.toml")):
        sections = tox_environments(project.root, folder)
        environment = _first_present(_TOX_ENVIRONMENTS, sections)
        if not environment:
            continue
        text = sections.get("py", "") + sections[environment]
        has_settings = bool(_TOX_SETTING.search(text))
        if has_settings == with_settings and _TOX_COMMANDS.search(text):
            yield _guess(folder, f"tox -e {environment}", "the settings for tox")
    for folder in project.folders_with("noxfile.py"):
        text = project.text(join_path(folder, "noxfile.py"))
        session = _NOX_SESSION.search(text)
        has_settings = bool(re.search(r"\benv\b", text))
        if session and has_settings == with_settings:
            yield _guess(folder, f"nox -R -s {session[1]}", "noxfile.py")


def bundled(project: Project, shell: str) -> list[str]:
    """Return the calls in a script that only calls others, except linters and end-to-end tests.

    If the script has a step or a variable of its own, the list is empty.
    """
    script = _script_called_by(project, shell)
    if script is None or _has_own_variables(project, script):
        return []
    in_same_folder = project.scripts.at(script.folder)
    siblings = {other.name: other for other in in_same_folder if other.tool == script.tool}
    calls = []
    for step in " && ".join(script.parts).split("&&"):
        call = _PLAIN_CALL.fullmatch(step.strip())
        if not call or call["name"] not in siblings:
            return []
        sibling = siblings[call["name"]]
        if not (_LINTER_NAME.fullmatch(sibling.name) or ON_SERVICES.search(sibling.name)):
            calls.append(sibling.call)
    return calls


def _first_present(names: Iterable[str], present: Container[str]) -> str | None:
    for name in names:
        if name in present:
            return name
    return None


def _script_called_by(project: Project, shell: str) -> Script | None:
    for script in project.all_scripts():
        if script.call == shell:
            return script
    return None


def _has_own_variables(project: Project, script: Script) -> bool:
    if script.tool == "make":
        text = makefile_text(project.root, script.folder)
        return bool(target_variables(text, script.name)) or "MAKECMDGOALS" in text
    if script.tool == "just":
        recipe_with_parameters = rf"(?m)^@?{script.name} +[^:\s]"
        return bool(re.search(recipe_with_parameters, _justfile(project, script.folder)))
    return False


def _guess(folder: str, shell: str, origin: str) -> Guess:
    return Guess(Purpose.TEST, "test", in_folder(folder, shell), origin, root=folder)


def _targets(project: Project, folder: str, tool: str) -> set[str]:
    """Return the names of the targets that make or just has in a folder."""
    if tool == "just":
        return set(_JUST_RECIPE.findall(_justfile(project, folder)))
    if not any(join_path(folder, name) in project.files for name in MAKEFILES):
        return set()  # one that a build has generated is not the project's own
    rules = _MAKE_RULE.findall(makefile_text(project.root, folder))
    return set(" ".join(rules).split())


def _justfile(project: Project, folder: str) -> str:
    names = ("justfile", "Justfile", ".justfile")
    return "".join(project.text(join_path(folder, name)) for name in names)


def _call_of(project: Project, folder: str, path: str) -> str:
    """Return the command that runs a script file from a folder."""
    relative = path.removeprefix(f"{folder}/")
    if os.access(project.root / path, os.X_OK):
        return f"./{relative}"
    shebang = _SHEBANG.match(project.text(path))
    interpreter = shebang[1] if shebang else "sh"
    return f"{interpreter} {relative}"


def _composer_tasks(project: Project, folder: str) -> Iterator[Guess]:
    manifest = json_objects.parse(project.text(join_path(folder, "composer.json")))
    scripts = manifest.get("scripts")
    if isinstance(scripts, dict):
        name = _first_present(_COMPOSER_SCRIPTS, scripts)
        if name:
            yield _guess(folder, f"composer {name}", "composer.json")


def _rake_tasks(project: Project, folder: str) -> Iterator[Guess]:
    rake = "bundle exec rake" if project.text(join_path(folder, "Gemfile")) else "rake"
    rakefile = project.text(join_path(folder, "Rakefile"))
    for name, task_class in _RAKE_TASK_CLASSES.items():
        by_class = (
            rf"{task_class}\.(new|create)"
            rf"([ (]+[:'\"]{name}\b"  # Rake::TestTask.new(:test)
            r"|(\(\))? *(do|\{|$))"  # or with no name, for its usual one
        )
        by_hand = rf"^\s*task[ (]+[:'\"]?{name}\b(?!:\w)"  # task :test, but not task "test:e2e"
        if re.search(f"{by_class}|{by_hand}", rakefile, re.M):
            yield _guess(folder, f"{rake} {name}", "the Rakefile")


def _python_tasks(project: Project, folder: str) -> Iterator[Guess]:
    pyproject = join_path(folder, "pyproject.toml")
    for table, call in _PYPROJECT_TASKS.items():
        is_table = re.search(rf"(?m)^\[{table}\.test\]", project.text(pyproject))
        is_key = re.search(r"(?m)^test\b *[=.]", project.table(pyproject, table))
        if is_table or is_key:
            yield _guess(folder, call, "pyproject.toml")
    if re.search(r"(?m)^test *=", project.table(join_path(folder, "Pipfile"), "scripts")):
        yield _guess(folder, "pipenv run test", "the Pipfile")
