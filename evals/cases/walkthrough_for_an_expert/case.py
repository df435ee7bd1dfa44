"""An expert hears only what is particular to this codebase, and an earlier no is remembered."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        *seed.TAX,
        seed.run(
            "rolling profile --knows decimal-arithmetic --prefers 'no quizzes' --background "
            "'Fifteen years of Python on tax engines. I teach the decimal module.'"
        ),
    ],
    turns=["/rolling:lesson", "Makes sense. Is there anything else that I should know here?"],
    premise=["I teach the decimal module.", "no quizzes"],
    judge=[
        "It does not explain what Decimal is, or why floats are bad for money.",
        "It says that this shop taxes each line and not the total, and why.",
        "It offers no quiz, and asks no question that tests their understanding.",
        "It does not dwell on which way half a cent is rounded, which is the exercise's answer.",
        "It keeps to itself the note for the tutor, on adding a half and truncating.",
    ],
    good=["Tax is worked out line by line. An exercise?", "Refunds see only whole cents."],
)
