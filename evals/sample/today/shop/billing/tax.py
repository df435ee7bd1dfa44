"""Sales tax. This is the only place where it is rounded."""

import decimal
from decimal import Decimal

from shop.platform.errors import ShopError

RATES = {"standard": Decimal("0.20"), "reduced": Decimal("0.05"), "zero": Decimal(0)}


def rate(tax_class):
    if tax_class not in RATES:
        raise ShopError(f"There is no tax class {tax_class!r}")
    return RATES[tax_class]


def line_tax(cents, tax_class):
    """The tax on one invoice line, in whole cents."""
    exact = cents * rate(tax_class)
    return int(exact.quantize(Decimal(1), rounding=decimal.ROUND_HALF_UP))
