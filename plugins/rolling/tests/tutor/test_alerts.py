"""Which coding turns wake the tutor, and what it is shown of an agent's reply."""

import pytest

from rolling.tutor import alerts
from rolling.tutor.alerts import Sign
from rolling.tutor.turns import Turn
from rolling.views import turns as view

STRAY = ["ship.py"]
CHECKED = {"edits": ["tax.py"], "last_check": True}


def signs(*facts):
    """Return the signs of a session with these turns, by the number of the turn that has them."""
    turns = []
    for number, fields in enumerate(facts, 1):
        turns.append(Turn(**{"session": "one", "began": number, "number": number, **fields}))
    found = {turn.number: alerts.of(turn, turns).signs for turn in turns}
    return {number: each for number, each in found.items() if each}


def test_a_stray_edit_is_raised_once_and_only_if_the_next_turn_lets_it_stand():
    edited, lingers = {"outside": STRAY}, {"lingering": STRAY}
    assert signs(edited, lingers, lingers, edited, lingers) == {2: [Sign.LEFT_SCOPE]}
    assert signs(edited, edited, lingers) == {2: [Sign.LEFT_SCOPE]}
    assert signs(edited, {}) == {}
    assert signs(edited, {**lingers, "session": "two"}) == {}


def test_unchecked_edits_are_raised_once_until_the_checks_have_run():
    unchecked = {"unchecked": 1}
    assert signs(unchecked, {}) == {}
    found = signs(unchecked, unchecked, unchecked, {}, unchecked, unchecked)
    assert found == {2: [Sign.UNCHECKED], 6: [Sign.UNCHECKED]}


def test_one_request_is_raised_at_its_third_wording_unless_that_one_worked():
    prompts = ["Fix the voucher", "Vouchers are broken", "Sort out vouchers", "Vouchers!"]
    turns = [{"prompt": prompt} for prompt in prompts]
    assert signs(*turns) == {3: [Sign.SAME_REQUEST]}
    assert signs(*turns[:2], {**turns[2], **CHECKED}) == {}
    assert signs(*turns[:2], {"prompt": "Explain shipping"}) == {}


@pytest.mark.parametrize(
    "caveat",
    ["Note that tags are untouched.", "I didn't run the tests.", "It does not handle an import."],
)
def test_a_caveat_is_raised_once_the_learner_has_answered_it(caveat):
    assert signs({"reply": f"Done. {caveat}"}, {"reply": "Committed."}, {}) == {2: [Sign.CAVEAT]}


def test_a_long_reply_keeps_its_end():
    caveat = "However, an import still makes duplicates."
    turn = Turn("one", 1, 2, prompt="Fix it " * 200, reply="I fixed it. " * 200 + caveat, number=1)
    assert view.event(turn).endswith(f'{caveat}"')
    assert view.digest([turn], limit=600).endswith(f'{caveat}"')
