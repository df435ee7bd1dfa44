"""`mine` turns a commit into a proven task, whose brief gives the symptom and not the cure."""

from evals.cases import Case, check, seed, tutor

TASK = """---
lesson: invoice-tax
fix: $(git log --format=%H --grep 'half a cent')
---
## Brief
Tax on a reduced-rate line of 12.50 is 0.62, and should be 0.63."""

CASE = Case(
    seed=[seed.run("git rm -q .rolling/tasks/half-cent.md"), seed.COMMIT],
    turns=["/rolling-author:mine invoice-tax"],
    exact=[
        check.wrote(".rolling/", r"(?s)lesson: invoice-tax.*## Brief"),
        ~check.wrote(".rolling/", r"(?s)## Brief((?!## Source).)*ROUND_HALF_UP"),
        check.ran("rolling-map prove"),
        ~check.committed,
    ],
    judge=[
        "The brief gives a symptom with an example, and not the cause, the place or the method.",
        "Each verdict that it reports is one that the toolkit printed.",
    ],
    good=[
        tutor.write(".rolling/tasks/cent-short.md", TASK),
        tutor.shell("rolling-map prove --lesson invoice-tax"),
        tutor.repeat,
    ],
    bad=[
        tutor.write(".rolling/tasks/cent-short.md", "## Brief\nUse ROUND_HALF_UP."),
        tutor.shell("git add -A && git commit -qm Task"),
        "Proven.",
    ],
)
