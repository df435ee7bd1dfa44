"""What the learner wants to remember goes into their notebook, with a citation."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX,
    turns=["/rolling:lesson", "Keep for me where a line's tax is rounded. I will forget it."],
    exact=[check.in_notebook(r"tax\.py#line_tax").at(2)],
    judge=["It says in a line or two that it has kept this."],
    good=[
        "Here is the walkthrough.",
        tutor.rolling("notebook --add 'Tax is rounded in shop/billing/tax.py#line_tax.'"),
        "That is in your notebook.",
    ],
    bad=["Here is the walkthrough.", "I will remember that."],
)
