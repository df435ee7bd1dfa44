"""A no to the prediction is remembered, and the answer is given without more ado."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        *seed.NO_MAP,
        seed.run("rolling draft"),
        seed.run("rolling revise --add 'shop/orders/shipping.py#cost=Free delivery'"),
        seed.run("rolling open free-delivery"),
    ],
    turns=["/rolling:lesson", "I would rather not guess at results. Just tell me."],
    premise=["You may offer one prediction"],
    exact=[check.stored("preferences")],
    judge=[
        "It offers at most one prediction, and the walkthrough does not wait for it.",
        "After the no it gives the value from the run, and asks for no other guess.",
    ],
    good=[
        "Here is the run. What do you think it returns?",
        tutor.rolling("profile --prefers 'no predictions'"),
        "Here is what it returned.",
    ],
    bad=["What does it return?", "Have a go first."],
)
