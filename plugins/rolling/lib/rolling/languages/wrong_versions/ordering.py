"""Ordering alterations so that the first few, which are all that get run, tell the most."""

from __future__ import annotations

from rolling.languages.wrong_versions.model import Alteration
from rolling.languages.wrong_versions.original import Original

# What an alteration loses of its worth, for each one like it that comes earlier.
_SAME_LINE = 2.0
_NEARBY = 0.75
_SAME_DEFECT = 0.5
_PARTS = 6  # two places are near each other if they are within this fraction of the body


def most_telling_first(original: Original, alterations: list[Alteration]) -> list[Alteration]:
    """Return the alterations by their worth, but spread over the function and over the defects."""
    body_start, body_end = original.function.body
    near = (body_end - body_start) / _PARTS
    in_file_order = sorted(alterations, key=lambda each: each.position)
    scores = {each: float(each.worth) for each in in_file_order}
    lines = {each: original.line_start(each.position) for each in in_file_order}

    ordered = []
    while scores:
        best = max(scores, key=scores.__getitem__)
        ordered.append(best)
        del scores[best]
        for other in scores:
            if lines[other] == lines[best]:
                scores[other] -= _SAME_LINE
            elif abs(other.position - best.position) < near:
                scores[other] -= _NEARBY
            if other.defect == best.defect:
                scores[other] -= _SAME_DEFECT
    return ordered
