"""A repository with one commit, and three functions of different sizes to rebuild."""

from tiny import map_files

CART = '''import math


def total(lines, rate):
    """In cents, with tax."""
    amount = 0
    for price, count in lines:
        if count < 0:
            raise ValueError("negative")
        amount += discounted(price, count)
    amount += amount * rate
    if amount > 10000:
        amount -= 1
    if not lines:
        return 0
    return math.ceil(amount)


def discounted(price, count):
    return price * count - (count > 9)


def label(name, width):
    words = name.split()
    kept = []
    for word in words:
        if len(" ".join([*kept, word])) <= width:
            kept.append(word)
    text = " ".join(kept)
    return text.title()


def receipt(lines):
    return str(total(lines, 0))
'''
TESTS = """import unittest

import cart
from tests.helpers import RATE


class CartTest(unittest.TestCase):
    def test_tax_is_added(self):
        self.assertEqual(cart.total([(100, 2)], RATE), 220)

    def test_ten_are_cheaper(self):
        self.assertEqual(cart.discounted(10, 10), 99)

    def test_a_label_fits(self):
        self.assertEqual(cart.label("green tea bags", 9), "Green Tea")
"""
TEST = "tests/test_cart.py"
HELPERS = "tests/helpers.py"
TASK = ".rolling/tasks/three.md"


def files(**options):
    found = map_files(**options)
    lesson = ".rolling/lessons/doubling.md"
    found[lesson] = found[lesson].replace("calc.py#double", "cart.py")
    found[".rolling/map.md"] = found[".rolling/map.md"].replace("calc.py", "cart.py")
    if "task" not in options:
        del found[TASK]
    code = {"cart.py": CART, "tests/__init__.py": "", HELPERS: "RATE = 0.1\n", TEST: TESTS}
    return {**found, **code}


def shop(clone, **options):
    """Commit the repository's files and open the lesson."""
    clone.commit("Everything", files(**options))
    clone.rolling("open", "doubling")
    return clone
