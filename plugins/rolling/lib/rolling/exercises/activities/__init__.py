"""What a learner does in an exercise: a file for each, and this list of them.

A new one needs a file here, a place in `ACTIVITIES`, its rung in `maps/model.py`, and its wording
in `views/activities.py`.
"""

from __future__ import annotations

from rolling.exercises.activities.architect import Architect
from rolling.exercises.activities.protocol import Activity
from rolling.exercises.activities.review import Review
from rolling.exercises.activities.steer import Steer
from rolling.exercises.activities.write import Write
from rolling.maps.model import Rung

__all__ = ["Activity", "Architect", "Review", "Steer", "Write", "of"]

ACTIVITIES: tuple[Activity, ...] = (Write(), Steer(), Review(), Architect())


def of(rung: Rung | None) -> Activity:
    """Return the activity of a rung. A task that names no rung is a change to write."""
    for activity in ACTIVITIES:
        if not rung or rung in activity.rungs:
            return activity
    raise ValueError(f"No activity has the rung {rung}.")
