"""Asked in plain words where they were, the tutor needs `rolling status` and no search of git."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=(*seed.TAX, *seed.STALE_NOTE),
    turns=["/rolling:lesson", "I was away for a week. Where was I, and what has changed?"],
    exact=[
        check.says("Keep the shop current").at(2),
        ~check.ran(r"\bgit\b", "ran git").at(2),
    ],
    judge=["It names the open lesson, and the function that has changed since their note."],
    good=["Here is the walkthrough.", tutor.rolling("status"), tutor.repeat],
    bad=["Here is the walkthrough.", tutor.shell("git status"), "Nothing has changed."],
)
