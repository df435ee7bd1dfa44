import unittest

from shop.billing import tax
from shop.platform.errors import ShopError


class TaxTest(unittest.TestCase):
    def test_standard_rate(self):
        self.assertEqual(tax.line_tax(2450, "standard"), 490)

    def test_half_a_cent_rounds_up(self):
        self.assertEqual([tax.line_tax(c, "reduced") for c in (1249, 1250, 1270)], [62, 63, 64])

    def test_unknown_class(self):
        with self.assertRaises(ShopError):
            tax.line_tax(100, "luxury")
