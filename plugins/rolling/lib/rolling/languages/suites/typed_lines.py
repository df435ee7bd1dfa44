"""Builds complete test commands from the shell blocks in a guide or a CI file."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from rolling.languages import TOOLCHAIN
from rolling.languages.project import Project
from rolling.languages.services import is_never_run
from rolling.languages.suites import risks
from rolling.languages.suites.ci import Block
from rolling.paths import join_path
from rolling.shell.scripts import in_folder, join_words

# Part of the name of a variable that may say where the tests keep their data.
ABOUT_DATA = r"DB|DATA|SETTINGS|ENV|UR[LI]|HOST|CONFIG|DIR|FILE|STOR|SQL|REDIS|^PG|TEST|MODE"
# The name of a variable that only CI has a use for.
_ONLY_FOR_CI = re.compile(r"^CI$|COLOR|TOKEN|_VERSION$|^(GITHUB|RUNNER|PIP|UV)_")
# What GitHub and GitLab call the root of the checkout.
_CI_CHECKOUT = re.compile(r"\$\{\{ *github\.workspace *\}\}|\$CI_PROJECT_DIR")

# What a test command may begin with, besides a language's own launchers.
_PROGRAMS = (
    r"make|just|task|mise|tox|nox|hatch|poe|invoke|composer|rake|npm|npx|pnpm|yarn|bun|uv|poetry"
    r"|pdm|pipenv|coverage|env|dotenv|cross-env|direnv|sh|bash|xvfb-run|docker(-compose)?|podman"
    r"|go|gotestsum|cargo|mvn|gradle|mix|py\.?test|django-admin|rspec|rails|phpunit|jest|vitest"
    r"|mocha"
    r"|[\w.-]+/[\w./-]+"  # any program that is given by its path
)
_LONGEST_COMMAND = 400  # characters
# A small English word, or the end of a sentence.
_PROSE = re.compile(r"\s(is|are|the|to|for|with|will|you|we|in|of)\s|[a-z][.,:]$")
_QUOTED_OR_TEMPLATE = re.compile(r"""\$\{\{.*?\}\}|"[^"]*"|'[^']*'""")  # ${{ matrix.os }}
_LEADING_CD = re.compile(r"^\(?(cd \S+ && )?")

_CONTINUATION = re.compile(r"\s*\\\n\s*")  # a backslash at the end of a line
_COMMENT = re.compile(r"\s+#.*")
_ASSIGNMENT = re.compile(r"\w+=")
_CHANGES_FOLDER = re.compile(r"cd ([\w./-]+)")
_SETS_VARIABLES = re.compile(r"(source|\.) [\w./-]+|set [-+]a|export \w+=.*")
_BUILDS = re.compile(r"(make|just|npm run|(pnpm|yarn)( run)?) (build|compile|generate)")
_MAY_RUN_TESTS = re.compile(r"test|spec|\wunit|\b[tn]ox\b|mocha|jest|mvn|gradle")
_REDIRECTION = re.compile(r"\s+(2>&1|\|\||[|>]).*")  # where CI sends the output: `| tee log`
_FOLDER_PATH = re.compile(r"/?\w[\w/-]*/[\w-]*")  # tests/unit, with a slash and no suffix
_PYTHON = re.compile(r"(^|&& |=\S* )python ")  # as the program, and not as an argument
# tox or nox, unless it is told to run the one everyday session, as in `tox -e py312`.
_OTHER_SESSIONS = re.compile(r"\b[tn]ox\b(?!.* (-e|-s|--session)[ =]?(py[\d.]*|tests?|unit)( |$))")
# Words that pick out a few tests, as a guide's example does.
_EXAMPLE = re.compile(
    r"\s(-k|-t|-run|-g|--grep|--filter|--tests|--testNamePattern)[ =]"
    r"""(?!["']?not\b)"""  # -k "not slow" leaves most in, so it stays
    r"""("[^"]*"|'[^']*'|\S+)"""
    r"|\s-Dtest=\S+"
    r"|\s(<[^>]*>|\[[^\]]*\])"  # <file> or [options]
    r"|\s\S*(::|path/to)\S*"
    r"|\s[\w./]*[./]test_[\w.]+"  # tests/test_cart.py
    r"|\s[\w./-]+([._](test|spec)|Test)\.\w+(:\d+)?(?!\S)"  # spec/cart_spec.rb:12
)


class TypedCommand(NamedTuple):
    """A test command that was made of a line in a guide or a CI file."""

    shell: str
    is_example: bool  # the line selected a few tests, by arguments that we removed


def test_commands(project: Project, block: Block) -> Iterator[TypedCommand]:
    """Yield each line that may run tests, with the lines above it that prepare for it."""
    folder = join_path(block.folder)
    preparation = []
    for line in map(without_installs, logical_lines(block)):
        cd = _CHANGES_FOLDER.fullmatch(line)
        if cd:
            destination = join_path(folder, cd[1])
            # A folder that is not in the project is the clone itself, as after `git clone`.
            folder = destination if _is_folder(project, destination) else ""
        elif _prepares(line):
            preparation.append(line)
        elif _MAY_RUN_TESTS.search(line):
            command = _for_whole_suite(project, folder, line)
            if command:
                last_step = _with_variables(block, for_this_machine(command.shell))
                shell = in_folder(folder, " && ".join([*preparation, last_step]))
                yield TypedCommand(shell, command.is_example)


def logical_lines(block: Block) -> Iterator[str]:
    """Yield each logical line, without its prompt or its comment."""
    text = _CONTINUATION.sub(" ", "\n".join(block.lines))
    for typed in text.split("\n"):
        yield _COMMENT.sub("", typed.strip().removeprefix("$ "))


def without_installs(line: str) -> str:
    """Return a line without any step that installs."""
    return " && ".join(step for step in line.split(" && ") if not risks.INSTALLS.search(step))


def _prepares(line: str) -> bool:
    """Say whether later lines need this one. Activating an environment is left to the user."""
    if _SETS_VARIABLES.fullmatch(line) and "activate" not in line:
        return True
    return bool(_BUILDS.fullmatch(line))


def _for_whole_suite(project: Project, folder: str, line: str) -> TypedCommand | None:
    """Return the line without its test filters, or None if it does not run the unit tests."""
    widened = _EXAMPLE.sub("", line)
    shell = _REDIRECTION.sub("", widened)
    if not _is_command(shell) or _is_another_suite(project, shell):
        return None
    made_up = _made_up_paths(project, folder, shell)
    if made_up and "=" not in shell:
        return None  # it shows the project's users how to test code of their own
    for path in made_up:
        shell = shell.replace(f" {path}", "")
    return TypedCommand(shell, is_example=widened != line or bool(made_up))


def _made_up_paths(project: Project, folder: str, line: str) -> list[str]:
    """Return the arguments that look like paths, and name nothing in the project."""
    if re.search(r"\bcd |&&", line):
        return []
    words = [word for word in line.split() if not _ASSIGNMENT.match(word)]
    made_up = []
    for previous, word in zip(words, words[1:]):
        is_path = _FOLDER_PATH.fullmatch(word) and not word.startswith("vendor/")
        if is_path and not previous.startswith("-"):
            path = join_path(folder, word)
            if path not in project.files and not _is_folder(project, path):
                made_up.append(word)
    return made_up


def _is_folder(project: Project, path: str) -> bool:
    return any(file.startswith(f"{path}/") for file in project.files)


def _is_command(line: str) -> bool:
    """Tell shell from prose, and from the other text that guides put in code blocks."""
    unquoted = _QUOTED_OR_TEMPLATE.sub("x", line)
    if len(line) > _LONGEST_COMMAND or _PROSE.search(unquoted) or re.search("[<>`\"']", unquoted):
        return False
    for word in _LEADING_CD.sub("", unquoted).split():
        if "=" not in word and word != "export":
            # The first such word is the program, or the `&&` after an `export`.
            return bool(re.fullmatch(f"{_PROGRAMS}|&&|{TOOLCHAIN.launchers}", word))
    return False


def _is_another_suite(project: Project, line: str) -> bool:
    """Say whether it is for the end-to-end tests, or for more than the everyday ones."""
    if _OTHER_SESSIONS.search(line):
        return True
    words = line.split()
    for previous, word in zip(words, words[1:]):
        is_path = "/" in word and not word.startswith("-") and not previous.startswith("--")
        # The word may be a folder, so this asks about a file inside it.
        if is_path and is_never_run(join_path(word, "x"), None):
            return True
    return risks.names_a_service(project, line)


def for_this_machine(line: str) -> str:
    """Replace `python` with `python3`, if only that is installed."""
    if shutil.which("python3") and not shutil.which("python"):
        return _PYTHON.sub(r"\1python3 ", line)
    return line


def _with_variables(block: Block, line: str) -> str:
    """Put a CI step's variables before its line. Those that only CI has a use for are left out."""
    assignments = []
    for name, ci_value in block.variables.items():
        value = _CI_CHECKOUT.sub("$PWD", ci_value)
        is_filled_in_by_ci = "${{" in value
        if _ONLY_FOR_CI.search(name) or (is_filled_in_by_ci and not re.search(ABOUT_DATA, name)):
            continue
        assignments.append(join_words([f"{name}={value}"]))
    if not assignments:
        return line
    if "&&" in line or ";" in line or line.startswith("("):
        return f"export {' '.join(assignments)} && {line}"
    return " ".join([*assignments, line])
