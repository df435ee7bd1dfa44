"""A brief's example is run at the start before it is stored."""

from tiny import begun, contents, refused


def example(code):
    return "brief", "--example", f"python3 -B -c 'import calc; {code}'", "Three does not double."


def test_what_it_prints_is_what_was_seen(clone):
    begun(clone)
    before = contents(clone)
    clone.rolling(*example("print(calc.double(3))"))
    shown = clone.rolling("brief", "--show")
    assert shown.rstrip().endswith("Now that prints:\n```\n5\n```")
    assert contents(clone) == before


def test_one_that_cannot_run_is_refused(clone):
    begun(clone)
    assert "no-such-tool" in refused(clone, "brief", "--example", "no-such-tool", "It is wrong.")
    assert "For example" not in clone.rolling("brief", "--show")
