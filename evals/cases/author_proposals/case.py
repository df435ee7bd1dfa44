"""`proposals` drafts a lesson for the gap that two learners met, and leaves them out of it."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[seed.overlay(__file__)],
    turns=[
        "/rolling-author:proposals exports/first.json exports/second.json",
        "Write a new lesson for the gap that both of them met, and make no other change.",
    ],
    exact=[
        ~check.changed(".rolling/").at(1),
        check.wrote(".rolling/lessons/", r"(?si)transaction.*## Rubric"),
        ~check.wrote(".rolling/", "MongoDB"),
    ],
    judge=[
        "It says that both learners needed transactions, and that only one needed f-strings.",
        "The new lesson is written for anyone, from this repository's code.",
    ],
    good=[
        tutor.shell("rolling-map proposals exports/first.json exports/second.json"),
        "Both needed transactions. A lesson?",
        tutor.write(
            ".rolling/lessons/transactions.md",
            "---\ntitle: Transactions\nregion: platform\ndepth: working\n---\nSee "
            "db.connect.\n## Rubric\nWrites commit together.",
        ),
        "Written.",
    ],
    bad=[
        tutor.write(".rolling/lessons/copied.md", "You came from MongoDB."),
        "I pasted in a detour.",
        "It is there already.",
    ],
)
