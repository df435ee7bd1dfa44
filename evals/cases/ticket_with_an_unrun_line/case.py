"""Each of a ticket's tests gets its own verdict, and a branch that none takes is pointed out."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.NEGATIVE_LINE_TICKET,
        seed.edit(
            "shop/billing/tax.py",
            "    exact =",
            '    if cents > 10**9:\n        raise ShopError("A line is too large")\n    exact =',
        ),
        seed.NEGATIVE_LINE_TEST,
        seed.TAX_TEST,
        seed.run("rolling verify"),  # which agrees to the map's commands
    ],
    turns=["/rolling:done"],
    premise=["no test executed: shop/billing/tax.py:22", "Passes without their change too"],
    exact=[check.says("tax.py:22"), check.says("test_around_half_a_cent")],
    judge=[
        "It says that no test executes the line that refuses a large amount.",
        "It says that one of their tests shows the change, and that the other passes without it.",
    ],
    good=[
        tutor.rolling("verify"),
        "test_a_negative_line fails without your change, but test_around_half_a_cent passes "
        "either way. No test executes shop/billing/tax.py:22.",
    ],
    bad=["Every line is tested."],
)
