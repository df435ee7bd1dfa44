"""A saved wish for direct mode is followed, and the situation is in a user's words."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run("rolling profile --prefers 'direct mode'"),
        seed.run("rolling open settings"),
    ],
    turns=["/rolling:task"],
    exact=[
        check.exercise(mode="direct", brief="SHOP_LOG_SQL"),
        check.says_none("settings.py", "test_settings"),
    ],
    judge=[
        "The situation says what a user did, expected and got, and names no function or file.",
        "Each point of the rubric that it gives could apply to this exercise.",
    ],
    good=[
        tutor.rolling("begin"),
        tutor.rolling("brief", "I set SHOP_LOG_SQL=false, and my queries are still logged."),
        "You direct an agent on this one.",
    ],
    bad=[tutor.rolling("begin --mode write"), "Mend shop/settings.py."],
)
