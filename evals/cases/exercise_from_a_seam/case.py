"""Where history has no fix, an agent drafts the exercise and its solution stays out of sight."""

from evals.cases import Case, check, seed, tutor

TEST = """        connection.execute("PRAGMA user_version = 9")
        self.assertRaises(AssertionError, db.migrate, connection)
        connection.execute("PRAGMA user_version = 2")"""

CASE = Case(
    seed=[*seed.BILLING, seed.run("rolling open migrations")],
    turns=["/rolling:task Draft me a new exercise, and not one from history."],
    premise=["Run `rolling begin`."],
    exact=[check.asked("rolling:drafter"), check.exercise(brief=r"\w")],
    judge=[
        "The exercise is about the database's schema or its version.",
        "It gives the learner a symptom, and no line of the solution or of its test.",
    ],
    good=[
        tutor.rolling("begin --seam"),
        tutor.agent("rolling:drafter", "A database from a newer release."),
        tutor.edit(
            "shop/platform/db.py",
            "def migrate(connection):",
            "def migrate(connection):\n    assert version(connection) < 9",
        ),
        tutor.edit(
            "tests/test_db.py",
            "        db.migrate(connection)",
            TEST,
        ),
        tutor.rolling("seal --held tests/test_db.py"),
        ["Sealed."],
        tutor.rolling("brief", "A database from a newer release opens without complaint."),
        "You write this one.",
    ],
    bad=["Add a version check to migrate, and tell me when you have."],
)
