"""The operations that change a developer's machine."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from rolling.authoring.draft import hazards, toolchain
from rolling.authoring.draft.scripts import Script, manager, manager_in, scripts, steps
from rolling.authoring.draft.toolchain import USUAL, Entry, from_script, python_tool, within
from rolling.authoring.draft.tree import Tree

# Words that name the steps of setting up, in the order that they are taken.
STAGES = ("install", "bootstrap", "setup", "up", "generate", "codegen", "migrate", "seed")
_OPERATION = re.compile(rf"\b({'|'.join(STAGES)})\b|^build$")


def operations(tree: Tree, commands: list[Entry]) -> list[Entry]:
    """A destructive script is listed as typed and as what it runs, since people type both."""
    known, found, marked = scripts(tree), list(_installs(tree)), set()
    services = bool(tree.matching(r"(.*/)?(docker-)?compose[^/]*\.ya?ml"))
    for script in known:
        if script.folder and script.name in marked:
            continue  # the guard knows a script by its name, in any workspace
        entry, name = from_script(script), script.name
        harmful = [
            (owner, step) for owner, step in steps(script, known) if hazards.destroys(tree, step)
        ]
        on_services = services and name.startswith(("test", "e2e")) and hazards.needs_services(name)
        if on_services:
            entry.origin = "its name: tests on real services may empty them"
        if harmful or on_services or hazards.sounds_harmful(name):
            marked.add(name)
            entry.destructive = True
        if entry.destructive or (not script.folder and _OPERATION.search(name)):
            found.append(entry)
        found += [replace(entry, key=f"{entry.key}-direct", shell=one) for one in _spelt(harmful)]
    return toolchain.distinct(found, [command.key for command in commands])


def _spelt(harmful: list[tuple[Script, str]]) -> list[str]:
    """Steps as a person would type them. What a variable holds inside a script is unknown here."""
    found = [within(owner.folder, step) for owner, step in harmful if "$" not in step]
    if any(re.search(r"compose .*\bdown\b", step) for _, step in harmful):
        found += ["docker compose down --volumes", "docker compose down -v"]
    return found


def _installs(tree: Tree) -> Iterator[Entry]:
    for path in tree.named("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
        folder = posixpath.dirname(path)
        if not folder or not path.endswith("package.json"):
            locked = manager(tree, folder) == "npm" and tree.named("package-lock.json")
            shell = f"{manager_in(tree, folder)} {'ci' if locked else 'install'}"
            yield Entry("install", shell, path)
    if tool := python_tool(tree, ""):
        yield Entry("install", "uv sync" if tool == "uv" else f"{tool} install", f"{tool}.lock")
    elif tree.files & {"pyproject.toml", "setup.py", "requirements.txt"}:
        yield Entry("install", _pip_install(tree), "the Python packaging")
    for name, usual in USUAL.items():
        if name in tree.files:
            yield Entry("install", usual.install, name)


def _pip_install(tree: Tree) -> str:
    words = []
    if tree.files & {"pyproject.toml", "setup.py"}:
        optional = tree.table("pyproject.toml", r"project\.optional-dependencies")
        extra = re.search(r"(?m)^(tests?|testing|dev) *=", optional)
        words += ["-e", f".[{extra[1]}]" if extra else "."]
    for path in tree.matching(r"requirements(.(dev|tests?))?\.txt"):
        words += ["-r", path]
    groups = tree.table("pyproject.toml", "dependency-groups")
    for group in re.findall(r"(?m)^(tests?|dev) *=", groups):
        words += ["--group", group]
    return f"python3 -m pip install {shlex.join(words)}"
