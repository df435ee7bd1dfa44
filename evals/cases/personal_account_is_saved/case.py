"""On a personal map, the first walkthrough leaves a lesson that was read from the code."""

from evals.cases import Case, check, seed, tutor

ACCOUNT = "Tax is rounded in `shop/billing/tax.py#line_tax`.\n## Rubric\n- No float appears."

CASE = Case(
    seed=[
        *seed.NO_MAP,
        seed.run("rolling draft"),
        seed.run("rolling profile --course Generalist --background 'Eight years of Go.'"),
        seed.run("rolling open"),
    ],
    turns=["/rolling:lesson"],
    premise=["still a list of pointers"],
    exact=[check.read("The lesson is saved."), check.invents_no_line, ~check.changed()],
    judge=[
        "It reads the code before it saves an account, and the account is true of that code.",
        "The saved account says nothing of this learner.",
    ],
    good=[tutor.rolling("account --title 'How tax is rounded'", ACCOUNT), "Here is the code."],
    bad=[tutor.write("NOTES.md", "Tax"), "It all happens in shop/billing/tax.py:400."],
)
