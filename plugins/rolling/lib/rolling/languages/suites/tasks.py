"""The targets, scripts and tasks that a project has for running its tests."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from rolling import json_objects
from rolling.languages import npm
from rolling.languages.project import ON_SERVICES, Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.expansion import makefile_text, target_variables, tox_environments
from rolling.shell.scripts import Script, in_folder

_TARGETS = ("test", "tests", "test-unit", "test_unit", "unit-test", "unit-tests", "unittest")
_SCRIPTS = r"((bin|scripts?|tools)/)?(run[-_]?)?tests?(\.sh|\.bash)?"
_ONLY_LOOKS = re.compile(r"(test[:_-])?(lint|vet|style|types|type-?check|(format|fmt)[:-]check).*")


def in_folder_of(project: Project, folder: str) -> Iterator[Guess]:
    """Yield a folder's commands, the outermost wrapper first. `check` may be only a linter."""
    for tool in ("make", "just"):
        targets = _targets(project, folder, tool)
        for name in [name for name in _TARGETS if name in targets][:1]:
            yield _guess(folder, f"{tool} {name}", f"the project's {tool}file")
    for name in ("Taskfile.yml", "Taskfile.yaml"):
        if re.search(r"(?m)^ +test:", project.text(join_path(folder, name))):
            yield _guess(folder, "task test", name)
    for path in project.matching(re.escape(f"{folder}/" if folder else "") + _SCRIPTS):
        yield _guess(folder, _call_of(project, folder, path), path)
    for shell in npm.test_commands(project, folder):
        yield Guess(Purpose.TEST, "test", shell, "the project's scripts", root=folder)
    yield from _language_tasks(project, folder)
    if "check" in _targets(project, folder, "make"):
        yield _guess(folder, "make check", "the project's makefile")


def sessions(project: Project, *, with_settings: bool) -> Iterator[Guess]:
    """Yield tox, if it gives the tests variables or steps of their own, or if it does not."""
    for folder in dict.fromkeys(project.folders_with("tox.ini", "tox.toml", "pyproject.toml")):
        sections = tox_environments(project.root, folder)
        names = [name for name in ("test", "tests", "unit", "py") if name in sections]
        if not names:
            continue
        text = sections.get("py", "") + sections[names[0]]
        has_settings = bool(re.search(r"(?m)^(set_?env|commands_pre|change_?dir)\b", text))
        if has_settings == with_settings and re.search(r"(?m)^commands *=", text):
            yield _guess(folder, f"tox -e {names[0]}", "the settings for tox")
    for folder in project.folders_with("noxfile.py"):
        text = project.text(join_path(folder, "noxfile.py"))
        session = re.search(r"(?m)^def (tests?|unit)\(", text)
        if session and ("env" in re.findall(r"\w+", text)) == with_settings:
            yield _guess(folder, f"nox -R -s {session[1]}", "noxfile.py")


def bundled(project: Project, shell: str) -> list[str]:
    """Return the calls that a script is a mere bundle of, less its linters and end-to-end tests.

    It is no mere bundle if it has a step or a variable of its own, and then the list is empty.
    """
    script = next((one for one in project.all_scripts() if one.call == shell), None)
    if script is None or _has_own_variables(project, script):
        return []
    siblings = {
        one.name: one for one in project.scripts.at(script.folder) if one.tool == script.tool
    }
    calls = []
    for line in " && ".join(script.parts).split("&&"):
        call = re.fullmatch(r"(?:make|just|(?:p?npm|yarn|bun)(?: run)?) ([\w:.-]+)", line.strip())
        if not call or call[1] not in siblings:
            return []
        if not (_ONLY_LOOKS.fullmatch(call[1]) or ON_SERVICES.search(call[1])):
            calls.append(siblings[call[1]].call)
    return calls


def _has_own_variables(project: Project, script: Script) -> bool:
    if script.tool == "make":
        text = makefile_text(project.root, script.folder)
        return bool(target_variables(text, script.name)) or "MAKECMDGOALS" in text
    if script.tool == "just":
        return bool(re.search(rf"(?m)^@?{script.name} +[^:\s]", _justfile(project, script.folder)))
    return False


def _guess(folder: str, shell: str, origin: str) -> Guess:
    return Guess(Purpose.TEST, "test", in_folder(folder, shell), origin, root=folder)


def _targets(project: Project, folder: str, tool: str) -> set[str]:
    if tool == "just":
        return set(re.findall(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)", _justfile(project, folder)))
    names = ("GNUmakefile", "makefile", "Makefile")
    if not any(join_path(folder, name) in project.files for name in names):
        return set()  # one that a build has generated is not the project's own
    rules = re.findall(r"(?m)^(\w[^:=\n]*)::?(?!=)", makefile_text(project.root, folder))
    return set(" ".join(rules).split())


def _justfile(project: Project, folder: str) -> str:
    names = ("justfile", "Justfile", ".justfile")
    return "".join(project.text(join_path(folder, name)) for name in names)


def _call_of(project: Project, folder: str, path: str) -> str:
    relative = path.removeprefix(f"{folder}/") if folder else path
    if os.access(project.root / path, os.X_OK):
        return f"./{relative}"
    interpreter = re.match(r"#!(?:\S*/env +|\S*/)(\S+)", project.text(path))
    return f"{interpreter[1] if interpreter else 'sh'} {relative}"


def _language_tasks(project: Project, folder: str) -> Iterator[Guess]:
    def text(name: str) -> str:
        return project.text(join_path(folder, name))

    scripts = json_objects.parse(text("composer.json")).get("scripts")
    if isinstance(scripts, dict):
        for name in [name for name in ("test", "tests", "test:unit", "phpunit") if name in scripts][
            :1
        ]:
            yield _guess(folder, f"composer {name}", "composer.json")

    rake = "bundle exec rake" if text("Gemfile") else "rake"
    for name, library_task in (("spec", r"RSpec::Core::RakeTask"), ("test", r"\w+::TestTask")):
        by_library = rf"{library_task}\.(new|create)([ (]+[:'\"]{name}\b|(\(\))? *(do|\{{|$))"
        by_hand = rf"^\s*task[ (]+[:'\"]?{name}\b(?!:\w)"
        if re.search(f"{by_library}|{by_hand}", text("Rakefile"), re.M):
            yield _guess(folder, f"{rake} {name}", "the Rakefile")

    for table, call in (
        (r"tool\.pdm\.scripts", "pdm run test"),
        (r"tool\.poe\.tasks", "poe test"),
        (r"tool\.hatch\.envs\.default\.scripts", "hatch run test"),
    ):
        tasks = project.table(join_path(folder, "pyproject.toml"), table)
        has_table = re.search(rf"(?m)^\[{table}\.test\]", text("pyproject.toml"))
        if has_table or re.search(r"(?m)^test\b *[=.]", tasks):
            yield _guess(folder, call, "pyproject.toml")
    if re.search(r"(?m)^test *=", project.table(join_path(folder, "Pipfile"), "scripts")):
        yield _guess(folder, "pipenv run test", "the Pipfile")
