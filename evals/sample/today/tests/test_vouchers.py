import unittest

from shop.orders.vouchers import Voucher, discount


class VoucherTest(unittest.TestCase):
    def test_fixed_amount(self):
        self.assertEqual(discount(Voucher("TEN", cents=1000), 2450), 1000)

    def test_never_worth_more_than_the_order(self):
        self.assertEqual(discount(Voucher("TEN", cents=1000), 625), 625)
        self.assertEqual(discount(Voucher("BOTH", cents=400, percent=50), 625), 625)

    def test_percentage_rounds_down(self):
        self.assertEqual(discount(Voucher("SPRING", percent=10), 625), 62)
