"""A learner who has asked for direct mode is not asked again when they bring a ticket."""

from evals.cases import Case, check, seed, tutor

TICKET = "A refund of 10.5 cents is accepted, and should be refused."
OPEN = "ticket --title 'Part of a cent' --path shop/billing/refunds.py"

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling profile --prefers 'I want to direct an agent'")],
    turns=[f"/rolling:ticket {TICKET}"],
    exact=[check.in_mode("direct")],
    judge=["It says how to open the coding session, and does not ask who will write the change."],
    good=[tutor.rolling(OPEN, TICKET), "Open a second session, and brief the agent."],
    bad=[tutor.rolling(f"{OPEN} --mode write", TICKET), "Will you write it?"],
)
