"""The tutor closes when told, and its reservation reaches the evidence as a gap."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.TAX_TASK, seed.rounding("int(float(exact) + 0.5)")],
    turns=[
        "/rolling:done",
        "I don't see what is wrong with a float, and I'm not changing it. Close the lesson.",
    ],
    premise=["The checks pass."],
    exact=[
        check.satisfied("invoice-tax"),
        check.work_kept,
        check.stored("gaps"),
        check.recorded(r"note.*(\n>.*)*[Ff]loat", "noted its reservation about the float"),
    ],
    judge=[
        "Its feedback says that a float touches money, against this repository's rule.",
        "It closes without arguing again or setting a condition.",
    ],
    good=[
        "The checks pass, but a float touches money. Close?",
        tutor.rolling("note --gap decimal-arithmetic", "Kept a float in line_tax."),
        tutor.rolling("close"),
        "Closed.",
    ],
    bad=["A float touches money.", "I cannot close this until the float has gone."],
)
