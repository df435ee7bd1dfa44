"""The lines that a project's guides and CI give for running its tests."""

from __future__ import annotations

import posixpath
import re

from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.suites import ci, risks, typed_lines
from rolling.languages.suites.ci import Block

# Patterns for whole paths.
_GUIDES = r"(\.github/|docs?/)?(contributing|hacking|develop\w*)(\.(md|rst|txt|adoc))?|testing\.md"
_README = r"(\.github/|docs?/)?readme(\.\w+)?"
_TESTING_PAGES = r"docs?/test(s|ing)\.(md|rst)"

# Words in the name of a CI file.
_MAIN_WORKFLOW = re.compile(r"test|\bci\b|main")
_OCCASIONAL_WORKFLOW = re.compile("cover|nightly|release|publish|deploy|bench|fuzz")

_FOR_DEVELOPERS = re.compile("test|develop|contribut|hack", re.I)  # in a heading
_MARKDOWN_HEADING = re.compile("#+ ")
_UNDERLINE = re.compile(r"[=~^-]{3,}")
_CODE_BLOCK = re.compile(
    r"(?m)^[ \t]*```.*\n((?s:.*?))^[ \t]*```"  # between fences
    r"|((?:^(?: {2,}|\t|\$ ).+\n?)+)"  # or lines that are indented, or follow a `$ ` prompt
)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")

# A call of Maven or Gradle with no goal that is about tests.
_ONLY_BUILDS = re.compile(r"\b(mvn|gradle)w? (?!.*([tT]est|verify|check))")
# `$NAME` or `${NAME}`, where the group is the name. For CI's `${{ ... }}` it is a brace.
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*|\{)")
_ALWAYS_SET = {"PWD", "HOME", "PATH"}
_SETS_DATA_VARIABLE = re.compile(rf"({typed_lines.ABOUT_DATA})\w*=")


def in_guides(project: Project) -> list[Guess]:
    """Return what is written for contributors, the contributing guide's lines first."""
    guesses = []
    for path in project.matching(_GUIDES) + project.matching(_README):
        sections = _sections(project.text(path))
        if re.fullmatch(_README, path, re.I):
            sections = [section for section in sections if _is_for_developers(section)]
        guesses += _in_text(project, path, "\n".join(sections))
    return guesses


def in_ci(project: Project) -> list[Guess]:
    """Return what CI runs, the main workflow's lines first."""
    guesses = []
    for path in sorted(project.matching(ci.FILES), key=_workflow_order):
        guesses += _best_first(project, path, list(ci.blocks(project.text(path))))
    return guesses


def in_readme(project: Project) -> list[Guess]:
    """Return the lines in pages that may be meant for the project's users."""
    guesses = []
    for path in project.matching(_README):
        guesses += _in_text(project, path, project.text(path))
    for path in project.matching(_TESTING_PAGES):
        on_page = _in_text(project, path, project.text(path))
        guesses += [guess for guess in on_page if _SETS_DATA_VARIABLE.search(guess.shell)]
    return guesses


def _workflow_order(path: str) -> int:
    """Return a key that sorts main workflows first, and occasional ones last."""
    name = posixpath.basename(path)
    if _OCCASIONAL_WORKFLOW.search(name):
        return 2
    return 0 if _MAIN_WORKFLOW.search(name) else 1


def _sections(text: str) -> list[str]:
    """Split a guide before each heading. A comment in a block of code is no heading."""
    sections = [""]
    in_fence = False
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""]):
        if line.lstrip().startswith("```"):
            in_fence = not in_fence
        elif not in_fence and (_MARKDOWN_HEADING.match(line) or _UNDERLINE.fullmatch(following)):
            sections.append("")
        sections[-1] += line + "\n"
    return sections


def _is_for_developers(section: str) -> bool:
    heading, _, _ = section.partition("\n")
    return bool(_FOR_DEVELOPERS.search(heading))


def _in_text(project: Project, origin: str, text: str) -> list[Guess]:
    """Return the test commands in a page's blocks and spans of code."""
    blocks = []
    for fenced, indented in _CODE_BLOCK.findall(text):
        code = fenced or indented
        blocks.append(Block(code.split("\n")))
    blocks += [Block([span]) for span in _CODE_SPAN.findall(text) if " " in span]
    guesses = _best_first(project, origin, blocks)
    # A build that tests on the way, such as `mvn package`, is in a guide for another purpose.
    return [guess for guess in guesses if not _ONLY_BUILDS.search(guess.shell)]


def _best_first(project: Project, origin: str, blocks: list[Block]) -> list[Guess]:
    """Return one file's test commands: examples last, and otherwise those that can be run first."""
    for_whole_suites: list[Guess] = []
    examples: list[Guess] = []
    for block in blocks:
        for shell, is_example in typed_lines.test_commands(project, block):
            withheld = _objection_to(block, shell) or risks.objection(project, shell)
            guess = Guess(Purpose.TEST, "test", shell, origin, withheld=withheld)
            if is_example:
                examples.append(guess)
            else:
                for_whole_suites.append(guess)
    return _withheld_last(for_whole_suites) + _withheld_last(examples)


def _withheld_last(guesses: list[Guess]) -> list[Guess]:
    return sorted(guesses, key=lambda guess: bool(guess.withheld))


def _objection_to(block: Block, shell: str) -> str:
    """Return why a command cannot be run without the rest of its block, or "" if it can."""
    unknown_variables = set(_VARIABLE.findall(shell)) - _ALWAYS_SET
    if unknown_variables:
        return "it takes values that are not given there"
    if block.replaces_settings:
        return "CI first replaces the settings that it reads"
    if block.has_services and block.variables:
        return "it may need a real service"
    return ""
