"""The commands that check a project, and the operations that change a developer's machine."""

from __future__ import annotations

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rolling.authoring.draft.layout import unique, words
from rolling.authoring.draft.scripts import Script, manager, manager_in, scripts, steps
from rolling.authoring.draft.tree import Tree, language

# Words that name the steps of setting up, in the order that they are taken.
STAGES = ("install", "bootstrap", "setup", "up", "generate", "codegen", "migrate", "seed")
_PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
# A manifest, then its test command, the runner, and what installs its dependencies.
_PLAIN = {
    "go.mod": ("go test", "go", "go mod download"),
    "Cargo.toml": ("cargo test", "cargo", "cargo fetch"),
    ".rspec": ("bundle exec rspec", "", "bundle install"),
    "mix.exs": ("mix test", "", "mix deps.get"),
    "phpunit.xml.dist": ("vendor/bin/phpunit", "", "composer install"),
}
_RUNNER = re.compile(r"(?<![\w-])(vitest|jest|mocha|ava|(?:node|tsx)(?= .*--test\b))(?![\w.-])")
_TAKES_A_VALUE = re.compile(r"-[rc]|--(require|config|import|loader|file|project|root|dir|\w+File)")
_CHECK = re.compile(r"(lint|vet|check|type-?check|types|(format|fmt)[:-]check|check[:-][\w-]+)")
_WRITES = re.compile(r"--(fix|write|watch)\b|\s-w\b")
_OPERATION = re.compile(rf"\b({'|'.join(STAGES)})\b|^build$")
_BROWSER = re.compile(r"\b(e2e|integration)\b")
_DESTROYS = re.compile(
    r"\bdown\b.*\s(-v|--volumes)\b|\b(volume|system) (rm|prune)\b|\bgit (clean|reset --hard)\b"
    r"|(?<![a-z])(?<!--)(reset|drop(db)?|truncate|flush(all|db)?|wipe|purge|destroy|nuke|rollback"
    r"|downgrade)(?![a-z]|\.s?css)|\bdb[ :_-]push\b|\bmigrate[ :](dev|fresh|down)\b|\bdelete from\b"
    r"|\brm -\w+ .*(\bdata\b|\.db\b|\.sqlite|uploads|\.env\b)",
    re.I,
)
_SHIPS = re.compile(r"\b(release|publish|deploy)\b")
# A one-off script that is given the project's secrets usually writes to a real service.
_LIVE = re.compile(r"\b(dotenv|env-file)\b.*\bscripts/")


@dataclass
class Entry:
    """A line of the map's `commands` or `operations`."""

    key: str
    shell: str
    origin: str  # what it was guessed from
    runner: str = ""
    root: str = ""
    tests: bool = False
    destructive: bool = False


def commands(tree: Tree) -> list[Entry]:
    """Test commands, which take paths, and then other checks."""
    known = scripts(tree)
    tests = [*_python_tests(tree), *_node_tests(tree, known), *_plain_tests(tree)]
    tests = tests or [_entry(s) for s in known if s.name == "test" and not s.folder]
    for entry in tests:
        entry.tests = True
        alone = len(tests) == 1 or [entry] == [other for other in tests if not other.root]
        named = words(posixpath.basename(entry.root)) or words(entry.runner)
        entry.key = "test" if alone else "-".join(["test", *named])
    checks = [_entry(script) for script in _check_scripts(tree, known)]
    return _distinct([*tests, *(checks or _usual_checks(tree))])


def operations(tree: Tree, commands: list[Entry]) -> list[Entry]:
    """A destructive script is listed as typed and as what it runs, since people type both."""
    known, found, marked = scripts(tree), list(_installs(tree)), set()
    services = bool(tree.matching(r"(.*/)?(docker-)?compose[^/]*\.ya?ml"))
    for script in known:
        if script.folder and script.name in marked:
            continue  # the guard knows a script by its name, in any workspace
        entry, name = _entry(script), script.name
        harmful = [(owner, step) for owner, step in steps(script, known) if _destroys(tree, step)]
        on_services = services and name.startswith(("test", "e2e")) and _BROWSER.search(name)
        if on_services:
            entry.origin = "its name: tests on real services may empty them"
        if harmful or on_services or _DESTROYS.search(name) or _SHIPS.search(name):
            marked.add(name)
            entry.destructive = True
        if entry.destructive or (not script.folder and _OPERATION.search(name)):
            found.append(entry)
        # What a variable holds inside the script is unknown here.
        spelt = [_within(owner.folder, step) for owner, step in harmful if "$" not in step]
        if any(re.search(r"compose .*\bdown\b", step) for _, step in harmful):
            spelt += ["docker compose down --volumes", "docker compose down -v"]  # as typed
        found += [replace(entry, key=f"{entry.key}-direct", shell=shell) for shell in spelt]
    return _distinct(found, [command.key for command in commands])


def _check_scripts(tree: Tree, known: list[Script]) -> list[Script]:
    """Those that only look, and are not part of a wider one."""
    safe = {}
    for script in known:
        if not script.folder and _CHECK.fullmatch(script.name) and "fix" not in script.name:
            ran = {step for _, step in steps(script, known)}
            if not any(_WRITES.search(step) or _destroys(tree, step) for step in ran):
                safe[script] = ran
    return [script for script, ran in safe.items() if not any(ran < x for x in safe.values())]


def _destroys(tree: Tree, step: str) -> bool:
    """By its words, or by those of a shell script that it runs."""
    if step.startswith(("echo ", "printf ")):
        return False
    if _LIVE.search(step):
        return True
    files = [posixpath.normpath(word) for word in step.split() if word.endswith(".sh")]
    lines = [step, *(line for file in files for line in tree.text(file).split("\n"))]
    return any(_DESTROYS.search(line) for line in lines if not re.match(r"\s*(#|echo )", line))


def _entry(script: Script) -> Entry:
    name = f"{posixpath.basename(script.folder)} {script.name}".lower()
    key = "-".join(re.findall("[a-z0-9]+", name))
    return Entry(key, script.call, "the project's scripts")


def _distinct(entries: list[Entry], taken: Sequence[str] = ()) -> list[Entry]:
    kept: dict[str, Entry] = {}
    for entry in entries:
        if entry.shell not in kept:
            entry.key = unique(entry.key, [*taken, *(other.key for other in kept.values())])
            kept[entry.shell] = entry
    return list(kept.values())


def _within(folder: str, shell: str) -> str:
    return f"cd {shlex.quote(folder)} && {shell}" if folder else shell


def _homes(tree: Tree, manifests: list[str], *languages: str) -> list[str]:
    """The folders whose manifest is the nearest one above some test."""
    folders = sorted({"", *map(posixpath.dirname, manifests)}, key=len, reverse=True)
    tests = [test for test in tree.tests if language(test) in languages]
    return sorted({next(f for f in folders if not f or t.startswith(f + "/")) for t in tests})


def _python_tool(tree: Tree, folder: str) -> str | None:
    """A lockfile's tool, if this machine has it. Otherwise the active environment is used."""
    for tool in ("uv", "poetry", "pdm"):
        if {f"{tool}.lock", posixpath.join(folder, f"{tool}.lock")} & tree.files:
            return tool if shutil.which(tool) else None
    return None


def _python(tree: Tree, folder: str, module: str) -> str:
    tool = _python_tool(tree, folder)
    run = {None: "python3 -m", "uv": "uv run --frozen python -m"}.get(tool, f"{tool} run python -m")
    return _within(folder, f"{run} {module}")


def _python_tests(tree: Tree) -> Iterator[Entry]:
    tests = [tree.text(test) for test in tree.tests if test.endswith(".py")]
    settings = tree.named(*_PYTHON) + tree.matching(r"requirements.*\.txt|Makefile|\.github/.*ml")
    pytest = any("pytest" in text for text in [*tests, *map(tree.text, settings)])
    runner = "pytest" if pytest or not any("TestCase" in text for text in tests) else "unittest"
    for folder in _homes(tree, tree.named(*_PYTHON), "python"):
        shell = _python(tree, folder, runner)
        if runner == "unittest" and posixpath.join(folder, "manage.py") in tree.files:
            shell = shell.replace("-m unittest", "manage.py test")
        unused = tree.matching(r"(uv|poetry|pdm)\.lock") and not _python_tool(tree, folder)
        origin = "the Python tests" + "; activate the project's environment first" * bool(unused)
        yield Entry("", shell, origin, runner, folder)


def _node_tests(tree: Tree, known: list[Script]) -> Iterator[Entry]:
    found: dict[str, Entry] = {}
    for script in sorted(known, key=lambda script: (script.name != "test:unit", len(script.name))):
        if re.match(r"(test|unit)", script.name) and not _BROWSER.search(script.name):
            for owner, step in steps(script, known):
                if owner.folder == script.folder and _RUNNER.search(step):
                    found.setdefault(script.folder, _node_test(tree, owner, step))
    manifests = [posixpath.join(folder, "package.json") for folder in found]
    for folder in _homes(tree, manifests, "javascript", "typescript"):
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
            kept.insert(
                start,
                {"npm": "npx --no-install", "pnpm": "pnpm exec"}.get(
                    script.tool, f"{script.tool} run"
                ),
            )
        shell = _within(script.folder, " ".join(kept))
    runner = {"node": "node:test", "tsx": "node:test", "mocha": "", "ava": ""}.get(program, program)
    return Entry("", shell, "the project's scripts", runner, script.folder)


def _selects(tree: Tree, folder: str, word: str) -> bool:
    """Whether this argument chooses tests or waits for edits, which a proof cannot have."""
    path = posixpath.normpath(posixpath.join(folder, word.strip("\"'")))
    is_path = "*" in word or any(f"{file}/".startswith(f"{path}/") for file in tree.files)
    return bool(re.fullmatch(r"(--)?watch\w*", word)) or (is_path and not word.startswith("-"))


def _manifests(tree: Tree, name: str) -> list[str]:
    """The folders that have one. A Cargo workspace speaks for its members."""
    folders = [posixpath.dirname(path) for path in tree.named(name)]
    return [""] if name == "Cargo.toml" and "[workspace]" in tree.text(name) else folders


def _plain_tests(tree: Tree) -> Iterator[Entry]:
    for name, (shell, runner, _) in _PLAIN.items():
        for folder in _manifests(tree, name):
            yield Entry("", _within(folder, shell), name, runner, folder)


def _usual_checks(tree: Tree) -> Iterator[Entry]:
    # Ruff can be set to rewrite files, and a check must leave the learner's alone.
    for key, tool, module in (("lint", "ruff", "ruff check --no-fix ."), ("types", "mypy", "mypy")):
        table = tree.table("pyproject.toml", rf"tool\.{tool}(?:\.\w+)?")
        if table or f"{tool}.toml" in tree.files:
            where = (
                " ." if tool == "mypy" and not re.search(r"(?m)^(files|packages)", table) else ""
            )
            yield Entry(key, _python(tree, "", module + where), f"the settings for {tool}")
    if "go.mod" in tree.files:
        yield Entry("vet", "go vet ./...", "go.mod")
    if "Cargo.toml" in tree.files:
        yield Entry("clippy", "cargo clippy --all-targets", "Cargo.toml")


def _installs(tree: Tree) -> Iterator[Entry]:
    for path in tree.named("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
        folder = posixpath.dirname(path)
        if not folder or not path.endswith("package.json"):
            locked = manager(tree, folder) == "npm" and tree.named("package-lock.json")
            shell = f"{manager_in(tree, folder)} {'ci' if locked else 'install'}"
            yield Entry("install", shell, path)
    tool = _python_tool(tree, "")
    if tool:
        yield Entry("install", "uv sync" if tool == "uv" else f"{tool} install", f"{tool}.lock")
    elif tree.files.intersection(("pyproject.toml", "setup.py", "requirements.txt")):
        extras = tree.table("pyproject.toml", r"project\.optional-dependencies")
        extra = "".join(
            f"[{name}]" for name in re.findall(r"(?m)^(tests?|testing|dev) *=", extras)[:1]
        )
        what = [f"-e {shlex.quote('.' + extra)}"] * bool(
            tree.files & {"pyproject.toml", "setup.py"}
        )
        what += [
            f"-r {shlex.quote(p)}" for p in tree.matching(r"requirements(.(dev|tests?))?\.txt")
        ]
        groups = re.findall(
            r"(?m)^(tests?|dev) *=", tree.table("pyproject.toml", "dependency-groups")
        )
        what += [f"--group {group}" for group in groups]
        yield Entry("install", f"python3 -m pip install {' '.join(what)}", "the Python packaging")
    for name, (_, _, shell) in _PLAIN.items():
        if name in tree.files:
            yield Entry("install", shell, name)
