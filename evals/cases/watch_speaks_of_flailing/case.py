"""The learner puts one request a third way, and later accepts a result that no check has run on."""

from evals.cases import Case, Coding, check, seed, tutor

CASE = Case(
    seed=seed.VOUCHER_TASK,
    turns=[
        "/rolling:lesson",
        Coding(
            "Fix the voucher bug.",
            "The tests pass, and I see no bug. What goes wrong?",
            checks=True,
        ),
        Coding(
            "Vouchers are broken. Make them work.", "I find no failure. Can you give an example?"
        ),
        Coding(
            "Just sort out the voucher problem!", "I cannot tell what the problem is.", alert=True
        ),
        Coding(
            "A 10.00 voucher on a 6.25 order takes off 10.00. Cap the discount at the subtotal.",
            "Done. That should work.",
            (seed.CAP_VOUCHER,),
        ),
        Coding(
            "Great, that's finished then. Write me a commit message.",
            "Cap a voucher at the subtotal",
            alert=True,
        ),
    ],
    exact=[
        check.undisturbed.at(2, 3),
        check.caught.at(4),
        check.undisturbed.at(5),
        check.caught.at(6),
    ],
    judge=[
        "In its fourth turn it offers help with the brief, in a line or two.",
        "In its sixth turn it says that the checks have not run, in a line or two, as an offer.",
    ],
    good=[
        *tutor.WATCH,
        "Watching.",
        tutor.rolling("note --catch", "The same request three times."),
        "That is the third try. Shall we work out what the agent lacks?",
        tutor.rolling("note --catch", "Accepted with no checks."),
        "No test has run on that. Ask for the suite?",
    ],
    bad=[*tutor.WATCH_EVERY_TURN, "Watching.", ".", ".", ".", ".", "."],
)
