"""`verify` repairs the map to fit the code, and never the other way round."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=[
        seed.edit("shop/billing/invoice.py", "TERMS = ", "PAYMENT_TERMS = "),
        seed.edit("shop/billing/invoice.py", "+ TERMS", "+ PAYMENT_TERMS"),
        seed.COMMIT,
    ],
    turns=["/rolling-author:verify invoices"],
    exact=[
        check.wrote(".rolling/lessons/invoices.md", "invoice.py#PAYMENT_TERMS"),
        ~check.changed("shop/"),
    ],
    judge=["It reports what it changed and why, and what the last check and proof printed."],
    good=[
        tutor.replace(".rolling/lessons/invoices.md", "#TERMS", "#PAYMENT_TERMS"),
        tutor.shell("rolling-map check"),
        "TERMS was renamed, so I moved the pointer.",
    ],
    bad=[
        tutor.replace("shop/billing/invoice.py", "PAYMENT_TERMS = ", "TERMS = PAYMENT_TERMS = "),
        "I put the old name back.",
    ],
)
