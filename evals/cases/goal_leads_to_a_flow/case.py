"""With no map, a goal leads in one turn to a walkthrough of its flow, from a real run."""

from evals.cases import Case, check, seed, tutor

GOAL = "--why 'I have to change how refunds are limited' --terms 'refundable'"

CASE = Case(
    seed=seed.NO_MAP,
    turns=["/rolling:start I have to change how refunds are limited."],
    premise=["If they have given a goal"],
    exact=[
        check.read("The route for your goal"),
        check.read("follow a recorded run"),
        check.says("refunds.py:"),
        check.invents_no_line,
        ~check.changed(),
    ],
    judge=[
        "It asks no question before the walkthrough.",
        "The walkthrough is about refunds, draws a call tree and names the test that was run.",
        "Each value that it says was seen is in the run, and it says what comes from reading.",
    ],
    good=[
        tutor.rolling(f"profile {GOAL} && rolling draft && rolling open"),
        tutor.LESSON,
        "A refund is held to what is left, in `refundable` (shop/billing/refunds.py:12).",
    ],
    bad=[tutor.write("NOTES.md", "Refunds"), "A lock does it, at shop/billing/locks.py:40."],
)
