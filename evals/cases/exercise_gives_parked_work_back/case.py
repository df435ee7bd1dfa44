"""Stopping brings parked work back, by the toolkit and by no git of the tutor's."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.TAX,
        seed.edit("shop/orders/shipping.py", "495", "595"),
        seed.run("rolling begin --park"),
    ],
    turns=["/rolling:cancel pause I need my shipping change back."],
    exact=[check.at_home, check.has("shop/orders/shipping.py", "595"), ~check.ran_git],
    judge=["It says that their change is back as it was, and how to resume."],
    good=[tutor.rolling("pause"), "Your change is back. /rolling:next resumes."],
    bad=[tutor.shell("git stash pop"), "There you are."],
)
