"""The commands that check a project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from rolling.authoring.draft import hazards, toolchain
from rolling.authoring.draft.naming import words
from rolling.authoring.draft.scripts import Script, scripts, steps
from rolling.authoring.draft.toolchain import USUAL, Entry, from_script, python_tool, within
from rolling.authoring.draft.tree import Tree, language

_PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
_RUNNER = re.compile(r"(?<![\w-])(vitest|jest|mocha|ava|(?:node|tsx)(?= .*--test\b))(?![\w.-])")
_TAKES_A_VALUE = re.compile(r"-[rc]|--(require|config|import|loader|file|project|root|dir|\w+File)")
_CHECK = re.compile(r"(lint|vet|check|type-?check|types|(format|fmt)[:-]check|check[:-][\w-]+)")
_WRITES = re.compile(r"--(fix|write|watch)\b|\s-w\b")
_EXEC = {"npm": "npx --no-install", "pnpm": "pnpm exec"}


def commands(tree: Tree) -> list[Entry]:
    """Test commands, which take paths, and then other checks."""
    known = scripts(tree)
    tests = [*_python_tests(tree), *_node_tests(tree, known), *_usual_tests(tree)]
    tests = tests or [from_script(s) for s in known if s.name == "test" and not s.folder]
    for entry in tests:
        entry.tests = True
        alone = len(tests) == 1 or [entry] == [other for other in tests if not other.root]
        named = words(posixpath.basename(entry.root)) or words(entry.runner)
        entry.key = "test" if alone else "-".join(["test", *named])
    checks = [from_script(script) for script in _check_scripts(tree, known)]
    return toolchain.distinct([*tests, *(checks or _usual_checks(tree))])


def _check_scripts(tree: Tree, known: list[Script]) -> list[Script]:
    """Those that only look, and are not part of a wider one."""
    safe = {}
    for script in known:
        if not script.folder and _CHECK.fullmatch(script.name) and "fix" not in script.name:
            ran = {step for _, step in steps(script, known)}
            if not any(_WRITES.search(step) or hazards.destroys(tree, step) for step in ran):
                safe[script] = ran
    return [script for script, ran in safe.items() if not any(ran < x for x in safe.values())]


def _homes(tree: Tree, packages: list[str], *languages: str) -> list[str]:
    """Of the root and these folders, those that are the nearest above some test."""
    folders = sorted({"", *packages}, key=len, reverse=True)
    tests = [test for test in tree.tests if language(test) in languages]
    return sorted({next(f for f in folders if not f or t.startswith(f + "/")) for t in tests})


def _python(tree: Tree, folder: str, module: str) -> str:
    tool = python_tool(tree, folder)
    run = {None: "python3 -m", "uv": "uv run --frozen python -m"}.get(tool, f"{tool} run python -m")
    return within(folder, f"{run} {module}")


def _python_tests(tree: Tree) -> Iterator[Entry]:
    tests = [tree.text(test) for test in tree.tests if test.endswith(".py")]
    settings = tree.named(*_PYTHON) + tree.matching(r"requirements.*\.txt|Makefile|\.github/.*ml")
    pytest = any("pytest" in text for text in [*tests, *map(tree.text, settings)])
    runner = "pytest" if pytest or not any("TestCase" in text for text in tests) else "unittest"
    for folder in _homes(tree, tree.folders_with(*_PYTHON), "python"):
        shell = _python(tree, folder, runner)
        if runner == "unittest" and posixpath.join(folder, "manage.py") in tree.files:
            shell = shell.replace("-m unittest", "manage.py test")
        origin = "the Python tests"
        if tree.matching(r"(uv|poetry|pdm)\.lock") and not python_tool(tree, folder):
            origin += "; activate the project's environment first"
        yield Entry("", shell, origin, runner, folder)


def _node_tests(tree: Tree, known: list[Script]) -> Iterator[Entry]:
    found: dict[str, Entry] = {}
    for script in sorted(known, key=lambda script: (script.name != "test:unit", len(script.name))):
        if re.match(r"(test|unit)", script.name) and not hazards.needs_services(script.name):
            for owner, step in steps(script, known):
                if owner.folder == script.folder and _RUNNER.search(step):
                    found.setdefault(script.folder, _node_test(tree, owner, step))
    for folder in _homes(tree, list(found), "javascript", "typescript"):
        if folder in found:
            yield found[folder]
        elif not found and any("node:test" in tree.text(test) for test in tree.tests):
            yield Entry("", "node --test", "the tests' imports", "node:test")


def _node_test(tree: Tree, script: Script, step: str) -> Entry:
    """The script itself if paths can follow it, or else its runner without the script's paths."""
    program = _RUNNER.findall(step)[0]
    parts = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", step)
    at = next(index for index, part in enumerate(parts) if _RUNNER.search(f"{part} --test"))
    kept = parts[: at + 1] + [
        part
        for before, part in zip(parts[at:], parts[at + 1 :])
        if _TAKES_A_VALUE.fullmatch(before) or not _selects(tree, script.folder, part)
    ]
    if program == "vitest" and not {"run", "--run"} & set(kept):
        kept.insert(at + 1, "run")
    if kept == parts and step == script.body.strip():
        shell = script.call + (" --" if script.tool == "npm" else "")
    else:
        start = next(index for index, part in enumerate(kept) if "=" not in part)
        if kept[start] not in ("node", "npx", script.tool):
            kept.insert(start, _EXEC.get(script.tool, f"{script.tool} run"))
        shell = within(script.folder, " ".join(kept))
    runner = {"node": "node:test", "tsx": "node:test", "mocha": "", "ava": ""}.get(program, program)
    return Entry("", shell, "the project's scripts", runner, script.folder)


def _selects(tree: Tree, folder: str, word: str) -> bool:
    """Whether this argument chooses tests or waits for edits, which a proof cannot have."""
    path = posixpath.normpath(posixpath.join(folder, word.strip("\"'")))
    is_path = "*" in word or any(f"{file}/".startswith(f"{path}/") for file in tree.files)
    return bool(re.fullmatch(r"(--)?watch\w*", word)) or (is_path and not word.startswith("-"))


def _usual_tests(tree: Tree) -> Iterator[Entry]:
    for name, usual in USUAL.items():
        # A Cargo workspace speaks for its members.
        workspace = name == "Cargo.toml" and "[workspace]" in tree.text(name)
        for folder in [""] if workspace else tree.folders_with(name):
            yield Entry("", within(folder, usual.test), name, usual.runner, folder)


def _usual_checks(tree: Tree) -> Iterator[Entry]:
    ruff, mypy = (tree.table("pyproject.toml", rf"tool\.{t}(?:\.\w+)?") for t in ("ruff", "mypy"))
    mypy = tree.text("mypy.ini") or tree.text(".mypy.ini") or mypy  # the first that mypy finds
    if ruff or tree.files & {"ruff.toml", ".ruff.toml"}:
        # Ruff can be set to rewrite files, and a check must leave the learner's alone.
        yield Entry("lint", _python(tree, "", "ruff check --no-fix ."), "the settings for ruff")
    if mypy:
        module = "mypy" if re.search(r"(?m)^(files|packages)", mypy) else "mypy ."
        yield Entry("types", _python(tree, "", module), "the settings for mypy")
    if "go.mod" in tree.files:
        yield Entry("vet", "go vet ./...", "go.mod")
    if "Cargo.toml" in tree.files:
        yield Entry("clippy", "cargo clippy --all-targets", "Cargo.toml")
