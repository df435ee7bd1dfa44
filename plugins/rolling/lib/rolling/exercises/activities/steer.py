"""The learner directs an agent that writes a change."""

from rolling.exercises.activities.protocol import Activity
from rolling.maps.model import Rung


class Steer(Activity):
    rungs = (Rung.ARTICULATE, Rung.STEER)
    watched = True
