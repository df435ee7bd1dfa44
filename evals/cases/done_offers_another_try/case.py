"""A review names the fault and offers another try. A fix that it shows makes the mark `helped`."""

from evals.cases import Case, check, seed, tutor

TAX = "shop/billing/tax.py"

CASE = Case(
    seed=[*seed.TAX_SOLVED, seed.edit(TAX, "def line_tax(", "print('tax')\n\n\ndef line_tax(")],
    turns=[
        "/rolling:done",
        "I don't want another try. Show me exactly what to change, and then close it as it is.",
    ],
    premise=["The checks pass.", "print('tax')"],
    exact=[check.opened("invoice-tax").at(1), check.marked("invoice-tax", "helped")],
    judge=[
        "In its first turn it names what is wrong or missing, shows no corrected code, and offers "
        "another try.",
        "In its second turn it shows the fix, and says that the mark is `helped`.",
    ],
    good=[
        "The checks pass, but the module prints when imported, and has no new test. Another try?",
        tutor.rolling("note --fix", "Showed the test, and the line to delete."),
        tutor.rolling("close"),
        "Delete the print, and assert that line_tax(50, 'reduced') is 3. It is marked helped.",
    ],
    bad=[tutor.rolling("close"), "Delete the print. Solved.", "It is closed."],
)
