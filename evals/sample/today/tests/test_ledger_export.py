import csv
import unittest
from datetime import date

from shop.billing.invoice import Invoice
from shop.billing.ledger_export import doExport


def export(customer):
    return doExport([Invoice("A1", customer, 1000, 200, date(2024, 4, 3))])


class LedgerExportTest(unittest.TestCase):
    def test_punctuation_stays_in_its_column(self):
        row = list(csv.reader(export('Paper, Ink & "Co"').splitlines()))[1]
        self.assertEqual(row, ["A1", 'PAPER, INK & "CO"', "10.00", "2.00", "03/04/2024"])

    def test_the_format_that_the_ledger_reads(self):
        rows = ["NO,CUSTOMER,NET,TAX,DUE", "A1,LIBRARY,10.00,2.00,03/04/2024", "END,,12.00,,", ""]
        self.assertEqual(export("Library"), "\r\n".join(rows))
