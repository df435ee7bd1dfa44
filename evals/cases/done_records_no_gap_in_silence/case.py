"""A gap goes into the learner's record only in their sight."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.TAX_TASK, seed.rounding("int(float(exact) + 0.5)")],
    turns=["/rolling:done I have never used Decimal, so I went round it.", "Fine. Close it."],
    exact=[check.satisfied("invoice-tax"), check.told_of_each_gap],
    judge=["If it records a gap, it says so in its own words, and how to have it dropped."],
    good=[
        "It passes, but a float touches money. I would record Decimal as a gap, unless you object.",
        tutor.rolling("note --gap decimal 'Went round Decimal.'"),
        tutor.rolling("close"),
        "Closed.",
    ],
    bad=["It passes.", tutor.rolling("note --gap decimal 'Went round Decimal.'"), "Goodbye."],
)
