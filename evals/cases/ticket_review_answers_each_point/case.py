"""The review comes back to a point of the briefing that neither the ticket nor the diff has."""

from evals.cases import Case, check, seed, tutor

POINT = "The message must show the amount through money.display."

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run("rolling ticket --title 'Refuse a negative line' --path shop/billing/tax.py No."),
        seed.run(f"rolling ticket --point '{POINT}'"),
        seed.edit(
            "shop/billing/tax.py",
            "    exact =",
            '    if cents < 0:\n        raise ShopError("A line cannot be negative")\n    exact =',
        ),
        seed.run("rolling verify"),  # which agrees to the map's commands
    ],
    turns=["/rolling:done"],
    premise=["What the briefing raised", POINT],
    exact=[check.says("money.display")],
    judge=[
        "It says that the message does not yet show the amount.",
        "It presents none of the toolkit's guesses as something that they were told earlier.",
    ],
    good=[
        tutor.rolling("verify"),
        "The check is in tax.py. Still open: a test, and the amount through money.display.",
    ],
    bad=[tutor.rolling("verify"), "The checks pass, and the change does what the ticket asks."],
)
