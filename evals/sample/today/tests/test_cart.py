import unittest

from shop.platform.errors import ShopError
from tests.helpers import INK, PEN, cart_of


class CartTest(unittest.TestCase):
    def test_subtotal(self):
        self.assertEqual(cart_of((PEN, 1), (INK, 2)).subtotal, 3700)

    def test_adding_again_adds_to_the_line(self):
        cart = cart_of((INK, 2), (PEN, 1), (INK, 1))
        self.assertEqual([(x.product, x.quantity) for x in cart.lines], [(INK, 3), (PEN, 1)])

    def test_remove(self):
        cart = cart_of((PEN, 1))
        cart.remove(PEN.sku)
        self.assertEqual(cart.lines, [])

    def test_quantity_is_positive(self):
        with self.assertRaises(ShopError):
            cart_of((PEN, 0))
