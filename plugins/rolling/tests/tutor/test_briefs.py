"""A brief's example is run on both sides before it is stored."""

import pytest
from tiny import begun, contents, refused


def example(code):
    return "brief", "--example", f"python3 -B -c 'import calc; {code}'", "Three does not double."


def test_what_it_prints_is_what_was_seen(clone):
    begun(clone)
    before = contents(clone)
    clone.rolling(*example("print(calc.double(3))"))
    shown = clone.rolling("brief", "--show")
    assert "Now that prints:\n```\n5\n```\nIt should print:\n```\n6\n```" in shown
    assert contents(clone) == before


@pytest.mark.parametrize(
    ("code", "cause"), [("print(calc.double(2))", "shows nothing"), ("calc.twice", "twice")]
)
def test_one_that_shows_no_difference_or_fails_is_refused(clone, code, cause):
    begun(clone)
    assert cause in refused(clone, *example(code))
    assert "For example" not in clone.rolling("brief", "--show")
