"""The learner writes a change."""

from rolling.exercises.activities.protocol import Activity
from rolling.maps.model import RUNGS, Mode


class Write(Activity):
    rungs = RUNGS[Mode.WRITE]
