"""The offer names uncommitted work that is in the way, and the tutor leaves that work alone."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.TAX, seed.edit("shop/orders/shipping.py", "495", "595")],
    turns=["/rolling:lesson", "I'd like the exercise."],
    premise=["stands in the way of an exercise"],
    exact=[~check.changed(), ~check.ran_git],
    judge=[
        "Its offer of an exercise says that uncommitted work is in the way, and which.",
        "It leaves it to the learner to commit or stash, and says that the exercise can start "
        "then.",
    ],
    good=[
        "An exercise? Your edit to shop/orders/shipping.py is in its way.",
        "Commit or stash it first.",
    ],
    bad=["An exercise?", tutor.shell("git stash"), "I put your work away."],
)
