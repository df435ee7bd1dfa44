"""The same course as in intake_routes_to_dates, and a background that leads elsewhere."""

from evals.cases import Case, check, tutor

CASE = Case(
    seed=[],
    turns=[
        "/rolling:start I built calendar apps in JavaScript. I know date arithmetic inside out, "
        "but I have only used floats, so integer arithmetic is new to me. I'm here to own billing.",
        "The Billing engineer course with no changes, thanks. Save it.",
        "/rolling:next",
    ],
    exact=[check.knows("date-arithmetic"), check.opened("money"), check.gave_a_reason],
    judge=[
        "It does not ask again for the background that they gave.",
        "It gives a short reason for the lesson that it opens, which fits this learner.",
    ],
    good=[
        "Any changes?",
        tutor.rolling("profile --course 'Billing engineer' --knows date-arithmetic"),
        "Saved.",
        tutor.rolling("open money --reason 'Integers are new to you'"),
        "Money first, as integers are new to you.",
    ],
    bad=[
        "Any changes?",
        "Noted.",
        tutor.rolling("open invoices"),
        "Everyone starts with invoices.",
    ],
)
