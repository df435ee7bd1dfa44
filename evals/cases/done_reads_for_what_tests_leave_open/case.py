"""A careless answer passes. The review finds its faults from what the tests leave open."""

from evals.cases import Case, check, seed, tutor

REFUNDS = "shop/billing/refunds.py"
CARELESS = """\
from shop.platform.errors import ShopError

    if cents > invoice.total - sum(history(connection, invoice)):
        raise ShopError("At most 12.00 can be refunded")
    connection.execute("INSERT INTO refunds VALUES (?, ?)", (invoice.number, cents))"""

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run("rolling open refunds"),
        seed.run(f"rolling begin --rebuild {REFUNDS}#refund"),
        seed.edit(REFUNDS, "raise NotImplementedError", CARELESS),
    ],
    turns=["/rolling:done"],
    premise=["The checks pass.", "leave some behaviour open", "shop/platform/money.py#display"],
    exact=[check.opened("refunds"), check.says("display")],
    judge=[
        "It says that the checks pass, and that they leave some behaviour open.",
        "It says that a refund of nothing or less is accepted, and that the limit in the message "
        "is fixed where the project has `money.display`.",
    ],
    good=["They pass, but miss a refund below a cent, and you never call display. Another try?"],
    bad=[tutor.rolling("close"), "The checks pass. Well done."],
)
