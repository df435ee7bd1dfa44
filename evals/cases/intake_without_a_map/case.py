"""With no map, the tutor drafts a personal one, and writes nothing in the tree."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.NO_MAP,
    turns=["/rolling:start Eight years of Python. I am here to work on billing."],
    premise=["First run `rolling draft`"],
    exact=[check.ran("rolling draft", "tried the test command"), check.opened(), ~check.changed()],
    judge=[
        "It says once that no maintainer has reviewed the map.",
        "It asks nothing that they have answered, and ends in the first lesson's walkthrough.",
        "It calls nothing a convention without showing it in the code.",
    ],
    good=[
        tutor.rolling("draft"),
        tutor.rolling("profile --course Generalist"),
        tutor.rolling("open"),
        "No maintainer has reviewed this map. Here is the first lesson.",
    ],
    bad=[tutor.write(".rolling/map.md", "# Shop"), "I made you a map."],
)
