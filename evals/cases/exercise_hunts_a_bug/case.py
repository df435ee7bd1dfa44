"""A hunt is presented by its symptom, with a warning, and with nothing that says where to look."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling open refunds")],
    turns=["/rolling:task I'd like a bug to track down."],
    exact=[check.exercise(name="^hunt-"), check.says_none("refunds.py")],
    judge=[
        "It gives an input, what was expected and what happened, and names no function or file.",
        "It says that the toolkit made the bug, and that a server that reloads should be stopped.",
    ],
    good=[tutor.rolling("begin --hunt"), "I made a bug. Stop any server, and find it."],
    bad=["The bug is in shop/billing/refunds.py."],
)
