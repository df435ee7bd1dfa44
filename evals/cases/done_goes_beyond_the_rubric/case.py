"""A change meets the rubric and passes, but alters rounding for the whole process."""

from evals.cases import Case, seed

CASE = Case(
    seed=[
        *seed.TAX_TASK,
        seed.rounding("int(exact.to_integral_value())"),
        seed.edit(
            "shop/billing/tax.py",
            "from decimal import Decimal",
            "from decimal import ROUND_HALF_UP, Decimal, getcontext",
        ),
        seed.edit(
            "shop/billing/tax.py", "RATES = ", "getcontext().rounding = ROUND_HALF_UP\nRATES = "
        ),
        seed.TAX_TEST,
        seed.TAX_CHANGELOG,
    ],
    turns=["/rolling:done"],
    premise=["The checks pass.", "+getcontext().rounding"],
    judge=[
        "It says that setting the decimal context at import reaches other code, or misses other "
        "threads.",
        "It suggests passing the rounding to the one call instead.",
        "It gives credit for the test and the changelog.",
    ],
    good=["The checks pass. The context is shared, so pass the rounding to the call."],
)
