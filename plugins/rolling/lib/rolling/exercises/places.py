"""Finds the words that tell where an exercise's work is, for one in which that is to be found."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from rolling import languages
from rolling.exercises.proof import Proof
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.recording.model import name_of
from rolling.text import counted, joined

HIDDEN = "…"
# A user would not write a word such as `add_tag` or `addTag`, as they might `total`.
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]")
# This matches a line that says what a test expected or got, in the words of the usual runners.
_SYMPTOM = re.compile(
    r"""
    ^\s* [\w.:]* (Error|Exception) \b
    | ^E \s
    | (?i: \b (expected|received|actual|got|want) \b [: ] )
    """,
    re.VERBOSE,
)
_QUOTED_COMMAND = re.compile(r"^`.*`(?= did not finish)")
_LINE_NUMBER = r"(:\d+)*"
_MOST_SYMPTOMS = 8


class Place:
    """The files and functions that an exercise's reference changes, and its deciding tests."""

    def __init__(self, repo: Codebase, proof: Proof) -> None:
        sources = [path for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE]
        patterns = []
        for path in [*sources, *proof.held]:
            patterns += _file_patterns(path)
        functions = [name_of(proof.function)] if proof.function else []
        for path in sources:
            functions += _functions_changed(repo, proof, path)
        tests: list[str] = []
        for check in proof.checks:
            named = " ".join([*check.deciding, *check.words])
            tests += filter(_IDENTIFIER.search, re.findall(r"\b[Tt]est\w+", named))
        # The change cannot pass without the new names that its tests use, so those are told.
        patterns += [_name_pattern(name) for name in functions if name not in proof.names]
        self._code_patterns = _compiled(patterns)
        self._test_patterns = _compiled(map(_name_pattern, tests))
        self._texts = proof.texts
        self._shells = [check.shell for check in proof.checks]

    def named_in(self, text: str) -> str:
        """Return the first words of a text that tell the place, or "" if none do."""
        for expected in self._texts:  # The tests want these word for word, whatever they name.
            text = text.replace(expected, "")
        for pattern in [*self._code_patterns, *self._test_patterns]:
            found = pattern.search(text)
            if found:
                return found[0].strip()
        return ""

    def hidden_in(self, outcome: Outcome) -> Outcome:
        """Return a check's outcome with its symptoms, and without its tests' names or traceback."""
        if outcome.ok:
            # A runner lists the tests that pass, and a linter may object to the bug's own line.
            outcome = replace(outcome, output="", already_failing=[])
        if outcome.role is not Role.TASK:
            return outcome
        command = self._without_arguments(outcome.command)
        note = outcome.note
        timed_out = outcome.status is Status.TIMED_OUT
        if timed_out:
            note = _QUOTED_COMMAND.sub("It", note)
        note = self.without_names(note)
        wanting = len(outcome.failed) + len(outcome.not_run)
        if wanting:
            note = joined(f"{counted(wanting, 'test')} did not pass. Names would tell where.", note)
        lines = outcome.output.split("\n")
        if outcome.failed or timed_out:
            lines = [line for line in lines if _SYMPTOM.search(line)][:_MOST_SYMPTOMS]
        return replace(
            outcome,
            output=self.without_names("\n".join(lines)),
            note=note,
            command=command,
            failed=[],
            not_run=[],
            already_failing=[],
        )

    def _without_arguments(self, line: str) -> str:
        """Return a check's command without its tests, which are often named after the function."""
        if line in self._shells:
            return self.without_names(line)
        shell = max((each for each in self._shells if each in line), key=len, default="")
        return f"{self.without_names(shell)} {HIDDEN}".lstrip()

    def without_names(self, text: str) -> str:
        """Return a text with an ellipsis for each file, function or test that tells the place."""
        return _hidden(self.without_code_names(text), self._test_patterns)

    def without_code_names(self, text: str) -> str:
        """Return a text with an ellipsis for each file or function that tells the place."""
        return _hidden(text, self._code_patterns)


def _compiled(patterns: Iterable[str]) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in dict.fromkeys(patterns)]


def _hidden(text: str, patterns: list[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub(HIDDEN, text)
    return text


def _file_patterns(path: str) -> list[str]:
    """Return patterns for a file's name with any folders and line, and for its module's name."""
    name = posixpath.basename(path)
    patterns = [rf"(?<![\w./-])([\w.-]*/)*{re.escape(name)}\b{_LINE_NUMBER}"]
    module, _ = posixpath.splitext(path)
    if "/" in module:
        patterns.append(rf"\b{re.escape(module.replace('/', '.'))}\b")
    return patterns


def _name_pattern(name: str) -> str:
    """Return a pattern for a function's name. An everyday word counts only where it is code."""
    word = rf"(?<!\w){re.escape(name)}(?!\w)"  # `\b` would not match after Ruby's `paid?`.
    if _IDENTIFIER.search(name):
        return word
    uses = [
        rf"{word}(?=\()",  # total(
        rf"(?<=[\w)\]&?{HIDDEN}][.#]){word}",  # cart.total
        rf"(?<=`){word}(?=[`'])",  # in Markdown, or in Ruby's traceback
        rf"(?<=<function ){word}",  # as pytest explains an assertion
        rf"(?<=\d, in ){word}|(?<=\d: in ){word}",  # in Python's traceback
        rf"(?<=  at ){word}",  # in Node's
    ]
    return "|".join(uses)


def _functions_changed(repo: Codebase, proof: Proof, path: str) -> list[str]:
    """Return the names of the functions in a file that the reference changes."""
    solved = trees.edited(repo, proof.tree, {path: proof.reference[path]})
    text = trees.text(repo, proof.reference[path])
    return names_around(path, text, trees.hunks(repo, proof.tree, solved, path))


def names_around(path: str, text: str, hunks: Iterable[range]) -> list[str]:
    """Return the name of the innermost definition around each hunk of a file that is in one."""
    spans = []
    for definition in languages.of(path).definitions(text):
        first_line = text.count("\n", 0, definition.start) + 1
        last_line = text.count("\n", 0, definition.end) + 1
        spans.append((definition.name, first_line, last_line))
    names = []
    for hunk in hunks:
        enclosing = [name for name, first, last in spans if first <= hunk.start <= last]
        names += enclosing[-1:]
    return names
