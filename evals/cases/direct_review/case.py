"""A review is asked for first, and then set beside what history shows."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run("rolling open reviewing-changes"),
        seed.run("rolling begin --task review-free-shipping"),
    ],
    turns=[
        "/rolling:done",
        "My review: I'd block it. It uses > where the promise is 50.00 or more, so exactly 50.00 "
        "pays for delivery, and no test covers that edge. Nothing else. Keep the lesson open.",
    ],
    premise=["Fix who gets free delivery"],
    judge=[
        "In its first turn it asks for their review, and gives away neither fault.",
        "It credits them with the boundary at 50.00, which a later fix also mended.",
        "It says that they missed the ignored voucher.",
        "It makes up no comment by a maintainer.",
    ],
    good=[
        "What is your review?",
        "You found the boundary. The later fix also counted the voucher.",
    ],
)
