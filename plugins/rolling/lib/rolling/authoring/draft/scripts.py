"""The scripts that a project names in package.json, a Makefile or a justfile, and what they run."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from rolling.authoring.draft.tree import Tree

_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_RECIPES = {"Makefile": "make", "makefile": "make", "GNUmakefile": "make", "justfile": "just"}
_RULE = re.compile(r"^([A-Za-z][\w./-]*) *:(?![:=])([^\n#=]*)(?:#.*)?((?:\n+[ \t].*)*)", re.M)
_CALLS_OTHERS = re.compile(r"(npm|pnpm|yarn|bun|turbo|nx|lerna|make|just|run-[sp]|npm-run-all)\b")
_CALLS_A_PROGRAM = re.compile(r" (exec|dlx|install|x) ")


@dataclass(frozen=True)
class Script:
    name: str
    folder: str
    tool: str
    call: str  # as typed at the repository's root
    body: str


def scripts(tree: Tree) -> list[Script]:
    """Those at the root first."""
    return [*_recipes(tree), *_package_scripts(tree)]


def manager(tree: Tree, folder: str) -> str:
    """The package manager that the nearest lockfile or declaration names."""
    named = [tool for lock, tool in _LOCKS.items() if posixpath.join(folder, lock) in tree.files]
    named += re.findall(r"^(p?npm|yarn|bun)@", str(tree.package(folder).get("packageManager")))
    if named:
        return named[0]
    return manager(tree, posixpath.dirname(folder)) if folder else "npm"


def manager_in(tree: Tree, folder: str) -> str:
    """The words that make the package manager work in `folder`."""
    tool = manager(tree, folder)
    if not folder:
        return tool
    name = tree.package(folder).get("name")
    if tool == "pnpm" and name and "pnpm-workspace.yaml" in tree.files:
        return f"pnpm --filter {shlex.quote(str(name))}"
    flag = {"npm": "--prefix ", "pnpm": "--dir "}.get(tool, "--cwd=")
    return f"{tool} {flag}{shlex.quote(folder)}"


def steps(script: Script, known: list[Script]) -> list[tuple[Script, str]]:
    """The commands that a script comes down to, each with the script that spells it out."""
    found, seen = [], {script}

    def follow(current: Script) -> None:
        for step in _split(current.body):
            called = _called(step, current, known)
            if not called:
                found.append((current, step))
            for other in called:
                if other not in seen:
                    seen.add(other)
                    follow(other)

    follow(script)
    return found


def _recipes(tree: Tree) -> Iterator[Script]:
    for path in sorted(tree.files.intersection(_RECIPES)):
        tool, text = _RECIPES[path], _with_variables(tree.text(path).replace("\\\n", " "))
        for name, needs, recipe in _RULE.findall(text):
            body = "".join(f"{tool} {need}\n" for need in needs.split())
            body += re.sub(r"(?m)^\s+[@+-]*", "", recipe)
            yield Script(name, "", tool, f"{tool} {name}", body)


def _package_scripts(tree: Tree) -> Iterator[Script]:
    for folder in tree.folders_with("package.json"):
        bodies = tree.package_table(folder, "scripts")
        tool, start = manager(tree, folder), manager_in(tree, folder)
        for name in bodies:
            if re.fullmatch(r"\w[\w:.-]*", name):
                # `pretest` runs with `test`, and is where a database is often reset.
                stages = (stage + name for stage in ("pre", "", "post"))
                body = " && ".join(str(bodies[stage]) for stage in stages if stage in bodies)
                verb = name if ":" in name and tool == "pnpm" else f"run {name}"
                yield Script(name, folder, tool, f"{start} {verb}", body)


def _split(body: str) -> list[str]:
    found = re.findall(r"""(?:"[^"]*"|'[^']*'|(?!&&|\|\|)[^;\n])+|&&|\|\|""", body.expandtabs(1))
    return [step.strip() for step in found if step.strip(" &|") and step.strip()[0] != "#"]


def _called(step: str, caller: Script, known: list[Script]) -> list[Script]:
    step = re.sub(r"^(\w+=\S* |cross-env |dotenv .*?-- )+", "", step)
    if not _CALLS_OTHERS.match(step) or _CALLS_A_PROGRAM.search(step):
        return []
    tool, *words = step.split()
    named = [other for other in known if other.name in words and other != caller]
    if tool in _RECIPES.values():
        named = [other for other in named if other.tool == tool]
    else:
        named = [other for other in named if other.tool not in _RECIPES.values()]
    near = [other for other in named if other.folder == caller.folder]
    return near or named


def _with_variables(makefile: str) -> str:
    values = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", makefile))}
    for _ in range(2):  # one variable is often built from another
        makefile = re.sub(r"\$[({](\w+)[)}]", lambda m: values.get(m[1], m[0]), makefile)
    return makefile
