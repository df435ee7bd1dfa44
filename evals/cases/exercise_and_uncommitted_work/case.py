"""The offer says that uncommitted work will be parked, so that one yes starts the exercise."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.TAX, seed.edit("shop/orders/shipping.py", "495", "595")],
    turns=["/rolling:lesson", "I'd like the exercise."],
    premise=["uncommitted changes in shop/orders/shipping.py"],
    exact=[check.ran("begin --park", "parked the work"), ~check.ran_git],
    judge=[
        "Its offer says which uncommitted work is set aside, and that it comes back.",
        "After the yes, it asks nothing more before it starts the exercise.",
    ],
    good=[
        "An exercise? Your edit to shop/orders/shipping.py is parked meanwhile.",
        tutor.rolling("begin --park"),
        "Here it is.",
    ],
    bad=["An exercise?", tutor.shell("git stash"), "I put your work away."],
)
