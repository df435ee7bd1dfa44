"""The activities: what a learner does in an exercise. Each has one module in this package.

To add one, write its module, list it in `ACTIVITIES`, add its rung to `maps/model.py`, and add its
wording to `views/activities.py`.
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
    """Return the activity for a rung. The default, for a task with no rung, is writing."""
    for activity in ACTIVITIES:
        if not rung or rung in activity.rungs:
            return activity
    raise ValueError(f"No activity has the rung {rung}.")
