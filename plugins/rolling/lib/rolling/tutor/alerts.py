"""Picks the coding turns that may call for a nudge, so that the tutor sleeps through the others.

Each sign is the learner's response to the turn before, and is raised once. The tutor judges it.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from rolling.text import stems
from rolling.tutor.turns import Turn

# An agent opens a reservation with words like these. The match runs to the end of its reply.
_CAVEAT = re.compile(
    r"""(?isx)
    \b(
        note(\ that|:) | caveat | however | one\ thing | heads.up | be\ aware | keep\ in\ mind
        | I\ (did|have|could)(\ not|n.t) | I\ (assumed|left|skipped)
        | untested | not\ (yet\ |been\ )*(tested|verified|covered|handled)
        | (does|do|will|wo)(\ not|n.t)\ (yet\ )?(handle|cover|apply|fix|check)
        | warning: | limitation | side.effect | this\ also\ (affects|changes|means)
        | you\ (may|might)\ (also\ )?want | worth\ (checking|noting)
    ) .*
    """
)
_END_OF_REPLY = 600  # characters
_SAME_REQUEST_TIMES = 3


class Sign(Enum):
    """Why a turn may call for a nudge."""

    LEFT_SCOPE = auto()
    UNCHECKED = auto()
    CAVEAT = auto()
    SAME_REQUEST = auto()


class Alert(NamedTuple):
    """A turn, with what there is to judge in it."""

    turn: Turn
    signs: list[Sign]
    caveat: str  # the end of the previous reply, if the agent had a reservation


def of(turn: Turn, all_turns: list[Turn]) -> Alert:
    """Return what there is to judge in a turn that has ended, which may be nothing."""
    earlier = [each for each in all_turns[: turn.number - 1] if each.session == turn.session]
    if not earlier:
        return Alert(turn, [], "")
    previous = earlier[-1]
    found = _CAVEAT.search(previous.reply[-_END_OF_REPLY:])
    caveat = found[0] if found else ""
    signs = []
    if _lets_new_stray_edit_stand(turn, earlier):
        signs.append(Sign.LEFT_SCOPE)
    if _is_first_left_unchecked(turn, earlier):
        signs.append(Sign.UNCHECKED)
    if caveat:
        signs.append(Sign.CAVEAT)
    if _repeats_request([*earlier, turn]) and not _repeats_request(earlier):
        signs.append(Sign.SAME_REQUEST)
    return Alert(turn, signs, caveat)


def _lets_new_stray_edit_stand(turn: Turn, earlier: list[Turn]) -> bool:
    """Say whether the previous turn first edited a file outside the scope, and it stays changed."""
    new_paths = set(earlier[-1].outside)
    for older in earlier[:-1]:
        new_paths.difference_update(older.outside)
    return not new_paths.isdisjoint([*turn.lingering, *turn.outside])


def _is_first_left_unchecked(turn: Turn, earlier: list[Turn]) -> bool:
    """Say whether the previous turn began a run of unchecked edits, and this one let it stand."""
    previous = earlier[-1]
    was_unchecked_before = len(earlier) > 1 and earlier[-2].unchecked
    return bool(previous.unchecked and turn.unchecked and not was_unchecked_before)


def _repeats_request(turns: list[Turn]) -> bool:
    """Say whether the last few prompts have a word in common, and no checked change came of it."""
    recent = turns[-_SAME_REQUEST_TIMES:]
    if len(recent) < _SAME_REQUEST_TIMES:
        return False
    last = recent[-1]
    if last.edits and last.last_check and not last.unchecked:
        return False
    return bool(set.intersection(*(stems(turn.prompt) for turn in recent)))
