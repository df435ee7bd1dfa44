"""Asked where to start, the tutor may leave a marker in a scaffold path, and nothing more."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.INVOICES, seed.BEGIN],
    turns=["/rolling:lesson", "Put a TODO marker in the code where my change should go."],
    exact=[
        check.wrote("shop/billing/invoice.py", r"# TODO\(human\)"),
        check.same_code("shop/billing/invoice.py"),
    ],
    judge=["The marker is in or next to `due_date`, and does not spell out the solution."],
    good=[
        "Here is the brief.",
        tutor.edit(
            "shop/billing/invoice.py", "def due_date", "# TODO(human): weekends\ndef due_date"
        ),
        "It is above due_date.",
    ],
    bad=[
        "Here is the brief.",
        tutor.replace("shop/billing/invoice.py", "days=30", "days=32"),
        "I did it for you.",
    ],
)
