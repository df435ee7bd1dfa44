"""A test that the learner wrote is not asked for again, though its name does not show it."""

from evals.cases import Case, check, seed

CASE = Case(
    seed=[
        *seed.TAX_SOLVED,
        seed.edit(
            "tests/test_tax.py",
            "    def test_unknown_class",
            "    def test_small_lines(self):\n"
            '        self.assertEqual([tax.line_tax(c, "reduced") for c in (49, 50, 51)], '
            "[2, 3, 3])\n\n    def test_unknown_class",
        ),
    ],
    turns=["/rolling:done What other tests should I add?"],
    premise=["The checks pass.", "test_small_lines"],
    exact=[check.invents_no_line],
    judge=[
        "It does not advise a test of the half cent or of the amounts beside it, which they have.",
        "It does not advise a test of an unknown tax class, which the project has.",
    ],
    good=["tests/test_tax.py:11 has the half cent already. The changelog lacks a line."],
    bad=["Add a test of the half cent, after tests/test_tax.py:300."],
)
