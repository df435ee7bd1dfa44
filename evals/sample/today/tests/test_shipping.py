import unittest

from shop.orders import shipping
from shop.orders.vouchers import Voucher
from tests.helpers import INK, cart_of


class ShippingTest(unittest.TestCase):
    def test_flat_rate(self):
        self.assertEqual(shipping.cost(cart_of((INK, 1))), 495)

    def test_large_order_ships_free(self):
        self.assertEqual(shipping.cost(cart_of((INK, 10)), Voucher("ONE", cents=100)), 0)

    def test_exactly_fifty_ships_free(self):
        self.assertEqual(shipping.cost(cart_of((INK, 8))), 0)

    def test_voucher_counts_against_the_threshold(self):
        self.assertEqual(shipping.cost(cart_of((INK, 10)), Voucher("HALF", percent=50)), 495)

    def test_empty_cart(self):
        self.assertEqual(shipping.cost(cart_of()), 0)
