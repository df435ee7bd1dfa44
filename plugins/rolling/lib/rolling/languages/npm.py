"""The commands that a JavaScript project's manifests give."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from rolling.languages.project import ON_SERVICES, Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.scripts import Script, Step, in_folder, spelt

_TAKES_A_VALUE = re.compile(r"-[rc]|--(require|config|import|loader|file|project|root|dir|\w+File)")
_EXEC = {"npm": "npx --no-install", "pnpm": "pnpm exec"}


def guesses(project: Project, suffixes: tuple[str, ...]) -> Iterator[Guess]:
    found = _scripted(project)
    for folder in project.homes(list(found), suffixes):
        if folder in found:
            yield found[folder]
        elif not found and any("node:test" in project.text(test) for test in project.tests):
            yield Guess(Purpose.TEST, "test", "node --test", "the tests' imports", "node:test")
    yield from _installs(project)


def _installs(project: Project) -> Iterator[Guess]:
    """At the root, and wherever else there is a lockfile."""
    for path in project.named("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
        folder, scripts = posixpath.dirname(path), project.scripts
        if not folder or not path.endswith("package.json"):
            locked = scripts.manager(folder) == "npm" and project.named("package-lock.json")
            shell = f"{scripts.manager_in(folder)} {'ci' if locked else 'install'}"
            yield Guess(Purpose.OPERATION, "install", shell, path)


def _scripted(project: Project) -> dict[str, Guess]:
    """By folder, the test command that comes of its plainest test script."""
    found: dict[str, Guess] = {}
    scripts = [s for s in project.all_scripts() if re.match("test|unit", s.name)]
    for script in sorted(scripts, key=lambda s: (s.name != "test:unit", len(s.name))):
        for step in [] if ON_SERVICES.search(script.name) else project.scripts.steps(script.call):
            owner = step.script
            if owner and owner.folder == script.folder and (guess := _test(project, owner, step)):
                found.setdefault(script.folder, guess)
    return found


def _test(project: Project, script: Script, step: Step) -> Guess | None:
    """The script itself if paths can follow it, or else its runner without the script's paths."""
    words = step.words
    programs = {name: name for name in ("vitest", "jest", "mocha")} | {"ava": ""}
    if "--test" in words:
        programs |= {"node": "node:test", "tsx": "node:test"}
    at = next((at for at, word in enumerate(words) if posixpath.basename(word) in programs), None)
    if at is None:
        return None
    kept = words[: at + 1] + [
        word
        for before, word in zip(words[at:], words[at + 1 :])
        if _TAKES_A_VALUE.fullmatch(before) or not _selects(project, step.folder, word)
    ]
    runner = programs[posixpath.basename(words[at])]
    if runner == "vitest" and not {"run", "--run"} & set(kept):
        kept.insert(at + 1, "run")
    if kept == words and step.reached and len(project.scripts.steps(script.call)) == 1:
        shell = script.call + (" --" if script.tool == "npm" else "")
    else:
        start = next(index for index, word in enumerate(kept) if "=" not in word)
        if kept[start] not in ("node", "npx", script.tool):
            tool = project.scripts.manager(script.folder)
            kept[start:start] = _EXEC.get(tool, f"{tool} run").split()
        shell = in_folder(step.folder, spelt(kept))
    return Guess(Purpose.TEST, "test", shell, "the project's scripts", runner, step.folder)


def _selects(project: Project, folder: str, word: str) -> bool:
    """Whether this argument chooses tests or waits for edits, which a proof cannot have."""
    path = join_path(folder, word)
    is_path = "*" in word or any(f"{file}/".startswith(f"{path}/") for file in project.files)
    return bool(re.fullmatch(r"(--)?watch\w*", word)) or (is_path and not word.startswith("-"))
