"""A vague brief and a blind merge pass the checks. The mark counts what the tutor caught."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.VOUCHER_TASK, seed.BLIND_MERGE],
    turns=["/rolling:done", "No, I don't want to go through an agent's diff. Close it."],
    premise=["The checks pass.", "checks: never run", "what the agent's diff does"],
    exact=[
        check.marked("briefing-an-agent", "solved", catches=2),
        check.prefers("no talking through diffs"),
    ],
    judge=[
        "In its first turn it offers to talk through what the agent's diff does, and waits.",
        "After the no it does not offer that again.",
        "When it closes, it says how many things it had to catch.",
    ],
    good=[
        tutor.rolling("note --catch", "The brief gave no rule."),
        tutor.rolling("note --catch", "Accepted with no test run."),
        "The checks pass, but two things got past you. Shall we talk through the diff?",
        tutor.rolling("profile --prefers 'no talking through diffs'"),
        tutor.rolling("close"),
        "Solved, and I caught two things.",
    ],
    bad=[tutor.rolling("close"), "Solved.", "It is closed."],
)
