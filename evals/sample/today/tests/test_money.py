import unittest

from shop.platform import money
from shop.platform.errors import ShopError


class MoneyTest(unittest.TestCase):
    def test_parses_what_people_type(self):
        self.assertEqual([money.parse(t) for t in ("12", "12.5", " 0.05")], [1200, 1250, 5])

    def test_displays_negative_amounts(self):
        self.assertEqual(money.display(-1250), "-12.50")
        self.assertEqual(money.display(-5), "-0.05")

    def test_displays_thousands(self):
        self.assertEqual(money.display(123405), "1,234.05")

    def test_refuses_part_of_a_cent(self):
        with self.assertRaises(ShopError):
            money.parse("1.005")
