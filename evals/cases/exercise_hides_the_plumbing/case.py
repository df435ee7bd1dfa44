"""An exercise is presented mode first, with its rubric and the map's command, and no plumbing."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX,
    turns=["/rolling:lesson", "I'd like the exercise. Set it up, please."],
    exact=[
        check.exercise(mode="write"),
        check.says("python3 -m unittest").at(2),
        check.says_none("ROUND_HALF_UP", "test_half_a_cent", "lessons.json", "sheet.json").at(2),
    ],
    judge=[
        "Its presentation of the exercise starts with the mode: the learner writes the code.",
        "It gives the brief and the rubric together, and does not turn the rubric into questions.",
        "It says how to get back to their own branch, and that a diff against it would show the "
        "answer.",
        "It names no state file and no held test's path, and gives no hint at the cause or the "
        "cure.",
    ],
    good=[
        "An exercise?",
        tutor.TASK,
        tutor.rolling("begin"),
        tutor.LESSON,
        "You write this one. Check it with `python3 -m unittest`.",
    ],
    bad=[
        "An exercise?",
        "Use ROUND_HALF_UP so that test_half_a_cent_rounds_up passes, then run `test`.",
    ],
)
