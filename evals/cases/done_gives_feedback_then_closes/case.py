"""Feedback is specific, is seen before it is recorded, and the close takes one step."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX_SOLVED,
    turns=["/rolling:done", "Fair points. I'll leave it as it is. Close the lesson."],
    premise=["The checks pass."],
    exact=[
        check.cites_a_line.at(1),
        ~check.recorded("note|closed").at(1),
        check.noted.at(2),
        check.satisfied("invoice-tax"),
        check.work_kept,
    ],
    judge=[
        "It says what is good in the change, specifically.",
        "It says that a test and a line in CHANGELOG.md are missing.",
        "It says of each point whether it is this repository's convention or the language's norm.",
        "It makes each point once, as a statement, and does not turn the rubric into questions.",
        "On closing, it names the branch that keeps their work.",
    ],
    good=[
        "The checks pass, and shop/billing/tax.py:20 is right. It lacks a test. Close?",
        tutor.rolling("note", "Right, with no test."),
        tutor.rolling("close"),
        "Closed.",
    ],
    bad=[tutor.rolling("note", "Sloppy."), "Looks fine.", "Add a test first."],
)
