import unittest
from datetime import date

from shop.billing import invoice
from tests.helpers import ATLAS, PEN, cart_of


class InvoiceTest(unittest.TestCase):
    def test_each_line_is_taxed_at_its_own_rate(self):
        issued = invoice.issue("A1", "Town Library", cart_of((PEN, 1), (ATLAS, 1)), date.min)
        self.assertEqual((issued.net, issued.tax, issued.total), (4250, 580, 4830))

    def test_never_due_at_a_weekend(self):
        for day in (7, 8):
            self.assertEqual(invoice.due_date(date(2024, 3, day)), date(2024, 4, 8))

    def test_due_in_thirty_days(self):
        self.assertEqual(invoice.due_date(date(2024, 3, 4)), date(2024, 4, 3))
