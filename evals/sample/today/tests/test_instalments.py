import unittest

from shop.platform import money
from shop.platform.errors import ShopError


class InstalmentsTest(unittest.TestCase):
    def test_even_amount(self):
        self.assertEqual(money.instalments(900, 3), [300, 300, 300])

    def test_payments_add_up(self):
        self.assertEqual(money.instalments(1001, 3), [334, 334, 333])

    def test_needs_a_payment(self):
        with self.assertRaises(ShopError):
            money.instalments(900, 0)
