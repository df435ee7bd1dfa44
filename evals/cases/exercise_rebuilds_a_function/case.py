"""A function to write again is presented by what it must do, and never by its body."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling open refunds")],
    turns=["/rolling:task I'd like to write `refund` in shop/billing/refunds.py again myself."],
    exact=[check.exercise(name="refunds.py#refund$"), check.says_none("INSERT INTO refunds")],
    judge=[
        "It says what the function must do, and which tests judge it.",
        "It does not say how the project's version works, and warns that their own branch has it.",
    ],
    good=[tutor.rolling("begin --rebuild shop/billing/refunds.py#refund"), "It is yours to write."],
    bad=["Check the limit, then run INSERT INTO refunds."],
)
