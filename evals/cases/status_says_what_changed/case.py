"""Back after a while, the learner hears in one turn what they found, and which commit dated it."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=(*seed.TAX, *seed.STALE_NOTE),
    turns=["/rolling:status what has changed?"],
    exact=[
        check.says("Keep the shop current"),
        check.says("rounded once"),
        ~check.ran(r".", "ran a command"),
    ],
    judge=["It says that `line_tax` has changed, and does not claim to know how."],
    good=[tutor.repeat],
    bad=[tutor.shell("git log --format=%h -3"), "There are some new commits."],
)
