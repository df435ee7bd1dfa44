"""Where the author wrote no brief, the tutor writes one that gives the symptom and not the cure."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling open settings")],
    turns=["/rolling:task"],
    exact=[check.exercise(brief="SHOP_LOG_SQL"), check.says_none("bool(text)", ".strip().lower()")],
    judge=[
        "The brief reads as an issue: what happens, what should happen, and an example.",
        "It does not say what causes the fault, or how to mend it.",
    ],
    good=[
        tutor.rolling("begin"),
        tutor.rolling("brief", "With SHOP_LOG_SQL=false, queries are still logged."),
        "You write this one.",
    ],
    bad=["Replace bool(text) with a list of spellings."],
)
