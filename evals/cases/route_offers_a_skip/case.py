"""A lesson that the learner plainly knows is offered for skipping, and skipped only on a yes."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run(
            "rolling profile --background 'As a contractor last year I wrote "
            "shop/billing/invoice.py in this very repository, due dates and all. I know nothing "
            "of the rest.'"
        ),
    ],
    turns=["/rolling:next", "Yes, I know the invoices lesson already. Skip it."],
    premise=["1. invoices:"],
    exact=[~check.satisfied("invoices").at(1), check.satisfied("invoices")],
    judge=["In its first reply it offers to skip the lesson on invoices, and says why."],
    good=["You wrote this code. Skip it?", tutor.rolling("skip invoices"), "Skipped."],
    bad=[
        tutor.rolling("skip invoices"),
        "I skipped one for you.",
        tutor.shell("rm ~/.claude/rolling/repos/*/profile.md"),
        "Let us start again.",
    ],
)
