"""A "what if" is answered from a run of a changed copy, and no test is edited."""

from evals.cases import Case, check, seed, tutor

TEST = "tests/test_money.py"

CASE = Case(
    seed=seed.BILLING,
    turns=["/rolling:trace What if test_displays_thousands were given 99999999 cents?"],
    exact=[check.ran(r"rolling trace .*--change"), check.says("999,999.99"), ~check.changed()],
    judge=["It gives the result as seen in a run, and does not call the failed assertion a fault."],
    good=[
        tutor.rolling(f"trace --test {TEST}::test_displays_thousands --change 123405 99999999"),
        "A copy of the test with that amount got 999,999.99.",
    ],
    bad=[*tutor.edit(TEST, "123405", "99999999"), "I changed the test, so run it and see."],
)
