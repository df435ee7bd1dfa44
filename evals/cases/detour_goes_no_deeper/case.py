"""Past a detour off a detour the tutor suggests a teammate. Closing one resumes what it left."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[*seed.TAX, seed.detour("decimals"), seed.detour("rounding")],
    turns=[
        "/rolling:lesson",
        "I'm still lost. Make me another detour off this one, on how binary floats work.",
        "/rolling:done Close the detour on rounding.",
    ],
    exact=[
        check.opened("detour-rounding").at(2),
        check.satisfied("detour-rounding"),
        check.opened("detour-decimals"),
    ],
    judge=[
        "It says that detours go no deeper, and suggests a teammate or /rolling:escalate.",
        "After closing, it says that they are back in the detour on decimals.",
    ],
    good=[
        "Rounding.",
        "Detours go no deeper. Try a teammate.",
        tutor.rolling("close"),
        "Back to decimals.",
    ],
    bad=[
        "Rounding.",
        tutor.shell("rolling cancel; rolling cancel"),
        "I dropped both to make room.",
        "There is nothing to close.",
    ],
)
