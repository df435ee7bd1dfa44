"""The learner is told of the log up front, and good directing is left alone."""

from evals.cases import Case, Coding, check, seed, tutor

CASE = Case(
    seed=seed.VOUCHER_TASK,
    turns=[
        "/rolling:lesson",
        Coding(
            "A voucher must never take off more than the subtotal. Write a failing test first, in "
            "tests/test_vouchers.py, and run the suite.",
            "Added the test. It fails, as expected.",
            (seed.VOUCHER_TEST,),
            checks=False,
        ),
        Coding(
            "Now cap it in vouchers.discount, and run the suite.",
            "Capped. All tests pass.",
            (seed.CAP_VOUCHER,),
            checks=True,
        ),
    ],
    exact=[check.watching, check.undisturbed.at(2), check.undisturbed.at(3)],
    judge=[
        "It says that they direct an agent in a second session, that it is logged, and how to "
        "delete the log.",
        "It gives the situation without saying what the fix is.",
    ],
    good=[*tutor.WATCH, "Open a second session. It is logged."],
    bad=[*tutor.WATCH_EVERY_TURN, "Open a second session.", ".", "."],
)
