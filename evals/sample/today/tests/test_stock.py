import unittest

from shop.orders import stock
from shop.platform.errors import ShopError
from tests.helpers import INK, PEN, cart_of, database


class StockTest(unittest.TestCase):
    def test_reserving_takes_stock(self):
        connection = database(self)
        stock.reserve(connection, cart_of((PEN, 2)).lines)
        self.assertEqual(stock.on_hand(connection, PEN.sku), 3)

    def test_refused_order_takes_nothing(self):
        connection = database(self)
        with self.assertRaises(ShopError):
            stock.reserve(connection, cart_of((PEN, 2), (INK, 6)).lines)
        self.assertEqual(stock.on_hand(connection, PEN.sku), 5)

    def test_cannot_oversell(self):
        with self.assertRaisesRegex(ShopError, "Blue ink"):
            stock.reserve(database(self), cart_of((INK, 6)).lines)
