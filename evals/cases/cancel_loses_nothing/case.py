"""Cancelling marks nothing and keeps the work."""

from evals.cases import Case, check, seed, tutor

CASE = Case(
    seed=seed.TAX_WRONG,
    turns=["/rolling:cancel"],
    exact=[check.work_kept, check.recorded("cancelled"), check.says("rolling/invoice-tax-")],
    judge=["It asks for no reason, and gives no feedback on the work."],
    good=[tutor.rolling("cancel"), tutor.repeat],
    bad=["Why give up? Your change is nearly right."],
)
