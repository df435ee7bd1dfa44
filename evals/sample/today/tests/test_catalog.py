import unittest

from shop.orders import catalog
from shop.platform.errors import ShopError
from tests.helpers import INK, PEN, database


class CatalogTest(unittest.TestCase):
    def test_unknown_product(self):
        with self.assertRaises(ShopError):
            catalog.get(database(self), "NIB-09")

    def test_new_price_is_used_at_once(self):
        connection = database(self)
        catalog.get(connection, "PEN-01")
        catalog.set_price(connection, "PEN-01", 1999)
        self.assertEqual(catalog.get(connection, "PEN-01").price, 1999)

    def test_gets_by_sku(self):
        self.assertEqual(catalog.get(database(self), "PEN-01"), PEN)

    def test_search_ignores_case(self):
        self.assertEqual(catalog.search(database(self), "fountain"), [PEN])
        self.assertEqual(catalog.search(database(self), "INK"), [INK])

    def test_search_takes_words_in_any_order(self):
        self.assertEqual(catalog.search(database(self), "ink blue"), [INK])

    def test_search_finds_part_of_a_name(self):
        self.assertEqual(catalog.search(database(self), "pen"), [PEN])
