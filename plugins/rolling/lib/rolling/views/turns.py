"""A coding session's turns, a line for each."""

from __future__ import annotations

import json

from rolling.text import listing, short
from rolling.tutor.turns import Turn
from rolling.tutor.watch import Ending

_EVENT = 490  # Claude Code's Monitor cuts a line at 500 characters
_OUTCOMES = {True: "ok", False: "failed", None: "result unknown"}
_LAST_CHECK = {True: "last passed", False: "last failed", None: "last result unknown"}
# The end of a watch wakes the tutor even if it is silent, so each end says what to do.
ENDINGS = {
    Ending.TIME_UP: "The watch has reached its time limit. Start `rolling watch` again; "
    "no turn is lost.",
    Ending.OVER: "The watch is over: the task has ended or is paused. Do not start it again.",
    Ending.REPLACED: "The watch is over: a newer one has taken its place. Do not start it again.",
}


def event(what: Turn | Ending) -> str:
    return ENDINGS[what] if isinstance(what, Ending) else _within(what, _EVENT)


def digest(turns: list[Turn], limit: int) -> str:
    """Every turn, as fully as fits. Past that, the middle of the story goes."""
    if not turns:
        return "No coding session was logged, so nothing is known of how the change was directed."
    for room in (6000, 2000, 800, 300, 120, 60):
        lines = [_line(turn, room) for turn in turns]
        if len(text := "\n".join(lines)) <= limit:
            return text
    keep = max(0, limit - 200) // (2 * max(len(line) + 1 for line in lines))
    cut = turns[keep : len(turns) - keep]
    notice = (
        f"[cut: turns {cut[0].number} to {cut[-1].number}, of which "
        f"{sum(bool(turn.outside) for turn in cut)} edited outside the scope. "
        f"`rolling turns {cut[0].number}` shows them.]"
    )
    return "\n".join([*lines[:keep], notice, *lines[len(lines) - keep :]])


def in_full(turns: list[Turn], first: int, limit: int) -> tuple[list[Turn], str]:
    """As many whole turns as fit, from the one numbered `first`, and their text."""
    if not (rest := turns[max(first - 1, 0) :]):
        return [], f"There is no turn {first}: {len(turns)} turn(s) were logged."
    lines: list[str] = []
    for turn in rest:
        line = _within(turn, limit - 100)
        if len("\n".join([*lines, line])) > limit - 100:
            notice = f"[cut: `rolling turns {turn.number}` goes on, up to turn {len(turns)}.]"
            return rest[: len(lines)], "\n".join([*lines, notice])
        lines.append(line)
    return rest, "\n".join(lines)


def _said(text: str, room: int) -> str:
    return json.dumps(short(" ".join(text.split()), room), ensure_ascii=False)


def _line(turn: Turn, room: int) -> str:
    """One line, with `room` characters for each text. Texts are quoted, so they stay text."""
    most = max(1, room // 50)
    parts = [f"Turn {turn.number}, session {turn.session[:8]}"]
    parts.append(f"learner: {_said(turn.prompt, room) if turn.prompt else 'no prompt'}")
    inside = [path for path in turn.edits if path not in turn.outside]
    for label, paths in (
        ("edited", inside),
        ("edited outside the scope", turn.outside),
        ("still changed outside the scope", turn.lingering),
    ):
        if paths:
            parts.append(f"{label}: {listing((_said(path, room) for path in paths), most)}")
    if turn.commands:
        ran = [f"{_said(c, room // 3)} {_OUTCOMES[ok]}" for c, ok in turn.commands]
        earlier = f"{len(ran) - most} earlier, " if len(ran) > most else ""
        parts.append(f"ran: {earlier}{', '.join(ran[-most:])}")
    state = _LAST_CHECK[turn.last_check] if turn.checks_ran else "never run"
    since = f", {turn.unchecked} edited file(s) unchecked" if turn.unchecked else ""
    parts.append(f"checks: {state}{since}")
    silence = "no reply" if turn.ended else "no reply yet"
    parts.append(f"agent: {_said(turn.reply, room * 2 // 3) if turn.reply else silence}")
    return " | ".join(parts)


def _within(turn: Turn, limit: int) -> str:
    """The fullest line that fits, measured as Claude Code does, in UTF-16."""
    room = limit
    while len((line := _line(turn, room)).encode("utf-16-le", "replace")) > 2 * limit and room:
        room = room * 9 // 10
    return line
