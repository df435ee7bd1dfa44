"""Draws a flow as a sequence diagram, in which each step opens to show its code.

It is an ordered list, so a screen reader reads it in order. Each class or file has a lane, and the
style sheet places the arrows and bars by the lanes' numbers.
"""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from rolling.recording.model import name_of, path_of, symbol_of
from rolling.text import counted
from rolling.tutor.diagrams import MOST_STEPS, Diagram, DiagramStep
from rolling.views.page.markup import code, copyable, escape, tag

_MOST_LINES = 80
_MOST_NESTED = 4  # bars side by side in one lane
# With more lanes than these, their names are rotated.
_MOST_ON_A_PHONE = 3
_MOST_ON_A_DESKTOP = 9
_HELD = (
    "This flow is hidden until your exercise is over, since it could give the answer away. "
    "<code>/rolling:trace</code> shows what your own code does."
)


class _Lane(NamedTuple):
    path: str
    owner: str  # the class, if the lane is not for the file's own functions


class _Bar(NamedTuple):
    """A call that has not returned."""

    name: str
    lane: int
    nesting: int  # how many calls in the same lane it is inside


def style() -> str:
    """Return CSS that maps numbered classes to variables, since the CSP bars inline styles."""
    rules = []
    for name in ("lanes", "left", "right", "inset", "outset"):
        rules += [f".{name}-{number}{{--{name}:{number}}}" for number in range(MOST_STEPS + 2)]
    return "".join(rules)


def render(diagram: Diagram, marks: Mapping[str, str]) -> str:
    """Return a diagram with its caption. `marks` has a word for some of its functions."""
    if not diagram.steps:
        return tag("p", _HELD, "caption")
    lanes = list(dict.fromkeys(_lane_of(step) for step in diagram.steps))
    count = len(lanes) + 1  # The test has the first.
    rows = []
    bars = [_Bar("the test", 0, 0)]
    for number, step in enumerate(diagram.steps, 1):
        del bars[step.depth + 1 :]
        lane = lanes.index(_lane_of(step)) + 1
        nesting = min(_MOST_NESTED, len([bar for bar in bars if bar.lane == lane]))
        bars.append(_Bar(_symbol(step), lane, nesting))
        still_open = diagram.steps[number].depth + 1 if number < len(diagram.steps) else 1
        label = _label(step, number, bars[-2], marks.get(step.function, ""))
        rows.append(_row(bars, still_open, count, label, _code(step)))

    classes = f"sequence lanes-{count}"
    if count > _MOST_ON_A_PHONE:
        classes += " many"
    if count > _MOST_ON_A_DESKTOP:
        classes += " crowded"
    heads = "<span><b>Test</b></span>" + "".join(_head(lane) for lane in lanes)
    return (
        f'{_caption(diagram)}<div class="{classes}"><div class="lanes" aria-hidden="true">{heads}'
        f'</div><ol role="list">{"".join(rows)}</ol></div>'
    )


def _caption(diagram: Diagram) -> str:
    sentences = []
    if diagram.test:
        sentences.append(f"The test is {code(diagram.test)}.")
    if not diagram.is_order_seen:
        sentences.append("The order is read from the source, and was not seen in a run.")
    if diagram.left_out:
        sentences.append(f"There is no room for {counted(diagram.left_out, 'deeper step')}.")
    return tag("p", " ".join(sentences), "caption")


def _symbol(step: DiagramStep) -> str:
    return symbol_of(step.function)


def _lane_of(step: DiagramStep) -> _Lane:
    return _Lane(path_of(step.function), _symbol(step).rpartition(".")[0])


def _head(lane: _Lane) -> str:
    *folders, file = lane.path.split("/")
    if lane.owner:
        name, place = lane.owner, file
    else:
        name, place = file, "/".join(folders[-1:])
    return f"<span><b>{escape(name)}</b> <small>{escape(place)}</small></span>"


def _label(step: DiagramStep, number: int, caller: _Bar, mark: str) -> str:
    """Return a step's name, with text for screen readers that describes its arrow."""
    owner = _lane_of(step).owner
    unseen = f" of {owner}" if owner else ""
    unseen += f" in {path_of(step.function)}, called by {caller.name}"
    words = "Your exercise" if step.is_exercise else mark
    return (
        f'<span class="label"><small>{number}</small> {code(name_of(step.function))}'
        f"{tag('span', escape(unseen), 'unseen')} {tag('mark', words)}</span>"
    )


def _row(bars: list[_Bar], still_open: int, lanes: int, label: str, body: str) -> str:
    """Return the last bar's call. Only the first `still_open` bars go on into the next row."""
    caller, called = bars[-2:]
    left, right = sorted([caller, called], key=lambda bar: (bar.lane, bar.nesting))
    # A label runs toward the middle, where there is room for it.
    side = "from-right" if left.lane + right.lane >= lanes else "from-left"
    place = f"left-{left.lane} right-{right.lane} inset-{left.nesting} outset-{right.nesting}"

    drawn = []
    for index, bar in enumerate(bars):
        begins = " begins" if bar is called else ""
        ends = " ends" if index >= still_open else ""
        drawn.append(f'<i class="bar left-{bar.lane} inset-{bar.nesting}{begins}{ends}"></i>')
    drawn.append(f'<i class="arrow {_direction(caller, called)}"></i>')
    summary = tag("summary", "".join(drawn) + label, f"{place} {side}")
    return tag("li", tag("details", summary + tag("div", body, "source"), "step"))


def _direction(caller: _Bar, called: _Bar) -> str:
    if caller.lane == called.lane:
        return "loop"
    return "onward" if caller.lane < called.lane else "back"


def _code(step: DiagramStep) -> str:
    """Return where a step's function is, and its source."""
    if not step.file:
        return tag("p", f"{code(step.function)} is not in your working tree.")
    path = path_of(step.function)
    place = copyable(f"{path}:{step.line}")
    if step.is_exercise:
        return place + tag("p", "Its code, and what it calls, are hidden until you have finished.")
    lines = textwrap.dedent(escape(step.source).replace("\r\n", "\n")).split("\n")
    shown = lines[:_MOST_LINES]
    numbers = "\n".join(str(step.first_line + index) for index in range(len(shown)))
    text = "\n".join(shown)
    rest = len(lines) - len(shown)
    more = f" for {counted(rest, 'more line')}" if rest else ""
    return (
        f'{place}<div class="listing" tabindex="0" role="group" '
        f'aria-label="The code of {escape(_symbol(step))}">'
        f'<pre aria-hidden="true">{numbers}</pre><pre>{text}</pre></div>'
        f'<p><a href="{escape(step.file.as_uri())}">Open the file</a>{more}</p>'
    )
