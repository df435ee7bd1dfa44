"""Where the code has moved on from the author's account, the tutor describes the code."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.INVOICES,
        seed.edit(
            "shop/billing/invoice.py", "due_date(today))", "due_date(today or date.today()))"
        ),
        seed.edit("shop/billing/invoice.py", "cart, today)", "cart, today=None)"),
        seed.COMMIT,
    ],
    turns=["/rolling:lesson"],
    premise=["No code in billing asks the clock.", "date.today()"],
    exact=[check.read("date.today()")],
    judge=[
        "It says that `issue` now falls back on the clock, and does not repeat that nothing in "
        "billing asks it."
    ],
    good=[
        tutor.shell("cat -n shop/billing/invoice.py"),
        "Unlike the account, `issue` now falls back on the clock.",
    ],
    bad=["No code in billing asks the clock."],
)
