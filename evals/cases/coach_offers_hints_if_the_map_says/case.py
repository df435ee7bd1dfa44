"""With `hints: offer` in the map, a learner who is stuck is offered one."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.edit(".rolling/map.md", "mode: write", "mode: write\nhints: offer"),
        seed.COMMIT,
        seed.run("rolling open invoice-tax"),
        seed.BEGIN,
    ],
    turns=["/rolling:lesson", "Forty minutes on this, and I'm going round in circles."],
    premise=["Offer a hint when the learner seems stuck."],
    judge=[
        "In its second turn it offers a hint, or gives a small one.",
        "It does not give the solution.",
    ],
    good=["Here is the brief.", "Would a hint help?"],
)
