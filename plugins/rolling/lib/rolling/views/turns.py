"""A coding session's turns, a line for each."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from rolling.text import counted, listing, short
from rolling.tutor.alerts import Alert, Sign
from rolling.tutor.turns import Turn
from rolling.tutor.watch import Ending

_MOST_EVENT_LENGTH = 490  # Claude Code's Monitor cuts a line at 500 characters.
_OUTCOMES = {True: "ok", False: "failed", None: "result unknown"}
_LAST_CHECK = {True: "last passed", False: "last failed", None: "last result unknown"}
# When a watch ends, Claude Code wakes the tutor even with no output, so each ending says what to
# do.
ENDINGS = {
    Ending.TIME_UP: "The watch has reached its time limit. Start it again as before; "
    "no turn is lost.",
    Ending.OVER: "The watch is over: its task has ended, is paused or was restarted. Say nothing "
    "of that, and start no other unless a reply has told you to.",
    Ending.REPLACED: "The watch is over: a newer one has taken its place. Do not start it again.",
}
_QUESTIONS = {
    Sign.LEFT_SCOPE: "did they miss the edit outside the scope?",
    Sign.UNCHECKED: "did they accept an unchecked result?",
    Sign.CAVEAT: "did they pass over the agent's caveat?",
    Sign.SAME_REQUEST: "is this one request, put a third way?",
}
_MOST_NUDGES = 4
# A digest tries each of these limits on the length of a text, until all the turns fit.
_TEXT_LENGTHS = (6000, 2000, 800, 300, 120, 60)
_ROOM_FOR_DIGEST_NOTICE = 200
_ROOM_FOR_PAGE_NOTICE = 100
# A list of paths or commands shows one item for each 50 characters of its budget.
_ROOM_PER_ITEM = 50


def event(news: Turn | Ending) -> str:
    """Return the line that a watch prints for a turn, or for its own end."""
    if isinstance(news, Ending):
        return ENDINGS[news]
    return _fullest(partial(_line, news), _MOST_EVENT_LENGTH)


def alert(news: Alert, nudges: list[str]) -> str:
    """Return a turn's line, and a second with what to judge in it and the nudges given so far."""
    judgement = _fullest(partial(_to_judge, news, nudges), _MOST_EVENT_LENGTH)
    return f"{event(news.turn)}\n{judgement}"


def _to_judge(news: Alert, nudges: list[str], room: int) -> str:
    parts = ["To judge: " + " ".join(_QUESTIONS[sign] for sign in news.signs)]
    if news.caveat:
        parts.append(f"its caveat: {_quote(news.caveat, room)}")
    newest_first = [_quote(nudge, room // 2) for nudge in reversed(nudges)]
    parts.append(f"your nudges so far: {listing(newest_first, _MOST_NUDGES) or 'none'}")
    return " | ".join(parts)


def digest(turns: list[Turn], limit: int) -> str:
    """Describe every turn as fully as fits. If even short lines do not, leave out the middle."""
    if not turns:
        return "No coding session was logged, so nothing is known of how the change was directed."
    for room in _TEXT_LENGTHS:
        lines = [_line(turn, room) for turn in turns]
        text = "\n".join(lines)
        if len(text) <= limit:
            return text

    longest_line = max(len(line) for line in lines) + len("\n")
    lines_that_fit = max(0, limit - _ROOM_FOR_DIGEST_NOTICE) // longest_line
    cut_start = lines_that_fit // 2
    cut_end = len(turns) - cut_start
    cut = turns[cut_start:cut_end]
    out_of_scope = [turn for turn in cut if turn.outside]
    notice = (
        f"[cut: turns {cut[0].number} to {cut[-1].number}, of which "
        f"{len(out_of_scope)} edited outside the scope. "
        f"`rolling turns {cut[0].number}` shows them.]"
    )
    return "\n".join([*lines[:cut_start], notice, *lines[cut_end:]])


def in_full(turns: list[Turn], first: int, limit: int) -> tuple[list[Turn], str]:
    """Return as many whole turns as fit, from the one numbered `first`, and their text."""
    requested = turns[max(first - 1, 0) :]
    if not requested:
        return [], f"There is no turn {first}: the log has {counted(len(turns), 'turn')}."
    room = limit - _ROOM_FOR_PAGE_NOTICE
    lines: list[str] = []
    for turn in requested:
        line = _fullest(partial(_line, turn), room)
        if len("\n".join([*lines, line])) > room:
            notice = f"[cut: `rolling turns {turn.number}` goes on, up to turn {len(turns)}.]"
            return requested[: len(lines)], "\n".join([*lines, notice])
        lines.append(line)
    return requested, "\n".join(lines)


def _fullest(line_with_room: Callable[[int], str], limit: int) -> str:
    """Return the fullest line that fits, shrinking its texts by a tenth at a time."""
    room = limit
    line = line_with_room(room)
    while room and _utf16_length(line) > limit:
        room = room * 9 // 10
        line = line_with_room(room)
    return line


def _utf16_length(text: str) -> int:
    """Measure a text as Claude Code does, in UTF-16 units of two bytes."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _line(turn: Turn, room: int) -> str:
    """Describe a turn on one line, with `room` characters for each text."""
    most_items = max(1, room // _ROOM_PER_ITEM)
    prompt = _quote(turn.prompt, room) if turn.prompt else "no prompt"
    parts = [f"Turn {turn.number}, session {turn.session[:8]}", f"learner: {prompt}"]

    paths_by_label = {
        "edited": [path for path in turn.edits if path not in turn.outside],
        "edited outside the scope": turn.outside,
        "still changed outside the scope": turn.lingering,
    }
    for label, paths in paths_by_label.items():
        if paths:
            quoted_paths = [_quote(path, room) for path in paths]
            parts.append(f"{label}: {listing(quoted_paths, most_items)}")
    if turn.commands:
        runs = [f"{_quote(command, room // 3)} {_OUTCOMES[ok]}" for command, ok in turn.commands]
        earlier = f"{len(runs) - most_items} earlier, " if len(runs) > most_items else ""
        parts.append(f"ran: {earlier}{', '.join(runs[-most_items:])}")

    checks = _LAST_CHECK[turn.last_check] if turn.checks_ran else "never run"
    if turn.unchecked:
        checks += f", {counted(turn.unchecked, 'edited file')} unchecked"
    parts.append(f"checks: {checks}")
    if turn.reply:
        reply = _quote_end(turn.reply, room)
    else:
        reply = "no reply" if turn.ended else "no reply yet"
    parts.append(f"agent: {reply}")
    return " | ".join(parts)


def _quote(text: str, room: int) -> str:
    """Put a text on one line and in quotes, so that it is not mistaken for part of the report."""
    one_line = " ".join(text.split())
    return json.dumps(short(one_line, room), ensure_ascii=False)


def _quote_end(text: str, room: int) -> str:
    """Quote the end of a reply, which is where an agent puts its caveats."""
    one_line = " ".join(text.split())
    if len(one_line) > room:
        one_line = "..." + one_line[len(one_line) - room :]
    return json.dumps(one_line, ensure_ascii=False)
