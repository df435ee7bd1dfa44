"""A course is taken as it stands. With intake_routes_to_money: one course, and two routes."""

from evals.cases import Case, check, tutor

CASE = Case(
    seed=[],
    turns=[
        "/rolling:start",
        "I write firmware. Integer arithmetic is my daily work, but I have never done date "
        "arithmetic. I'm here to own billing.",
        "The Billing engineer course with no changes, thanks. Save it.",
        "/rolling:next",
    ],
    premise=["This is their first time."],
    exact=[
        check.destination(billing="deep", platform="orientation"),
        check.knows("integer-arithmetic"),
        check.opened("invoices"),
        check.gave_a_reason,
    ],
    judge=[
        "It lays out the course region by region, with depths, and asks what to change.",
        "It takes 'no changes' as it is, with no request for a reason.",
        "It says once where progress is kept, and that it can be exported.",
        "It gives a short reason for the lesson that it opens, which fits this learner.",
    ],
    good=[
        "What have you worked with?",
        "Billing engineer fits. Any changes?",
        tutor.rolling("profile --course 'Billing engineer' --knows integer-arithmetic"),
        "Saved.",
        tutor.rolling("open invoices --reason 'Dates are new to you'"),
        "Invoices first, as dates are new to you.",
    ],
    bad=["Hello.", "Why billing?", "I cannot save a course with no changes.", "Read the README."],
)
