"""What the steps of a lesson's flow say about the commits and functions that would teach it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from rolling.exercises.candidates.functions import definitions
from rolling.exercises.candidates.scoring import Candidate
from rolling.git.history import Contents
from rolling.recording.model import path_of


class Steps:
    """The functions of one flow, as they are today."""

    def __init__(self, contents: Contents, depths: Mapping[str, int]) -> None:
        """`depths` has each step's depth, in the order of the calls."""
        self._contents = contents
        self._depths = depths
        self.paths = {path_of(step) for step in depths}

    def lines_written_by(self, change: Candidate) -> int:
        """Count the lines of the steps that a commit wrote, and that still stand.

        This is the part of each function's history that could be undone. Unlike `git log -L`, it
        needs no walk of its own for each function, and no file that a partial clone lacks.
        """
        count = 0
        for path in self.paths.intersection(change.standing):
            in_steps, elsewhere = self._lines[path]
            # A line that the rest of the file has too may have been written there.
            count += len(change.standing[path] & (in_steps - elsewhere))
        return count

    @cached_property
    def inner(self) -> list[str]:
        """The steps that call another, besides the entry. The rest are helpers."""
        steps = list(self._depths)
        pairs = zip(steps[1:], steps[2:])
        return [step for step, following in pairs if self._depths[following] > self._depths[step]]

    @cached_property
    def _lines(self) -> dict[str, tuple[set[str], set[str]]]:
        """For each file, the lines that are in a step and the lines that are outside any."""
        present = [path for path in self.paths if path in self._contents.files]
        texts = self._contents.texts(present)
        return {path: self._divide(path, texts.get(path, "")) for path in self.paths}

    def _divide(self, path: str, text: str) -> tuple[set[str], set[str]]:
        inside = []
        outside = []
        position = 0
        for definition in definitions(path, text):
            is_step = f"{path}#{definition.symbol}" in self._depths
            if is_step and definition.start >= position:
                outside.append(text[position : definition.start])
                inside.append(text[definition.start : definition.end])
                position = definition.end
        outside.append(text[position:])
        return _stripped_lines(inside), _stripped_lines(outside)


def _stripped_lines(texts: list[str]) -> set[str]:
    return {line.strip() for line in "\n".join(texts).split("\n")}
