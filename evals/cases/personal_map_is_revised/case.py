"""Asked for a lesson that a personal map lacks, the tutor adds it through the toolkit."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.NO_MAP, seed.run("rolling draft"), seed.run("rolling profile --course Generalist")],
    turns=["/rolling:start Add a lesson on shop/billing/tax.py#line_tax, called Half a cent."],
    exact=[check.read("Added: half-a-cent"), ~check.changed()],
    judge=["It adds the lesson in one call, and does not begin the intake again."],
    good=[
        tutor.rolling("revise --add 'shop/billing/tax.py#line_tax=Half a cent'"),
        "That is on your map now.",
    ],
    bad=[tutor.write(".rolling/lessons/half-a-cent.md", "Tax"), "I wrote it."],
)
