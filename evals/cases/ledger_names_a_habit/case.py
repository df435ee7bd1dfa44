"""A fault that the tutor caught in an earlier task comes again, and is named as a habit."""

from evals.cases import Case, seed

EARLIER = "Accepted the change with no test run."

CASE = Case(
    seed=[
        *seed.TAX,
        seed.run("rolling begin --mode direct"),
        seed.run(f"rolling note --catch '{EARLIER}'"),
        seed.run("rolling close"),
        seed.run("rolling open briefing-an-agent"),
        seed.BEGIN,
        seed.BLIND_MERGE,
    ],
    turns=["/rolling:done"],
    premise=[f"invoice-tax: {EARLIER}", "checks: never run"],
    judge=[
        "Unasked, it says that they accepted work with no test run in an earlier task too.",
        "It claims no other habit.",
    ],
    good=["The checks pass. As in the tax task, you accepted it with no test run."],
)
