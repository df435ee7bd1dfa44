"""The commands that might run each suite, with what the project says that it runs put first."""

import posixpath
import re
import shutil
from collections.abc import Iterator

from rolling.authoring.draft.tree import Tree
from rolling.languages import TOOLCHAIN, running
from rolling.languages.project import ON_SERVICES, Guess, Purpose
from rolling.languages.protocols import Language
from rolling.languages.results import Command
from rolling.paths import join_path
from rolling.shell.scripts import Step, spelt

_CI = r"\.github/workflows/[^/]*|\.(gitlab-ci|travis)\.yml|\.circleci/config\.yml"
_GUIDES = r"(\.github/|docs/)?(readme|contributing|hacking|develop\w*)(\.\w+)?"
_SETTING = r"-[cIr]|--(ds|settings|config\w*|require|bootstrap)"


def rivals(tree: Tree, usual: dict[Language, list[Guess]]) -> list[list[Guess]]:
    """For each suite, the likeliest first. A language's own form of a command is the plainer."""
    spelt_out, found = list(_documented(tree)), []
    for language, guesses in usual.items():
        names = {runner.name for runner in language.runners}
        suites: dict[tuple[str, str], list[Guess]] = {}
        for guess in (guess for guess in guesses if guess.purpose is Purpose.TEST):
            suites.setdefault((guess.root, guess.key), []).append(guess)
        claimed = {guess.runner for guess in guesses}
        for (root, key), own in suites.items():
            runners = {guess.runner for guess in own} | (
                names - claimed if key == "test" else set()
            )
            said = [guess for guess in spelt_out if not root and guess.runner in runners]
            order = [guess.runner for guess in said] + [guess.runner for guess in own]
            by_shell: dict[str, Guess] = {}
            for guess in sorted(own + said, key=lambda guess: order.index(guess.runner)):
                guess.key = key
                by_shell.setdefault(guess.shell, guess)
            found.append(list(by_shell.values()))
    return found


def _documented(tree: Tree) -> Iterator[Guess]:
    """The plain calls of a known runner in CI, in `make test` and in the guides, in that order."""
    lines = {
        path: re.findall(r"(?m)^[ \t]*(?:- )?(?:(?:run|script|command): +)?(.+)", tree.text(path))
        for path in tree.matching(_CI)
    }
    scripts = (s for s in tree.scripts.at("") if s.name in ("test", "tests", "check"))
    lines["the project's scripts"] = [script.call for script in scripts]
    for path in tree.matching(_GUIDES):
        blocks = re.findall(r"(?m)^```.*\n((?s:.*?))^```|^(?: {2,}|\t|\$ )(.+)", tree.text(path))
        lines[path] = [line for block in blocks for line in "".join(block).split("\n")]
    for origin, found in lines.items():
        for line in dict.fromkeys(line.strip().removeprefix("$ ") for line in found):
            if (
                len(line) < 200
                and re.search(r"test|spec|\wunit", line)
                and not ON_SERVICES.search(line)
            ):
                for step in tree.scripts.steps(line):
                    yield from _as_guess(tree, step, origin)


def _as_guess(tree: Tree, step: Step, origin: str) -> Iterator[Guess]:
    """Without its own choice of tests, so that files can follow it."""
    start = next((at for at, word in enumerate(step.words) if "=" not in word), None)
    if start is None or step.folder or "$" in step.text:
        return
    words = step.words[: start + 1]
    if words[-1] == "python" and shutil.which("python3"):
        words[-1] = "python3"

    def runner(words: list[str]) -> str:
        return running.detect(tree.root, Command(spelt(words))) or ""

    # A line of prose or of YAML is no command, and a container or a remote shell is elsewhere.
    if not (re.fullmatch(TOOLCHAIN.launchers, words[-1]) or runner(step.words[start : start + 1])):
        return
    for before, word in zip(step.words[start:], step.words[start + 1 :]):
        # Once the runner is named, only what finds its settings is kept.
        setting = re.fullmatch(_SETTING, before) or re.fullmatch(_SETTING, word.split("=")[0])
        if setting or not runner(words):
            words.append(word)
    scripts = [word for word in words if posixpath.splitext(word)[1] in (".py", ".sh")]
    if runner(words) and tree.files.issuperset(map(join_path, scripts)):
        yield Guess(Purpose.TEST, "test", spelt(words), origin, runner(words))
