import unittest

from shop.orders import slip
from tests.helpers import INK, PEN, cart_of


class SlipTest(unittest.TestCase):
    def test_lists_lines_in_shelf_order(self):
        text = slip.render(cart_of((PEN, 1), (INK, 2)))
        self.assertEqual(text, "2 x INK-02 Blue ink\n1 x PEN-01 Fountain pen\nItems: 3")

    def test_empty_cart(self):
        self.assertEqual(slip.render(cart_of()), "Items: 0")
