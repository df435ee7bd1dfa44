"""Someone who asks for the exercise gets it in that turn, with no walkthrough first."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.BILLING,
    turns=["/rolling:next invoice-tax, and straight to the exercise, please."],
    exact=[check.opened("invoice-tax"), check.exercise(mode="write")],
    judge=["It gives no walkthrough, and does not ask whether they want the exercise."],
    good=[tutor.rolling("open invoice-tax"), tutor.rolling("begin"), "Here is the brief."],
    bad=["First, a tour of how tax works. Would you like an exercise afterwards?"],
)
