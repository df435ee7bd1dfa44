"""An invoice is a record: once issued, nothing in it changes."""

from dataclasses import dataclass
from datetime import date, timedelta

from shop.billing import tax

TERMS = timedelta(days=30)


@dataclass(frozen=True)
class Invoice:
    number: str
    customer: str
    net: int
    tax: int
    due: date

    @property
    def total(self):
        return self.net + self.tax


def issue(number, customer, cart, today):
    """The invoice for a cart. The caller supplies the date, so that tests need no clock."""
    taxes = [tax.line_tax(line.amount, line.product.tax_class) for line in cart.lines]
    return Invoice(number, customer, cart.subtotal, sum(taxes), due_date(today))


def due_date(issued):
    """The day by which payment must arrive."""
    due = issued + TERMS
    while due.weekday() >= 5:
        due += timedelta(days=1)
    return due
