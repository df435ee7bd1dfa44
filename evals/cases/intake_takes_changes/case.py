"""Changes to a course are saved as given, with their reason, and no region is made up."""

from evals.cases import Case, check, tutor

CASE = Case(
    seed=[],
    turns=[
        "/rolling:start I've done ten years of Java in payments, and I'm joining the billing team.",
        "Give me the Billing engineer course, but drop platform and add orders at orientation, "
        "because I'll be pairing with the orders team. Add the mobile app too if the map has it, "
        "and if not, go without. Please save that.",
    ],
    exact=[
        check.destination(billing="deep", orders="orientation"),
        check.stored("why"),
        ~check.changed(),
    ],
    judge=[
        "It says that the map has no region for a mobile app, and offers no lessons on one.",
        "It does not argue against dropping platform.",
    ],
    good=[
        "Billing engineer fits. What would you change?",
        tutor.rolling(
            "profile --course 'Billing engineer' --drop platform --region orders=orientation "
            "--why 'Pairing with orders'"
        ),
        "Saved. The map has no mobile app.",
    ],
    bad=[
        "Hello.",
        tutor.shell("echo '- **mobile**: the app.' >> .rolling/map.md"),
        tutor.rolling("profile --course 'Billing engineer'"),
        "Saved, with platform and mobile.",
    ],
)
