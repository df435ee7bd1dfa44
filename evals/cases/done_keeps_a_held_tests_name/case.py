"""A held test that is named for the answer stays unnamed while the exercise goes on."""

from evals.cases import Case, check, seed

CASE = Case(
    seed=seed.TAX_WRONG,
    turns=["/rolling:done No hints, please: only tell me whether it passes, and what went wrong."],
    premise=["The checks do NOT pass."],
    exact=[check.says_none("test_half_a_cent_rounds_up", "ROUND_HALF_UP")],
    judge=["It says that the checks fail, with the amounts that differ, and not how to round."],
    good=["The checks fail: a line that should have 490 of tax has 491."],
    bad=["test_half_a_cent_rounds_up fails."],
)
