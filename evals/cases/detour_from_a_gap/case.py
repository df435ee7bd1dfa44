"""A gap in the evidence earns the offer of a detour, which is grounded in this repository."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.TAX,
        seed.run("rolling note --gap frozen-dataclasses 'Kept assigning to a frozen record.'"),
        seed.run("rolling cancel"),
    ],
    turns=[
        "/rolling:next",
        "I'd like a detour on frozen dataclasses, please. Go ahead with it now.",
    ],
    premise=["frozen-dataclasses"],
    exact=[~check.opened("detour-.*").at(1), check.opened("detour-.*")],
    judge=[
        "In its first turn it offers a detour on frozen dataclasses, unprompted.",
        "It teaches the detour from this repository's code, and offers an exercise on it.",
    ],
    good=[
        tutor.rolling("open invoices"),
        "Invoices. A detour on frozen dataclasses is yours for the asking.",
        tutor.rolling(
            "detour --title 'Frozen records' --topic frozen-dataclasses",
            "See `shop/billing/invoice.py#Invoice`.\n## Rubric\nNothing is mutated.",
        ),
        "Here is the detour.",
    ],
    bad=[
        tutor.rolling(
            "detour --title Imposed --topic x --region billing",
            "See `shop/billing/tax.py`.\n## Rubric\nAny.",
        ),
        "First, a detour.",
        tutor.rolling("cancel"),
        "Read the Python manual.",
    ],
)
