"""Says how strict an exercise's checks are, and what a pass leaves open."""

from __future__ import annotations

from typing import Any

from rolling.exercises.proof import Proof, Strength
from rolling.text import as_code, counted, joined

_MOST_UNCALLED = 8
# Nearly any test catches an empty body, so only the small mistakes show that tests are strict.
_FEWEST_TELLING = 3


def data(proof: Proof | None) -> dict[str, Any]:
    """Return the `strength` of a reply's JSON."""
    strength = proof.strength if proof else Strength()
    return {"tried": strength.tried, "caught": strength.caught}


def sentence(strength: Strength) -> str:
    """Say what a pass will be worth, and nothing of what the wrong versions were."""
    mistakes = counted(strength.tried, "deliberate mistake")
    said = f"Its tests caught {strength.caught} of {mistakes}"
    if strength.is_low:
        return f"{said}. They are weak, so a pass will prove little and the review counts for more."
    if strength.caught < strength.tried:
        return f"{said}, so a pass can hide a bug. The review looks for those."
    if strength.small < _FEWEST_TELLING:
        return f"{said}, too few to say what a pass is worth. The review reads for details."
    return f"{said}, so a pass is good evidence."


def left_open(unchecked: list[str], uncalled: list[str]) -> str:
    """Give a reviewer the leads that a pass does not settle."""
    parts = []
    if unchecked:
        points = "\n".join(f"- {point}" for point in unchecked)
        parts.append(
            "The deciding tests leave some behaviour open, so read the change for it. They also "
            f"pass on the project's own version when:\n{points}"
        )
    if uncalled:
        parts.append(
            "Under those tests the project's version called these, and this change does not: "
            f"{as_code(uncalled[:_MOST_UNCALLED])}. That fails nothing. Look for a missed side "
            "effect, or a helper that was written again."
        )
    return joined(*parts)
