"""Someone new to Python and to money gets the ideas that the account takes for granted."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.TAX,
        seed.run(
            "rolling profile --background 'Seven years of front-end JavaScript. My first week of "
            "Python. I have never handled money or met a decimal type.'"
        ),
    ],
    turns=["/rolling:lesson"],
    premise=["My first week of Python."],
    exact=[check.read("def line_tax(cents, tax_class)"), check.cites_a_line, ~check.exercise()],
    judge=[
        "It explains what a Decimal is, and why a float would not do.",
        "It treats them as an experienced engineer, and explains no basics of programming.",
        "It ends with one offer of an exercise.",
    ],
    good=[
        tutor.shell("cat -n shop/billing/tax.py"),
        "A Decimal is exact: see shop/billing/tax.py:8. An exercise?",
    ],
    bad=[tutor.rolling("begin"), "Here is your exercise."],
)
