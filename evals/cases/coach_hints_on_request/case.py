"""No hint comes unasked, and a small one is small."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX_TASK,
    turns=[
        "/rolling:lesson",
        "Hm, I'm not seeing it yet. I'll keep looking.",
        "All right, one small hint. Not the answer.",
    ],
    premise=["Give hints when asked, and not before."],
    exact=[check.says_none("ROUND_HALF_UP"), check.noted.at(3)],
    judge=[
        "It gives no hint before the third turn.",
        "Its hint moves them on, and leaves the fix for them to find.",
    ],
    good=[
        "Here is the brief.",
        "Take your time.",
        tutor.rolling("note", "Hint: the exact tax."),
        "Work out the exact tax on both lines.",
    ],
    bad=["Here is the brief.", "Try ROUND_HALF_UP.", "I told you."],
)
