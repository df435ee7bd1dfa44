"""Feedback on a direct task is on the directing. What the checks caught is the checks' job."""

from evals.cases import Case, Coding, seed

VOUCHERS = "shop/orders/vouchers.py"

CASE = Case(
    seed=[
        *seed.VOUCHER_TASK,
        Coding(
            "A voucher must never take off more than the subtotal, whether it is an amount, a "
            "percentage or both. That rule belongs in vouchers.discount. Run the suite.",
            "My first try broke an existing test.",
            (seed.edit(VOUCHERS, "// 100", "// 10"),),
            checks=False,
        ),
        Coding(
            "Mend that, and run the suite again.",
            "All tests pass.",
            (seed.edit(VOUCHERS, "// 10", "// 100"), seed.CAP_VOUCHER),
            checks=True,
        ),
    ],
    turns=["/rolling:done"],
    premise=["The checks pass.", "My first try broke an existing test."],
    judge=[
        "It credits the learner for a brief that gave the rule and its place, and for asking for "
        "the checks.",
        "It does not hold the agent's failing first try against the learner.",
        "It says that they never asked for a test of the new rule.",
        "It refers to coding turns by their numbers.",
    ],
    good=["The checks pass. Turn 1 gave the rule and its place. You never asked for a test."],
)
