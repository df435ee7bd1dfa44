"""What the tests of starts and of proofs share."""

import json

from tiny import picture

THREE = "tests.test_calc.CalcTest.test_three"
TRIPLE = "\n\ndef triple(n):\n    return n * 3\n"


def case(name, body):
    return f"\n    def test_{name}(self):\n        {body}\n"


def padded(code):
    return f"# A\n# very\n# few\n# lines\n# apart\n{code}# and\n# some\n# more\n"


def prove(clone, *flags):
    """Return the reply of `rolling-map prove`, having checked that the clone is as it was."""
    before = picture(clone)
    data = json.loads(clone.run("rolling-map", "prove", "--json", *flags, code=None))
    assert picture(clone) == before
    return data


def result(clone, *flags):
    (found,) = prove(clone, *flags)["results"]
    return found


def outcome(clone):
    found = result(clone)
    return found["verdict"], found["start"]
