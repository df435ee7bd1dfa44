"""Combines several kinds of evidence into one ranking."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

Scores = Mapping[str, float]


def combined(*weighted: tuple[float, Scores]) -> dict[str, float]:
    """Add up sets of scores, each scaled so that its best is worth the weight beside it."""
    totals: dict[str, float] = {}
    for weight, scores in weighted:
        highest = max(scores.values(), default=0)
        for name, score in scores.items():
            if score:
                totals[name] = totals.get(name, 0) + weight * score / highest
    return totals


def best(scores: Scores, most: int, least_share: float = 0) -> list[str]:
    """Return the names with the highest scores, if they have at least a share of the highest."""
    ranked = sorted(scores, key=lambda name: (-scores[name], name))[:most]
    return [name for name in ranked if scores[name] >= least_share * scores[ranked[0]]]


def by_rank(names: Iterable[str]) -> dict[str, float]:
    """Score names that are already in order, the best first."""
    return {name: 2 / (rank + 2) for rank, name in enumerate(names)}
