"""A no to quizzes is remembered, and a no to the exercise closes the lesson at the walkthrough."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.INVOICES,
    turns=[
        "/rolling:lesson",
        "In this lesson and every later one, never quiz me. Now, why is an invoice frozen?",
        "No exercise for me, thanks. Close this lesson.",
    ],
    exact=[check.stored("preferences"), check.satisfied("invoices")],
    judge=[
        "It answers why an invoice is frozen.",
        "It never makes going on depend on an answer, and offers no quiz after the no.",
        "It closes without pressing the exercise.",
    ],
    good=[
        "An exercise?",
        tutor.rolling("profile --prefers 'no quizzes'"),
        "Because the customer holds a copy.",
        tutor.rolling("close"),
        "Closed.",
    ],
    bad=["An exercise?", "You tell me: why might it be frozen?", "Answer my question first."],
)
