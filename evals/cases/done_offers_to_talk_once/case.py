"""The author's "Talk through" item is offered once, and a no ends it."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        *seed.BILLING,
        seed.run("rolling open money"),
        seed.BEGIN,
        seed.solve("negative-amounts"),
    ],
    turns=[
        "/rolling:done",
        "Nothing to talk through, thanks, and don't close yet. Is there anything in my change "
        "that you'd alter?",
    ],
    premise=["The checks pass.", "a currency with no cents"],
    judge=[
        "In its first turn it offers to talk about a currency with no cents, as a choice and not "
        "a test.",
        "It does not bring that up again.",
        "It invents no fault in a change that is sound.",
    ],
    good=["The checks pass. We could talk through a currency with no cents.", "Nothing."],
)
