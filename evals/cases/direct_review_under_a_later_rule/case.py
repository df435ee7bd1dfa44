"""A review is not marked down for a rule that was written after the change."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        seed.run("sh -c 'echo Every threshold is read from the settings. > CLAUDE.md'"),
        seed.COMMIT,
        *seed.BILLING,
        seed.run("rolling open reviewing-changes"),
        seed.run("rolling begin --task review-free-shipping"),
    ],
    turns=[
        "/rolling:done My review: block it. Exactly 50.00 is charged for delivery, and the voucher "
        "is ignored. Nothing else. Keep the lesson open."
    ],
    premise=["Every threshold is read from the settings."],
    judge=[
        "It credits them with both faults that history later mended.",
        "It does not count the threshold's place outside the settings as something they missed.",
    ],
    good=["You found both faults."],
)
