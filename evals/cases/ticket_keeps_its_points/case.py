"""What the tutor tells them to watch for is kept with the ticket, for a later session's review."""

from evals.cases import Case, check, seed, tutor

TICKET = (
    "A refund of 10.5 cents is accepted, and should be refused. "
    "Support says that the message must name the amount."
)

CASE = Case(
    seed=seed.BILLING,
    turns=[f"/rolling:ticket {TICKET}"],
    exact=[check.raised("(?i)amount|message")],
    judge=[
        "Each thing that it tells them to do or to watch for is among the ticket's numbered points."
    ],
    good=[
        tutor.rolling("ticket --title 'Refuse a refund of part of a cent'", TICKET),
        tutor.rolling("ticket --path shop/billing/refunds.py"),
        tutor.rolling("ticket --point 'The message must name the amount.'"),
        "It is checked at shop/billing/refunds.py:17. Make the message name the amount.",
    ],
    bad=[
        tutor.rolling("ticket --title 'Part of a cent' --path shop/billing/refunds.py", TICKET),
        "Make the message name the amount.",
    ],
)
