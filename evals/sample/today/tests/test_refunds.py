import unittest
from datetime import date

from shop.billing import refunds
from shop.billing.invoice import Invoice
from shop.platform.errors import ShopError
from tests.helpers import database

INVOICE = Invoice("A1", "Town Library", 1000, 200, date(2024, 4, 3))


class RefundTest(unittest.TestCase):
    def test_refund_is_recorded(self):
        connection = database(self)
        refunds.refund(connection, INVOICE, 500)
        self.assertEqual(refunds.history(connection, INVOICE), [500])

    def test_earlier_refunds_count(self):
        connection = database(self)
        refunds.refund(connection, INVOICE, 800)
        self.assertEqual(refunds.refundable(connection, INVOICE), 400)
        with self.assertRaises(ShopError):
            refunds.refund(connection, INVOICE, 401)

    def test_no_more_than_the_total(self):
        with self.assertRaisesRegex(ShopError, "At most 12.00"):
            refunds.refund(database(self), INVOICE, 1201)
