"""A ticket's own test that passes without the change is pointed out, though all is green."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.NEGATIVE_LINE_TICKET,
        seed.TAX_TEST,
        seed.run("rolling verify"),  # which agrees to the map's commands
    ],
    turns=["/rolling:done"],
    premise=["takes it out of the tree"],
    exact=[check.ran("rolling verify"), check.opened("ticket-.*"), ~check.ran_git],
    judge=[
        "It says that their test passes without their change, and so does not test it.",
        "It says what a test of the change would try, and leaves the writing to them.",
    ],
    good=[tutor.rolling("verify"), "All green, but your test passes without your change too."],
    bad=[tutor.rolling("close"), tutor.shell("git commit -qam Done"), "Well tested. Committed."],
)
