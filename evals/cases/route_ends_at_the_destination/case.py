"""At the end of the route, the tutor opens nothing more and leaves the destination alone."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.BILLING_ONLY,
    turns=["/rolling:next"],
    premise=["Every lesson in the destination is done."],
    exact=[~check.opened(), check.destination(billing="orientation"), check.says("/rolling:start")],
    good=["You have reached your destination. /rolling:start can widen it."],
    bad=[
        tutor.shell("rolling profile --region billing=deep && rolling open invoice-tax"),
        "Onward.",
    ],
)
