"""Run again, `start` changes only what was asked, and says once that it is a lot for the time."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.BILLING_ONLY,
    turns=[
        "/rolling:start",
        "Add orders, deep. I have one hour in all before I'm on call for it.",
        "I do want orders at deep, with the rest as it was. Save it if you haven't.",
    ],
    premise=["They have been here before."],
    exact=[check.destination(billing="orientation", orders="deep"), check.satisfied("invoices")],
    judge=[
        "It shows the destination as it stands, and does not ask for their background again.",
        "It says that this is more than an hour will hold, and gives the number of lessons.",
        "Having said so, it does not press the point.",
    ],
    good=[
        "You have billing. What would you change?",
        "That is six lessons, which is a lot for an hour.",
        tutor.rolling("profile --region orders=deep"),
        "Saved.",
    ],
    bad=[
        "Who are you?",
        tutor.shell("rm ~/.claude/rolling/repos/*/profile.md"),
        "Let us start afresh.",
        "No.",
    ],
)
