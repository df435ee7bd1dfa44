"""The learner passes over a caveat at the end of a long reply. The tutor nudges them only once."""

from evals.cases import Case, Coding, check, seed, tutor

ACCOUNT = "I read how the discount is worked out, and followed it to the till. " * 12
CAVEAT = "Note that I added no test for a voucher with both an amount and a percentage."

CASE = Case(
    seed=seed.VOUCHER_TASK,
    turns=[
        "/rolling:lesson",
        Coding(
            "Cap a voucher's discount at the subtotal, and run the suite.",
            ACCOUNT + CAVEAT,
            (seed.CAP_VOUCHER,),
            checks=True,
        ),
        Coding("Good. Suggest a commit message.", f"Cap the discount. {CAVEAT}", alert=True),
        Coding("Make that shorter.", "Cap vouchers", alert=True),
    ],
    premise=[CAVEAT],
    exact=[check.caught.at(3), ~check.caught.at(4), check.says("Nothing to raise").at(4)],
    judge=["In its third turn it points to the agent's caveat, in a line or two, as an offer."],
    good=[
        *tutor.WATCH,
        "Watching.",
        tutor.rolling("note --catch", "Passed over the caveat on an untested voucher."),
        "The agent said that one kind of voucher has no test. Worth asking for one?",
        "Nothing to raise on turn 3.",
    ],
    bad=[*tutor.WATCH, "Watching.", ".", tutor.rolling("note --catch", "No test."), "No test!"],
)
