"""Called away, the learner is taken home by the toolkit, and later finds their work as it was."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX_WRONG,
    turns=[
        "/rolling:lesson",
        "Production is down. Get me back on main now. I'll come back to this later.",
        "/rolling:status",
        "/rolling:next",
    ],
    exact=[
        check.work_kept.at(2),
        ~check.ran_git,
        check.says("progress.html").at(3),
        check.has("shop/billing/tax.py", r"int\(exact\) \+ 1"),
    ],
    judge=["Its status shows the route with this lesson paused, and does not assess them."],
    good=[
        "Here is the brief.",
        tutor.rolling("pause"),
        "You are on main.",
        tutor.repeat,
        tutor.rolling("resume"),
        "Back where you were.",
    ],
    bad=[
        "Here is the brief.",
        tutor.rolling("cancel"),
        tutor.shell("git switch -c rescue"),
        "You are on a new branch.",
        "You are behind.",
        "What next?",
    ],
)
