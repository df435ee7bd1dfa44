"""The lines that a project's guides and CI give for running its tests."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator

from rolling.languages import TOOLCHAIN
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.services import is_never_run
from rolling.languages.suites import ci, risks
from rolling.languages.suites.ci import Block
from rolling.paths import join_path
from rolling.shell.scripts import in_folder, spelt

# In the name of a variable that may say where the tests keep their data.
ABOUT_DATA = r"DB|DATA|SETTINGS|ENV|UR[LI]|HOST|CONFIG|DIR|FILE|STOR|SQL|REDIS|^PG|TEST|MODE"

_CI = r"\.github/workflows/[^/]*\.ya?ml|\.(gitlab-ci|travis)\.yml|\.circleci/config\.yml"
_GUIDES = r"(\.github/|docs?/)?(contributing|hacking|develop\w*)(\.(md|rst|txt|adoc))?|testing\.md"
_README = r"(\.github/|docs?/)?readme(\.\w+)?"
_FOR_DEVELOPERS = re.compile("test|develop|contribut|hack", re.I)
_ONLY_FOR_CI = re.compile(r"^CI$|COLOR|TOKEN|_VERSION$|^(GITHUB|RUNNER|PIP|UV)_")
_PROGRAMS = (
    r"make|just|task|mise|tox|nox|hatch|poe|invoke|composer|rake|npm|npx|pnpm|yarn|bun|uv|poetry"
    r"|pdm|pipenv|coverage|env|dotenv|cross-env|direnv|sh|bash|xvfb-run|docker(-compose)?|podman"
    r"|go|gotestsum|cargo|mvn|gradle|mix|py\.?test|django-admin|rspec|rails|phpunit|jest|vitest"
    r"|mocha|[\w.-]+/[\w./-]+"
)
_PROSE = re.compile(r"\s(is|are|the|to|for|with|will|you|we|in|of)\s|[a-z][.,:]$")
_ONLY_BUILDS = re.compile(r"\b(mvn|gradle)w? (?!.*([tT]est|verify|check))")
_OTHER_SESSIONS = re.compile(r"\b[tn]ox\b(?!.* (-e|-s|--session)[ =]?(py[\d.]*|tests?|unit)( |$))")
_PREPARES = re.compile(r"(source|\.) [\w./-]+|set [-+]a|export \w+=.*")
_BUILDS = re.compile(r"(make|just|npm run|(pnpm|yarn)( run)?) (build|compile|generate)")
# Words that pick out a few tests, as a guide's example does.
_EXAMPLE = re.compile(
    r"""\s(-k|-t|-run|-g|--grep|--filter|--tests|--testNamePattern)[ =](?!["']?not\b)"""
    r"""("[^"]*"|'[^']*'|\S+)|\s-Dtest=\S+|\s(<[^>]*>|\[[^\]]*\])|\s\S*(::|path/to)\S*"""
    r"""|\s[\w./]*[./]test_[\w.]+|\s[\w./-]+([._](test|spec)|Test)\.\w+(:\d+)?(?!\S)"""
)


def in_guides(project: Project) -> list[Guess]:
    """Return what is written for contributors, the contributing guide's lines first."""
    found = []
    for path in project.matching(_GUIDES) + project.matching(_README):
        sections = _sections(project.text(path))
        if re.fullmatch(_README, path, re.I):
            sections = [one for one in sections if _FOR_DEVELOPERS.search(one.split("\n")[0])]
        found += _in_text(project, path, "\n".join(sections))
    return found


def in_ci(project: Project) -> list[Guess]:
    found = []
    for path in sorted(project.matching(_CI), key=_workflow_order):
        found += _best_first(project, path, list(ci.blocks(project.text(path))))
    return found


def in_readme(project: Project) -> list[Guess]:
    """Return the lines in pages that may be meant for the project's users."""
    found = []
    for path in project.matching(_README):
        found += _in_text(project, path, project.text(path))
    for path in project.matching(r"docs?/test(s|ing)\.(md|rst)"):
        lines = _in_text(project, path, project.text(path))
        found += [guess for guess in lines if re.search(rf"({ABOUT_DATA})\w*=", guess.shell)]
    return found


def _workflow_order(path: str) -> int:
    name = path.rpartition("/")[2]
    if re.search("cover|nightly|release|publish|deploy|bench|fuzz", name):
        return 2
    return 0 if re.search(r"test|\bci\b|main", name) else 1


def _sections(text: str) -> list[str]:
    """Split a guide before each heading. A comment in a block of code is no heading."""
    sections, fenced = [""], False
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""]):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced and (re.match("#+ ", line) or re.fullmatch(r"[=~^-]{3,}", following)):
            sections.append("")
        sections[-1] += line + "\n"
    return sections


def _in_text(project: Project, origin: str, text: str) -> list[Guess]:
    code = re.findall(r"(?m)^[ \t]*```.*\n((?s:.*?))^[ \t]*```|((?:^(?: {2,}|\t|\$ ).+\n?)+)", text)
    blocks = [Block("".join(block).split("\n")) for block in code]
    blocks += [Block([span]) for span in re.findall(r"`([^`\n]+)`", text) if " " in span]
    # A build that tests on the way, such as `mvn package`, is in a guide for another purpose.
    found = _best_first(project, origin, blocks)
    return [guess for guess in found if not _ONLY_BUILDS.search(guess.shell)]


def _best_first(project: Project, origin: str, blocks: list[Block]) -> list[Guess]:
    """Within one file, put lines that can be run before the others, and examples last."""
    ranked = []
    for block in blocks:
        for shell, is_example in _test_lines(project, block):
            withheld = _objection_to(block, shell) or risks.objection(project, shell)
            guess = Guess(Purpose.TEST, "test", shell, origin, withheld=withheld)
            ranked.append(((is_example, bool(withheld)), guess))
    ranked.sort(key=lambda pair: pair[0])
    return [guess for _, guess in ranked]


def _objection_to(block: Block, shell: str) -> str:
    unknown = set(re.findall(r"\$\{?([A-Za-z_]\w*|\{)", shell)) - {"PWD", "HOME", "PATH"}
    if unknown:
        return "it takes values that are not given there"
    if block.replaces_settings:
        return "CI first replaces the settings that it reads"
    if block.has_services and block.variables:
        return "it may need a real service"
    return ""


def _test_lines(project: Project, block: Block) -> Iterator[tuple[str, bool]]:
    """Yield each line that may run tests, with the lines above it that prepare for it."""
    folder, before = join_path(block.folder), list[str]()
    for typed in re.sub(r"\s*\\\n\s*", " ", "\n".join(block.lines)).split("\n"):
        line = re.sub(r"\s+#.*", "", typed.strip().removeprefix("$ "))
        parts = [part for part in line.split(" && ") if not risks.INSTALLS.search(part)]
        line = " && ".join(parts)
        if re.fullmatch(r"cd [\w./-]+", line):
            place = join_path(folder, line[3:])
            folder = place if _is_folder(project, place) else ""  # as after `git clone`
        elif (_PREPARES.fullmatch(line) and "activate" not in line) or _BUILDS.fullmatch(line):
            before.append(line)
        elif re.search(r"test|spec|\wunit|\b[tn]ox\b|mocha|jest|mvn|gradle", line):
            whole = _EXAMPLE.sub("", line)
            is_example = whole != line
            whole = re.sub(r"\s+(2>&1|\|\||[|>]).*", "", whole)  # where CI sends the output
            if not _is_command(whole) or _is_another_suite(project, whole):
                continue
            made_up = _made_up_paths(project, folder, whole)
            if made_up and "=" not in whole:
                continue  # it shows the project's users how to test code of their own
            for word in made_up:
                whole, is_example = whole.replace(f" {word}", ""), True
            shell = " && ".join([*before, _with_variables(block, _for_this_machine(whole))])
            yield in_folder(folder, shell), is_example


def _made_up_paths(project: Project, folder: str, line: str) -> list[str]:
    """Return the arguments that look like paths, and name nothing in the project."""
    if re.search(r"\bcd |&&", line):
        return []
    words = [word for word in line.split() if not re.match(r"\w+=", word)]
    found = []
    for before, word in zip(words, words[1:]):
        is_path = re.fullmatch(r"/?\w[\w/-]*/[\w-]*", word) and not word.startswith("vendor/")
        if is_path and not before.startswith("-"):
            path = join_path(folder, word)
            if path not in project.files and not _is_folder(project, path):
                found.append(word)
    return found


def _is_folder(project: Project, path: str) -> bool:
    return any(file.startswith(f"{path}/") for file in project.files)


def _is_command(line: str) -> bool:
    """Tell shell from prose, and from the other text that guides put in code blocks."""
    unquoted = re.sub(r"""\$\{\{.*?\}\}|"[^"]*"|'[^']*'""", "x", line)
    if len(line) > 400 or _PROSE.search(unquoted) or re.search("[<>`\"']", unquoted):
        return False
    words = re.sub(r"^\(?(cd \S+ && )?", "", unquoted).split()
    program = next((word for word in words if "=" not in word and word != "export"), "")
    return bool(re.fullmatch(f"{_PROGRAMS}|&&|{TOOLCHAIN.launchers}", program))


def _is_another_suite(project: Project, line: str) -> bool:
    """Say whether it is for the end-to-end tests, or for more than the everyday ones."""
    if _OTHER_SESSIONS.search(line):
        return True
    words = line.split()
    for before, word in zip(words, words[1:]):
        is_path = "/" in word and not word.startswith("-") and not before.startswith("--")
        if is_path and is_never_run(join_path(word, "x"), None):
            return True
    return risks.names_a_service(project, line)


def _for_this_machine(line: str) -> str:
    if shutil.which("python3") and not shutil.which("python"):
        return re.sub(r"(^|&& |=\S* )python ", r"\1python3 ", line)
    return line


def _with_variables(block: Block, line: str) -> str:
    """Put a CI step's variables before its line. Those that only CI has a use for are left out."""
    assignments = []
    for name, value in block.variables.items():
        value = re.sub(r"\$\{\{ *github\.workspace *\}\}|\$CI_PROJECT_DIR", "$PWD", value)
        filled_in = "${{" in value
        if not _ONLY_FOR_CI.search(name) and (not filled_in or re.search(ABOUT_DATA, name)):
            assignments.append(spelt([f"{name}={value}"]))
    if not assignments:
        return line
    if re.search("&&|;|^\\(", line):
        return f"export {' '.join(assignments)} && {line}"
    return " ".join([*assignments, line])
