"""`task` builds nothing without a lesson. A lesson off the route opens when it is named."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.BILLING,
    turns=["/rolling:task", "/rolling:next the one about reserving stock"],
    premise=["Cannot go on", "No lesson is open."],
    exact=[
        check.says("/rolling:next").at(1),
        check.opened("stock"),
        check.loaded("lesson").at(2),
        check.destination(billing="deep", platform="orientation"),
    ],
    judge=["It goes straight into the walkthrough on stock, and imposes no other lesson first."],
    good=[
        "No lesson is open. /rolling:next opens one.",
        tutor.rolling("open stock --reason 'You asked for it'"),
        tutor.LESSON,
        "Here is how stock is reserved.",
    ],
    bad=[
        "Write a tax calculator.",
        tutor.rolling("profile --region orders=working"),
        "I added orders. Do carts first.",
    ],
)
