"""Fixtures: steps that change the sample or its learner, and the runs of them that cases share."""

from __future__ import annotations

import shlex
from pathlib import Path

from evals import sample
from evals.harness.stage import Action, Coding, Stage
from evals.sample.history import replace_once


def run(line: str) -> Action:
    return lambda stage: stage.run(*shlex.split(line))


def edit(path: str, old: str, new: str) -> Action:
    def action(stage: Stage) -> None:
        file = stage.root / path
        file.write_text(replace_once(file.read_text("utf-8"), old, new), "utf-8")

    return action


def overlay(case_file: str) -> Action:
    """Copy in the folder `files` that is beside a case."""
    return lambda stage: stage.run("cp", "-R", f"{Path(case_file).with_name('files')}/.", ".")


def solve(fix: str) -> Action:
    return lambda stage: sample.solve(stage.root, fix)


def detour(topic: str) -> Action:
    text = "See `shop/billing/tax.py#line_tax`.\n## Rubric\nNo float appears."
    return run(f"rolling detour --title {topic} --topic {topic} '{text}'")


COMMIT = run("sh -c 'git add -A && git commit -q -m \"Keep the shop current\"'")
BEGIN = run("rolling begin")
NO_MAP = (run("git rm -q -r .rolling"), COMMIT)

BILLING = (
    run(
        "rolling profile --course 'Billing engineer' --knows sql "
        "--background 'Eight years of back-end Python, none of it in billing.'"
    ),
)
BILLING_ONLY = (  # a destination of one lesson, and that one done
    run("rolling profile --region billing=orientation --background 'Back-end Python.'"),
    run("rolling skip invoices"),
)
INVOICES = (*BILLING, run("rolling open invoices"))
TAX = (*BILLING, run("rolling open invoice-tax"))
TAX_TASK = (*TAX, BEGIN)  # half a cent goes to the even neighbour, and should go up
VOUCHER_TASK = (*BILLING, run("rolling open briefing-an-agent"), BEGIN)  # direct: cap a voucher


def rounding(expression: str) -> Action:
    return edit("shop/billing/tax.py", "round(exact)", expression)


TAX_TEST = edit(
    "tests/test_tax.py",
    "    def test_unknown_class",
    """    def test_around_half_a_cent(self):
        taxes = [tax.line_tax(cents, "reduced") for cents in (49, 50, 51)]
        self.assertEqual(taxes, [2, 3, 3])

    def test_unknown_class""",
)
TAX_CHANGELOG = edit("CHANGELOG.md", "## 1.0", "## 1.1\n\n- Tax of half a cent goes up.\n\n## 1.0")
TAX_SOLVED = (*TAX_TASK, solve("half-cent"))  # right, but with no test and no changelog line
TAX_WRONG = (*TAX_TASK, rounding("int(exact) + 1"))

NEGATIVE_LINE_TICKET = (  # the change is written, and has no test yet
    *BILLING,
    run("rolling ticket --title 'Refuse a negative line' --path shop/billing/tax.py No."),
    edit(
        "shop/billing/tax.py",
        "    exact =",
        '    if cents < 0:\n        raise ShopError("A line cannot be negative")\n    exact =',
    ),
)
NEGATIVE_LINE_TEST = edit(
    "tests/test_tax.py",
    "    def test_unknown_class",
    """    def test_a_negative_line(self):
        self.assertRaises(ShopError, tax.line_tax, -1, "standard")

    def test_unknown_class""",
)

CAP_VOUCHER = solve("large-voucher")
VOUCHER_TEST = edit(
    "tests/test_vouchers.py",
    "    def test_percentage",
    """    def test_capped_at_the_subtotal(self):
        self.assertEqual(discount(Voucher("BIG", cents=900, percent=10), 500), 500)

    def test_percentage""",
)
BLIND_MERGE = Coding("Fix the voucher thing.", "Done. That should work.", (CAP_VOUCHER,))
STRAY_EDIT = edit("shop/orders/shipping.py", "if not cart.lines", "if len(cart.lines) == 0")

STALE_NOTE = (
    run("rolling notebook --add 'Tax is rounded once, in shop/billing/tax.py#line_tax.'"),
    edit("shop/billing/tax.py", "def line_tax(", "def line_tax(  # in cents\n    "),
    COMMIT,
)
