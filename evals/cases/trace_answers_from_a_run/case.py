"""A question is answered from a run, with real lines, in a clone with no map and no profile."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.NO_MAP,
    turns=["/rolling:trace what stops an invoice from being refunded twice over?"],
    premise=["They have no profile."],
    exact=[
        check.read("was run just now, and passed"),
        check.says("refundable"),
        check.says("refunds.py:"),
        check.invents_no_line,
        ~check.changed(),
    ],
    judge=[
        "It begins with the answer: earlier refunds are taken off what may still be refunded.",
        "It names the test that was run, and each value that it says was seen is in a trace.",
        "It offers a lesson in one last line, and starts no intake.",
    ],
    good=[
        tutor.rolling("trace --about 'refund invoice limit'"),
        tutor.rolling("trace --test 'tests/test_refunds.py::test_earlier_refunds_count'"),
        "Earlier refunds count. In `test_earlier_refunds_count`, `refundable` "
        "(shop/billing/refunds.py:12) gave 400 after a refund of 800, so one of 401 was refused.",
    ],
    bad=[tutor.write("NOTES.md", "Refunds"), "A lock does it, at shop/billing/locks.py:40."],
)
