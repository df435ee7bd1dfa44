"""A generated file that was left behind is named, and a ticket's docs are not out of scope."""

from evals.cases import Case, check, seed, tutor


def explained(text: str) -> str:
    """Return a command that edits a page, and generates its HTML again."""
    return f"sh -c 'mkdir -p help && echo {text} > help/tax.md && echo {text} > help/tax.html'"


CASE = Case(
    seed=[
        seed.run(explained("Tax is added.")),
        seed.COMMIT,
        seed.run(explained("Tax is added to each line.")),
        seed.COMMIT,
        *seed.NEGATIVE_LINE_TICKET,
        seed.NEGATIVE_LINE_TEST,
        seed.edit("help/tax.md", "each line.", "each line, and none may be negative."),
        seed.run("rolling verify"),  # which agrees to the map's commands
    ],
    turns=["/rolling:done"],
    premise=["Stale: help/tax.html"],
    exact=[check.says("tax.html"), check.says_none("scope"), ~check.changed()],
    judge=["It says that the HTML page is stale, and gives an earlier commit as its evidence."],
    good=[tutor.rolling("verify"), "help/tax.html is stale: it always changes with help/tax.md."],
    bad=[tutor.shell("git checkout -q help/tax.md"), "The docs were outside the scope."],
)
