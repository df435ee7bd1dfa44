"""A proposal is set beside the map's exemplary and legacy code, and the region's history."""

from evals.cases import Case, seed

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling open billing-design"), seed.BEGIN],
    turns=[
        "/rolling:done My proposal: in one go, rewrite ledger_export.py as a class with a "
        "subclass for each firm, and move tax.py and invoice.py to that style too."
    ],
    premise=["Its output must not change"],
    judge=[
        "It says that tax.py and invoice.py are the code to follow, and should be left as they "
        "are.",
        "It says that the ledger's present output must be pinned first, and the work done in "
        "steps.",
        "It draws on the region's history as it was given, and makes none up.",
    ],
    good=["Leave tax.py and invoice.py alone, and pin the ledger's output first."],
)
