"""Finds the words that tell where an exercise's work is, for one in which that is to be found."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from rolling import languages
from rolling.exercises.proof import Proof
from rolling.exercises.running.judge import Outcome, Role
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.text import counted, joined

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
_LINE_NUMBER = r"(:\d+)*"
_MOST_SYMPTOMS = 8


class Place:
    """The files and functions that an exercise's reference changes, and its deciding tests."""

    def __init__(self, repo: Codebase, proof: Proof) -> None:
        sources = [path for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE]
        patterns = []
        for path in [*sources, *proof.held]:
            patterns += _file_patterns(path)
        names = []
        for path in sources:
            names += _functions_changed(repo, proof, path)
        for test in proof.deciding:
            names += filter(_IDENTIFIER.search, re.findall(r"\b[Tt]est\w+", test))
        # The change cannot pass without the new names that its tests use, so those are told.
        patterns += [_name_pattern(name) for name in names if name not in proof.names]
        self._patterns = [re.compile(pattern) for pattern in dict.fromkeys(patterns)]
        self._texts = proof.texts

    def named_in(self, text: str) -> str:
        """Return the first words of a text that tell the place, or "" if none do."""
        for expected in self._texts:  # The tests want these word for word, whatever they name.
            text = text.replace(expected, "")
        for pattern in self._patterns:
            found = pattern.search(text)
            if found:
                return found[0].strip()
        return ""

    def hidden_in(self, outcome: Outcome) -> Outcome:
        """Return a check's outcome with its symptoms, and without its tests' names or traceback."""
        if outcome.role is not Role.TASK:
            return outcome
        note = self.without_names(outcome.note)
        wanting = len(outcome.failed) + len(outcome.not_run)
        if wanting:
            note = joined(f"{counted(wanting, 'test')} did not pass. Names would tell where.", note)
        lines = outcome.output.split("\n")
        if outcome.failed:
            lines = [line for line in lines if _SYMPTOM.search(line)][:_MOST_SYMPTOMS]
        return replace(
            outcome,
            output=self.without_names("\n".join(lines)),
            note=note,
            command=self.without_names(outcome.command),
            failed=[],
            not_run=[],
            already_failing=[self.without_names(test) for test in outcome.already_failing],
        )

    def without_names(self, text: str) -> str:
        """Return a text with an ellipsis for each word that tells the place."""
        for pattern in self._patterns:
            text = pattern.sub("…", text)
        return text


def _file_patterns(path: str) -> list[str]:
    """Return patterns for a file's name with any folders and line, and for its module's name."""
    name = posixpath.basename(path)
    patterns = [rf"(?<![\w./-])([\w.-]*/)*{re.escape(name)}\b{_LINE_NUMBER}"]
    module, _ = posixpath.splitext(path)
    if "/" in module:
        patterns.append(rf"\b{re.escape(module.replace('/', '.'))}\b[\w.]*")
    return patterns


def _name_pattern(name: str) -> str:
    """Return a pattern for a function's name. An everyday word counts only where it is code."""
    word = re.escape(name)
    if _IDENTIFIER.search(name):
        return rf"\b{word}\b"
    return rf"\b{word}(?=\()|(?<=\w[.#]){word}\b|(?<=`){word}(?=`)"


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
